import { hash } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { ERAS, textOf } from "@postern/testkit/clients";
import { HELLO, rawClient, rawClientOf, requestOf } from "@postern/testkit/raw-client";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, onTestFinished, test, vi } from "vitest";
import { storedText } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { heldTool } from "../support/held-tool.js";

const restCall = (gateway, key) => gateway.rest(key, "POST", "/mcp/tools/call", { name: "app_version" });

function advanceClock(ms) {
  vi.setSystemTime(Date.now() + ms);
  onTestFinished(() => vi.useRealTimers());
}

test("a key reaches only its granted tools, and prompts and resources only with a whole server", async () => {
  const upstream = await rawUpstream({
    capabilities: { tools: {}, prompts: {}, resources: { subscribe: true }, completions: {} },
    tools: [tool("read"), tool("write")],
    methods: {
      "prompts/list": () => ({ prompts: [{ name: "greet" }] }),
      "prompts/get": () => ({ messages: [] }),
      "resources/list": () => ({ resources: [{ name: "a", uri: "file:///a" }] }),
      "resources/templates/list": () => ({ resourceTemplates: [{ name: "b", uriTemplate: "file:///b/{c}" }] }),
      "resources/read": () => ({ contents: [] }),
      "resources/subscribe": () => ({}),
      "completion/complete": () => ({ completion: { values: [] } }),
    },
  });
  const gateway = await startGateway({ config: { disabled_tools: ["app_version"], tools: { up: upstream.settings } } });
  const both = ["mcp__up__read", "mcp__up__write"];
  const uses = [
    ["prompts/get", { name: "mcp__up__greet" }],
    ["resources/read", { uri: "mcp.up+file:///a" }],
    ["resources/read", { uri: "file:///a" }],
    [
      "completion/complete",
      { ref: { type: "ref/prompt", name: "mcp__up__greet" }, argument: { name: "x", value: "" } },
    ],
  ];
  const lists = {
    "prompts/list": "prompts",
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
  };

  for (const [access, granted, whole] of [
    [{ tools: [] }, [], false],
    [{ scopes: ["tools:read", "tools:write"], tools: ["*"] }, [], false],
    [{ tools: ["mcp__upper__*", "mcp__up__"] }, [], false],
    [{ tools: ["mcp__up__r*"] }, [both[0]], false],
    [{ tools: both }, both, false],
    [{ tools: ["mcp__up__*"] }, both, true],
    [{ scopes: ["admin"] }, both, true],
  ]) {
    for (const era of ERAS) {
      const client = await rawClientOf(gateway, era, access);
      const label = `${era} ${JSON.stringify(access)}`;
      expect(await client.names(), label).toEqual(granted);
      for (const name of both) expect(!(await client.call(name)).error, label).toBe(granted.includes(name));
      for (const [method, field] of Object.entries(lists)) {
        expect((await client.request(method)).result[field], label).toHaveLength(whole ? 1 : 0);
      }
      const subscribe = era === "legacy" ? [["resources/subscribe", { uri: "mcp.up+file:///a" }]] : [];
      for (const [method, params] of [...uses, ...subscribe]) {
        expect(!(await client.request(method, params)).error, `${label} ${method}`).toBe(whole);
      }
    }
  }
});

const ENDINGS = {
  revoked: (gateway) => gateway.run("keys.revoke", { name: "ide" }),
  rotated: (gateway) => gateway.run("keys.rotate", { name: "ide" }),
  expired: () => advanceClock(3_600_000),
};

