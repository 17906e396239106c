import { once } from "node:events";
import { request } from "node:http";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { SCOPES } from "@postern/core";
import { callTool, connectClient, ERAS, textOf } from "@postern/testkit/clients";
import { HELLO, openHttp, rawClient, requestOf } from "@postern/testkit/raw-client";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { describe, expect, onTestFinished, test } from "vitest";
import { defineTool, z } from "../../dist/index.js";
import { OPERATIONS } from "../../dist/operations.js";
import { startGateway } from "../support/gateway.js";
import { putFiles, startManaged } from "../support/management.js";

const PATH = "/api/v1/mcp";
const ADMIN = { scopes: ["admin"] };
const TOOLS = OPERATIONS.filter(({ mcp }) => mcp).map((each) => ({ ...each, tool: each.mcp.name ?? each.mcp }));

async function reloadWith(gateway, settings) {
  putFiles(gateway.home, { "postern.toml": `[api.mcp_server]\n${settings}` });
  await gateway.run("reload", {});
}

describe("the endpoint", () => {
  test("is like any unknown path until it is enabled, with or without a key, and again once it is disabled", async () => {
    const gateway = await startGateway({ config: "" });
    const key = await gateway.key(ADMIN);
    const statuses = async () => {
      const tries = [undefined, key].flatMap((key) => ["GET", "POST"].map((method) => gateway.rest(key, method, PATH)));
      return (await Promise.all(tries)).map(({ status }) => status);
    };
    expect(await statuses()).toEqual([404, 404, 404, 404]);

    await reloadWith(gateway, "enabled = true");
    expect((await statuses()).slice(0, 2)).toEqual([401, 401]);
    const client = await rawClient("legacy", gateway.url + PATH, key);
    const stream = await client.listen();
    await reloadWith(gateway, "enabled = true # as before");
    expect(await client.names()).toContain("skill_list");

    await reloadWith(gateway, "enabled = false");
    await stream.ended;
    expect(await statuses()).toEqual([404, 404, 404, 404]);
  });

  test("does not serve a request whose body arrives after it was disabled", async () => {
    const gateway = await startGateway({ config: "[api.mcp_server]\nenabled = true" });
    const authorization = `Bearer ${await gateway.key(ADMIN)}`;
    const headers = { authorization, "content-type": "application/json", expect: "100-continue" };
    const slow = request(gateway.url + PATH, { method: "POST", headers, agent: false });
    await once(slow, "continue");
    await reloadWith(gateway, "enabled = false");
    slow.end(JSON.stringify(requestOf("legacy", 1, "initialize", HELLO).body));
    expect((await once(slow, "response"))[0].resume().statusCode).toBe(404);
  });

  test("keeps a session for the key that opened it, and for this endpoint, until that key is revoked", async () => {
    const gateway = await startManaged();
    const key = await gateway.key({ name: "owner", ...ADMIN });
    const client = await rawClient("legacy", gateway.endpoint, key);
    const stream = await client.listen();
    const ping = requestOf("legacy", 1, "ping");
    for (const [authorization, status] of [
      [undefined, 401],
      [`Bearer ${await gateway.key(ADMIN)}`, 404],
    ])
      for (const attempt of [ping, { method: "GET" }, { method: "DELETE" }])
        expect((await client.http({ ...attempt, headers: { authorization } })).status).toBe(status);
    const headers = { authorization: `Bearer ${key}`, "mcp-session-id": client.session };
    expect((await openHttp(`${gateway.url}/mcp`, { ...ping, headers })).status).toBe(404);
    expect((await client.http(ping)).status).toBe(200);
    await gateway.run("keys.revoke", { name: "owner" });
    await stream.ended;
    expect((await client.http(ping)).status).toBe(401);
  });

  test("ends an unused session after its own session_timeout", async () => {
    const gateway = await startManaged({ settings: { session_timeout: "50ms" } });
    const key = await gateway.key(ADMIN);
    const [main, own] = [
      await rawClient("legacy", `${gateway.url}/mcp`, key),
      await rawClient("legacy", gateway.endpoint, key),
    ];
    expect(own.session).toBeDefined();
    await expect.poll(async () => (await own.request("ping")).status, { interval: 150 }).toBe(404);
    expect((await main.request("ping")).status).toBe(200);
  });

  test.each(ERAS)("with stateless serves a %s client, and keeps no session", async (era) => {
    const gateway = await startManaged({ settings: { stateless: true } });
    const { client, call } = await gateway.manager(era);
    expect(await call("panic_status")).toMatchObject({ stopped: false });
    expect(client.transport.sessionId).toBeUndefined();
    expect((await gateway.rest(await gateway.key(ADMIN), "GET", PATH)).status).toBe(405);
  });

  test('with transport = "sse" serves an HTTP+SSE client', async () => {
    const gateway = await startManaged({ settings: { transport: "sse" } });
    const client = new Client({ name: "old", version: "1" });
    const requestInit = { headers: { authorization: `Bearer ${await gateway.key(ADMIN)}` } };
    onTestFinished(() => client.close());
    await client.connect(new SSEClientTransport(new URL(gateway.endpoint), { requestInit }));
    expect((await callTool(client, "panic_status")).structuredContent).toMatchObject({ stopped: false });
  });

  test("has external_url in every URL that it gives out", async () => {
    const base = "https://mcp.example.com/base";
    const gateway = await startManaged({
      settings: { transport: "sse" },
      config: { api: { external_url: `${base}/` } },
    });
    const headers = { authorization: `Bearer ${await gateway.key(ADMIN)}` };
    const { url } = await gateway.run("virtual-servers.create", { name: "few" });
    for (const path of [PATH, "/sse", "/servers/few/sse"]) {
      const reader = (await fetch(gateway.url + path, { headers })).body
        .pipeThrough(new TextDecoderStream())
        .getReader();
      expect((await reader.read()).value).toContain(`data: ${base}${path}?sessionId=`);
      await reader.cancel();
    }
    const { servers } = (await gateway.rest(undefined, "GET", "/api/v1/openapi.json")).json;
    expect([url, servers[0].url, (await gateway.run("status", {})).url]).toEqual([
      `${base}/servers/few/mcp`,
      base,
      base,
    ]);
  });
});

describe("the tools", () => {
  test("each is listed for, and passes with, its own scope and admin alone", async () => {
    const gateway = await startManaged();
    for (const [at, scope] of SCOPES.entries()) {
      const client = await rawClient(ERAS[at % 2], gateway.endpoint, await gateway.key({ scopes: [scope] }));
      const own = TOOLS.filter((each) => ["admin", each.scope, each.orScope].includes(scope)).map(({ tool }) => tool);
      expect(await client.names(), scope).toEqual(own);
      const unknown = JSON.stringify((await client.call("no_such_tool")).error);
      // No tool takes this argument, so a call that gets past the scope check stops before it does anything.
      const answers = await Promise.all(TOOLS.map(({ tool }) => client.call(tool, { no_such_argument: 1 })));
      expect(
        answers.map(({ result, error }) => (result ? textOf(result) : JSON.stringify(error))),
        scope,
      ).toEqual(
        TOOLS.map(({ tool }) =>
          own.includes(tool) ? expect.stringContaining("Invalid input") : unknown.replace("no_such_tool", tool),
        ),
      );
    }
    expect(await gateway.events({ name: "panic", status: "denied" })).toHaveLength(SCOPES.length - 1);
  });

  const SKILL = "description? version? triggers? requires_tools? max_tool_rounds?";
  const CONTRACT = {
    skill_list: "skills:read agent",
    skill_get: "skills:read agent name",
    skill_history: "skills:read agent skill?",
    skill_diff: "skills:read agent revision_id",
    skill_create: `skills:write agent name body ${SKILL}`,
    skill_update: `skills:write agent name new_name? body? ${SKILL}`,
    skill_delete: "skills:write agent name",
    skill_revert: "skills:write agent skill? transition_id? revision_id? force?",
    skill_apply: "skills:write agent changes",
    approval_list: "approvals:read",
    approval_resolve: "approvals:write id action",
    tool_list: "tools:read",
    tool_health: "tools:read name",
    tool_restart: "tools:write name",
    audit_events: "audit:read category? agent? status? source? exclude_source? search? since? until? limit? offset?",
    audit_summary: "audit:read since? exclude_source?",
    telemetry_summary: "costs:read since? until?",
    panic: "admin",
    panic_status: "approvals:read",
    resume: "admin",
  };

  test("keep their promised names, scopes and arguments, and nothing else of an administrator's is among them", async () => {
    const { tools } = await (await startManaged()).manager("modern");
    for (const [name, promise] of Object.entries(CONTRACT)) {
      const [scope, ...fields] = promise.split(" ");
      const { properties = {}, required = [] } = tools.find((each) => each.name === name).inputSchema;
      expect([TOOLS.find(({ tool }) => tool === name).scope, ...required], name).toEqual([
        scope,
        ...fields.filter((field) => !field.endsWith("?")),
      ]);
      expect(Object.keys(properties), name).toEqual(
        expect.arrayContaining(fields.map((field) => field.replace("?", ""))),
      );
    }
    expect(tools.filter(({ outputSchema }) => outputSchema?.type !== "object")).toEqual([]);
    expect(TOOLS.filter(({ scope }) => scope === "admin").map(({ tool }) => tool)).toEqual(["panic", "resume"]);
  });

  test.each(ERAS)("write, show and undo skills for a %s client", async (era) => {
    const gateway = await startManaged();
    const { client, call: raw } = await gateway.manager(era, ["skills:read", "skills:write"], { name: "ide" });
    const call = (name, args) => raw(name, { agent: "default", ...args });
    const fields = {
      description: "d",
      version: "1.0",
      triggers: ["command:x"],
      requires_tools: ["t"],
      max_tool_rounds: 3,
    };
    const made = await call("skill_create", { name: "x", body: "one\n", ...fields });
    const { revision_id } = await call("skill_update", { name: "x", body: "two\n" });
    expect(await call("skill_get", { name: "x" })).toEqual({
      name: "x",
      body: "two\n",
      etag: expect.stringMatching(/^[\da-f]{16}$/),
      disable_model_invocation: false,
      scope: "agent",
      path: "x.md",
      ...fields,
    });
    expect((await call("skill_diff", { revision_id })).diff).toContain("-one\n+two\n");
    const changes = [
      { op: "rename", name: "x", new_name: "y" },
      { op: "create", name: "z", body: "" },
    ];
    const { transition_id } = await call("skill_apply", { changes });
    await call("skill_delete", { name: "y" });
    await expect(call("skill_revert", { transition_id })).rejects.toThrow("y.md has changed");
    await call("skill_revert", { skill: "y" });
    await call("skill_revert", { transition_id });
    await expect(call("skill_revert", { transition_id })).rejects.toThrow("already been reverted");

    const listed = await callTool(client, "skill_list", { agent: "default" });
    expect(listed.structuredContent).toMatchObject({ skills: [{ name: "x" }], warnings: [] });
    expect(JSON.parse(textOf(listed))).toEqual(listed.structuredContent);
    const { revisions } = await call("skill_history", { skill: "x" });
    expect(revisions.map(({ op, actor }) => `${actor} ${op}`)).toEqual([
      "ide rename",
      "ide create",
      "ide delete",
      "ide rename",
      "ide update",
      "ide create",
    ]);
    expect(revisions.at(-1)).toMatchObject({ revision_id: made.revision_id, transition_id: made.transition_id });
    expect(await gateway.events({ name: "skills.create" })).toMatchObject([
      { actor: "ide", agent: "default", source: "mcp" },
    ]);
  });

  test.each(ERAS)("run upstreams, approvals, the emergency stop and the log for a %s client", async (era) => {
    const upstream = await rawUpstream({ tools: [tool("wipe")] });
    const gateway = await startManaged({
      config: { tools: { up: { ...upstream.settings, dangerous_tools: ["wipe"] } } },
    });
    const { call } = await gateway.manager(era);
    expect(await call("tool_list")).toMatchObject({ servers: [{ id: "up" }] });
    expect(await call("tool_restart", { name: "up" })).toMatchObject({ status: "connected" });
    expect(await call("tool_health", { name: "up" })).toMatchObject({ tool_count: 1 });
    await expect(call("tool_health", {})).rejects.toThrow(/\bname\b/);

    const caller = await rawClient(era, `${gateway.url}/mcp`, await gateway.key({ name: "worker" }));
    const held = caller.call("mcp__up__wipe", { all: true });
    await expect.poll(() => call("approval_list")).toMatchObject({ approvals: [{ arguments: { all: true } }] });
    await call("approval_resolve", { id: (await call("approval_list")).approvals[0].id, action: "approve" });
    expect(textOf((await held).result)).toBe("wipe");

    const one = (name) => [{ name, calls: 1, failures: 0, denials: 0, p50_ms: expect.any(Number) }];
    expect(await call("telemetry_summary", { since: "1h" })).toMatchObject({
      by_tool: one("mcp__up__wipe"),
      by_server: one("up"),
      by_key: one("worker"),
    });
    expect(await call("audit_events", { category: "tool_call", search: "WIPE" })).toMatchObject({
      events: [{ actor: "worker" }],
    });
    expect((await call("audit_summary", { exclude_source: "mcp" })).by_source).toEqual({ library: 2 });

    await call("panic");
    expect((await caller.call("app_version")).text).toContain("stop");
    expect([(await call("panic_status")).stopped, (await call("resume")).stopped]).toEqual([true, false]);
  });

  test("show a key that is limited to some agents no sign of the others", async () => {
    const gateway = await startManaged({ config: { agents: [{ name: "default" }, { name: "ops" }] } });
    const { revision_id } = await gateway.run("skills.create", { agent: "default", name: "x", body: "theirs" });
    const { call } = await gateway.manager("modern", ["skills:read", "skills:write"], { agents: ["ops"] });
    const named = { name: "x" };
    const calls = {
      skill_list: {},
      skill_get: named,
      skill_history: {},
      skill_diff: { revision_id },
      skill_create: { name: "y", body: "" },
      skill_update: named,
      skill_delete: named,
      skill_revert: {},
      skill_apply: { changes: [{ op: "delete", ...named }] },
    };
    for (const [name, args] of Object.entries(calls))
      for (const agent of ["default", "../agents/default"])
        await expect(call(name, { agent, ...args })).rejects.toThrow(`There is no agent "${agent}"`);
    await expect(call("skill_diff", { agent: "ops", revision_id })).rejects.toThrow("has no revision");
    await call("skill_create", { agent: "ops", name: "x", body: "ours" });
    expect((await gateway.run("skills.get", { agent: "default", ...named })).body).toBe("theirs");
  });
});