test.each(Object.keys(ENDINGS))("a key that is %s fails next time, and its streams and calls end", async (ending) => {
  const held = heldTool();
  const gateway = await startGateway({ tools: [held.tool] });
  const key = await gateway.key({ name: "ide", expires: "1h" });
  const clients = await Promise.all(ERAS.map((era) => rawClient(era, `${gateway.url}/mcp`, key)));
  const streams = await Promise.all(clients.map((client) => client.listen()));
  streams.push(await (await rawClient("modern", `${gateway.url}/sse`, key)).open({ method: "GET" }));
  expect(streams.map(({ status }) => status)).toEqual([200, 200, 200]);
  const calls = [
    ...clients.map((client) => client.call("held")),
    gateway.rest(key, "POST", "/mcp/tools/call", { name: "held" }),
  ];
  await held.begun(2);
  const bystander = await rawClientOf(gateway, "legacy");

  await ENDINGS[ending](gateway);
  for (const client of clients) expect((await client.call("app_version")).status).toBe(401);
  expect((await restCall(gateway, key)).status).toBe(401);
  await Promise.all(streams.map(({ ended }) => ended));
  for (const { text } of await Promise.all(calls)) expect(text).toContain("no longer works");
  expect(held.calls.map(({ context }) => context.signal.aborted)).toEqual([true, true, true]);
  expect((await bystander.call("app_version")).result).toBeDefined();
});

test("a key that is revoked while its request is still arriving is turned away", async () => {
  const gateway = await startGateway();
  const { headers, body } = requestOf("modern", 1, "tools/call", { name: "app_version" });
  const authorization = `Bearer ${await gateway.key({ name: "slow" })}`;
  const sending = request(`${gateway.url}/mcp`, {
    method: "POST",
    headers: { ...headers, authorization, "content-type": "application/json" },
    agent: false,
  });
  sending.write(" ");
  await expect.poll(async () => (await gateway.run("keys.list"))[0].last_used_at).not.toBeNull();
  await gateway.run("keys.revoke", { name: "slow" });
  const [response] = await once(sending.end(JSON.stringify(body)), "response");
  expect(response.resume().statusCode).toBe(401);
});

test("rotation keeps the principal and its access, and a revoked name can be used again", async () => {
  const gateway = await startGateway();
  const made = await gateway.run("keys.create", {
    name: "ide",
    scopes: ["tools:call"],
    tools: ["app_*"],
    roles: ["dev"],
  });
  await expect(gateway.key({ name: "ide" })).rejects.toMatchObject({ code: "conflict" });
  const rotated = await gateway.run("keys.rotate", { name: "ide" });
  expect(rotated).toEqual({ ...made, key: rotated.key, hint: rotated.key.slice(0, 10) });
  expect((await restCall(gateway, rotated.key)).status).toBe(200);
  expect(await gateway.events({ category: "tool_call" })).toMatchObject([{ actor: "ide", actor_id: made.id }]);

  await gateway.run("keys.revoke", { name: "ide" });
  expect((await restCall(gateway, await gateway.key({ name: "ide" }))).status).toBe(200);
  expect((await restCall(gateway, rotated.key)).status).toBe(401);
});

test("keys are stored only as hashes, and keep their state and last use over a restart", async () => {
  const first = await startGateway();
  const secrets = [];
  for (const name of ["used", "idle", "revoked", "rotated"]) secrets.push(await first.key({ name }));
  await first.run("keys.revoke", { name: "revoked" });
  secrets.push((await first.run("keys.rotate", { name: "rotated" })).key);
  const before = Date.now();
  await first.rest(secrets[0], "POST", "/mcp/tools/call", { name: secrets[1], arguments: { note: secrets[1] } });
  const listed = await first.run("keys.list");
  expect(Date.parse(listed[0].last_used_at)).toBeGreaterThanOrEqual(before);
  expect(listed[1].last_used_at).toBeNull();
  await first.close();

  const stored = (await storedText(first.home)) + JSON.stringify([listed, first.logs]);
  expect(stored).toContain(hash("sha256", secrets[0]));
  expect(secrets.filter((secret) => stored.includes(secret.slice(10)))).toEqual([]);
  const second = await startGateway({ home: first.home });
  expect(await second.run("keys.list")).toEqual(listed);
  const answers = await Promise.all(secrets.map((secret) => restCall(second, secret)));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 401, 401, 200]);
});

test("a mistaken key is refused with the likely fix, and not made", async () => {
  const gateway = await startGateway();
  for (const [input, message] of [
    [{ scopes: ["tool:call"] }, 'Did you mean "tools:call"?'],
    [{ scopes: ["chat", "skills:raed"] }, 'Did you mean "skills:read"?'],
    [{ role: ["dev"] }, 'Did you mean "roles"?'],
    [{ scopes: ["admin"], tools: ["app_version"] }, "would not narrow it"],
    [{ expires: "2001-01-01" }, "in the past"],
    [{ rate_limit: "0/m" }, "rate_limit: expected a rate"],
  ]) {
    await expect(gateway.key(input)).rejects.toThrow(message);
  }
  expect(await gateway.run("keys.list")).toEqual([]);
});

test("a rate limit is shared by every route and outlives rotation, with 429 and Retry-After", async () => {
  const gateway = await startGateway();
  const key = await gateway.key({ name: "slow", rate_limit: "3/3h" });
  const clients = await Promise.all(ERAS.map((era) => rawClient(era, `${gateway.url}/mcp`, key)));
  const everyRoute = () =>
    Promise.all([...clients.map((client) => client.call("app_version")), restCall(gateway, key)]);

  expect((await everyRoute()).map(({ status }) => status)).toEqual([200, 200, 200]);
  for (const { status, headers, text } of await everyRoute()) {
    expect([status, text]).toEqual([429, expect.stringContaining("rate limit (3/3h)")]);
    expect(Math.ceil(Number(headers.get("retry-after")) / 600)).toBe(6);
  }
  expect((await restCall(gateway, (await gateway.run("keys.rotate", { name: "slow" })).key)).status).toBe(429);
  expect((await restCall(gateway, await gateway.key({ rate_limit: "3/3h" }))).status).toBe(200);
});

test.each(ERAS)("a %s key past its calls in flight is refused alone, until one ends", async (era) => {
  const held = heldTool();
  const gateway = await startGateway({ tools: [held.tool], config: { limits: { calls_per_key: 1 } } });
  const client = await rawClientOf(gateway, era);
  const first = client.call("held");
  const { finish } = await held.begun();

  for (let tries = 0; tries < 2; tries++) {
    const { status, headers, error } = await client.call("app_version");
    expect([status, headers.get("retry-after"), error.message]).toEqual([
      429,
      "1",
      expect.stringContaining("limits.calls_per_key"),
    ]);
  }
  expect((await (await rawClientOf(gateway, era)).call("app_version")).status).toBe(200);
  finish("done");
  expect(textOf((await first).result)).toBe("done");
  expect((await client.call("app_version")).status).toBe(200);
});

test("a session belongs to its key: to any other it does not exist", async () => {
  const gateway = await startGateway();
  const owner = await rawClientOf(gateway, "legacy");
  const other = await rawClientOf(gateway, "legacy", { scopes: ["admin"] });
  const { body } = requestOf("legacy", 1, "ping");
  for (const attempt of [{ body }, { method: "GET" }, { method: "DELETE" }]) {
    const { status, error } = await other.http({ ...attempt, headers: { "mcp-session-id": owner.session } });
    expect([status, error.code]).toEqual([404, -32001]);
  }
  expect((await owner.http({ body })).result).toEqual({});
});

test("a key's sessions and streams are limited together, and one that ends makes room", async () => {
  const gateway = await startGateway({ config: { limits: { sessions_per_key: 2 } } });
  const key = await gateway.key();
  const [legacy, modern] = await Promise.all(ERAS.map((era) => rawClient(era, `${gateway.url}/mcp`, key)));
  const initialize = () => modern.http(requestOf("legacy", 1, "initialize", HELLO));
  const stream = await modern.listen();
  await legacy.listen();
  for (const { status, error } of [await initialize(), await (await modern.listen()).ended]) {
    expect([status, error.message]).toEqual([429, expect.stringContaining("limits.sessions_per_key")]);
  }
  await legacy.http({ method: "DELETE" });
  expect((await modern.listen()).status).toBe(200);
  expect((await initialize()).status).toBe(429);
  stream.hangUp();
  await expect.poll(async () => (await initialize()).status).toBe(200);
});