describe("a gateway as an upstream", () => {
  const upstreamAt = (url, key) => ({ url, headers: { Authorization: `Bearer ${key}` } });

  test.each(ERAS)("gives another's %s client what the key between them allows, and no more", async (era) => {
    const tools = ["shared", "private"].map((name) =>
      defineTool({ name, description: name, input: z.object({}), effects: "read", handler: () => name }),
    );
    const inner = await startManaged({ tools });
    await inner.run("skills.create", { agent: "default", name: "x", body: "text" });
    const key = await inner.key({ name: "outer", scopes: ["skills:read", "tools:call"], tools: ["shared"] });
    const outer = await startGateway({
      config: { tools: { ops: upstreamAt(inner.endpoint, key), work: upstreamAt(`${inner.url}/mcp`, key) } },
    });
    const client = await connectClient(era, `${outer.url}/mcp`, await outer.key(ADMIN));
    const names = (await client.listTools()).tools.map(({ name }) => name).filter((name) => name.startsWith("mcp__"));
    const readers = TOOLS.filter(({ scope }) => scope === "skills:read").map(({ tool }) => `mcp__ops__${tool}`);
    expect(names.sort()).toEqual([...readers, "mcp__work__shared"].sort());
    const skill = { agent: "default", name: "x" };
    expect((await callTool(client, "mcp__ops__skill_get", skill)).structuredContent.body).toBe("text");
    await expect(callTool(client, "mcp__ops__skill_delete", skill)).rejects.toThrow("not found");
    expect(textOf(await callTool(client, "mcp__work__shared"))).toBe("shared");
    expect(await inner.events({ name: "shared" })).toMatchObject([{ actor: "outer" }]);
  });

  test.each([["/mcp"], [PATH], ["/sse", "sse"]])("of its own, at %s, fails and says why", async (path, transport) => {
    const gateway = await startManaged();
    const key = await gateway.key(ADMIN);
    const added = await gateway.run("servers.add", { name: "me", transport, ...upstreamAt(gateway.url + path, key) });
    expect(added).toMatchObject({ tool_count: 0, error: expect.stringContaining("its own upstream") });
    expect((await (await rawClient("modern", `${gateway.url}/mcp`, key)).names()).join()).not.toContain("mcp__me");
  });
});

test("a tool is annotated as destructive unless it only reads or only creates", async () => {
  const { tools } = await (await startManaged()).manager("legacy");
  const hints = Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations.destructiveHint]));
  expect(hints).toMatchObject({
    panic: true,
    approval_resolve: true,
    session_clear: true,
    skill_update: true,
    skill_delete: true,
    skill_create: false,
    panic_status: false,
  });
});
