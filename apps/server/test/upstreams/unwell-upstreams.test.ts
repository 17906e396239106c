import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { callTool, textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { serveHttp } from "@postern/testkit/loopback";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { hostPid, pidReport } from "@postern/testkit/running";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { relayTo } from "../support/relay.js";

const HELLO = { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } };

/** A server with one thread. It notes its starts and calls in a file, and its tool "block" blocks it until `release`. */
function singleThreaded({ startMs = 0 } = {}) {
  const file = join(tempFolder(), "diary");
  const gate = `${file}.gate`;
  const program = `
    const note = (text) => require("fs").appendFileSync(${JSON.stringify(file)}, text + "\\n");
    const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    note("start");
    block(${startMs});
    const tools = ["block", "pid"].map((name) => ({ name, inputSchema: { type: "object" } }));
    require("readline").createInterface(process.stdin).on("line", (line) => {
      let request;
      try { request = JSON.parse(line); } catch { return note("broken line"); }
      const { id, method, params } = request;
      if (method === "tools/call") { note(params.name); while (params.name === "block" && !require("fs").existsSync(${JSON.stringify(gate)})) block(10); }
      const result = { initialize: ${JSON.stringify(HELLO)}, ping: {}, "tools/list": { tools },
        "tools/call": { content: [{ type: "text", text: ${pidReport()} + " " + performance.timeOrigin }], isError: params?.arguments?.fail } }[method];
      const outcome = result ? { result } : { error: { code: -32601, message: "Unknown" } };
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
    });`;
  return {
    settings: { command: process.execPath, args: ["-e", program] },
    release: () => writeFileSync(gate, ""),
    notes: (text) =>
      readFileSync(file, "utf8")
        .split("\n")
        .filter((line) => line === text).length,
  };
}

const pidOf = async (gateway) => hostPid(textOf(await gateway.run("tools.call", { name: "mcp__up__pid" })));
const QUICK_CHECKS = { health_interval: "50ms", connect_timeout: "400ms" };

async function connected(upstream, limits) {
  const gateway = await relayTo(upstream, { limits });
  await expect.poll(gateway.status).toMatchObject({ status: "connected" });
  return gateway;
}

test("a slow start is reported, goes on, and is made once", async () => {
  const upstream = singleThreaded({ startMs: 2500 });
  const gateway = await startGateway({ config: { limits: { connect_timeout: "200ms" } } });
  expect(await gateway.run("servers.add", { name: "up", ...upstream.settings })).toMatchObject({
    status: "connecting",
    warnings: [expect.stringContaining("slow to start")],
  });
  await expect
    .poll(() => gateway.run("servers.show", { id: "up" }))
    .toMatchObject({ status: "connected", error: null });
  await pidOf(gateway);
  expect(upstream.notes("start")).toBe(1);
});

test("a server that blocks its only thread is reported, and kept for as long as its caller waits", async () => {
  const upstream = singleThreaded();
  const gateway = await connected(upstream, QUICK_CHECKS);
  const pid = await pidOf(gateway);
  const long = gateway.run("tools.call", { name: "mcp__up__block" });
  await expect
    .poll(gateway.status)
    .toMatchObject({ status: "error", error: expect.stringContaining("has not answered") });
  expect(await gateway.run("doctor", {})).toContainEqual(
    expect.objectContaining({ check: "servers", status: "error" }),
  );
  const metrics = await fetch(`${gateway.url}/api/v1/metrics`, {
    headers: { authorization: `Bearer ${await gateway.key({ scopes: ["admin"] })}` },
  });
  expect(await metrics.text()).toContain('postern_upstream_up{server="up"} 0');

  const behind = pidOf(gateway);
  upstream.release();
  expect([await behind, hostPid(textOf(await long))]).toEqual([pid, pid]);
  await expect.poll(gateway.status).toMatchObject({ status: "connected" });
});

/** Gives up a call that blocks the server, and waits until the server is shown as silent. */
async function abandoned(limits = {}) {
  const upstream = singleThreaded();
  const gateway = await connected(upstream, { ...QUICK_CHECKS, ...limits });
  const client = await gateway.connect("legacy");
  const call = (name = "pid", args = {}) => callTool(client, `mcp__up__${name}`, args);
  const pid = textOf(await call());
  const givingUp = new AbortController();
  callTool(client, "mcp__up__block", {}, { signal: givingUp.signal }).catch(() => {});
  await expect.poll(() => upstream.notes("block")).toBe(1);
  givingUp.abort();
  await expect.poll(gateway.status).toMatchObject({ error: expect.stringContaining("has not answered") });
  return { upstream, gateway, call, pid };
}

test("a blocked server whose caller gave up keeps its state while nobody needs it", async () => {
  const { upstream, gateway, call, pid } = await abandoned();
  await new Promise((resolve) => setTimeout(resolve, 500));
  upstream.release();
  await expect.poll(gateway.status).toMatchObject({ status: "connected" });
  expect(await call()).toEqual(said(pid));
});

test("a blocked server is replaced for a call that needs it, and that call alone is told that the state is lost", async () => {
  const { call, pid } = await abandoned();
  const { content, _meta } = await call();
  expect(_meta).toEqual({ "postern/state_lost": expect.stringMatching(/stopped answering.*state.*is lost/) });
  expect([await call(), content[0].text === pid]).toEqual([{ content }, false]);
});

test("a blocked server is replaced once call_timeout has passed, and a call that then fails says why in its text", async () => {
  const { upstream, call } = await abandoned({ call_timeout: "1500ms" });
  await expect.poll(() => upstream.notes("start")).toBe(2);
  expect(textOf(await call("pid", { fail: true }))).toMatch(/^\d+ .*\n.*state from earlier calls is lost/);
});

test("a hung server is replaced although a call is always waiting on it", async () => {
  const upstream = singleThreaded();
  const gateway = await connected(upstream, QUICK_CHECKS);
  const client = await gateway.connect("legacy");
  const first = textOf(await callTool(client, "mcp__up__pid"));
  const answers = [];
  const call = (name, args) =>
    callTool(client, name, args, { timeout: 300 }).then(
      (result) => result.isError || answers.push(textOf(result)),
      () => {},
    );
  void call("mcp__up__block");
  await expect.poll(() => void call("mcp__up__pid") ?? answers.length, { interval: 100 }).toBeGreaterThan(0);
  expect([answers[0] === first, upstream.notes("start")]).toEqual([false, 2]);
});

test("a call to a server that hung while it was quiet goes to the process that replaces it", async () => {
  const upstream = singleThreaded();
  const gateway = await connected(upstream, QUICK_CHECKS);
  const frozen = await pidOf(gateway);
  process.kill(frozen, "SIGSTOP");
  await new Promise((resolve) => setTimeout(resolve, 100));
  const next = await pidOf(gateway);
  expect([next > 0, next === frozen, upstream.notes("pid")]).toEqual([true, false, 2]);
});

test("calls that are cancelled while a server is not reading are never delivered", async () => {
  const upstream = singleThreaded();
  const gateway = await connected(upstream);
  const client = await gateway.connect("legacy");
  const pid = hostPid(textOf(await callTool(client, "mcp__up__pid")));
  process.kill(pid, "SIGSTOP");
  const given = (size) =>
    callTool(client, "mcp__up__block", { text: "x".repeat(size) }, { timeout: 600 }).catch(() => {});
  await given(1_000_000);
  await Promise.all([given(1_000_000), given(10)]);
  await expect.poll(() => gateway.events({ status: "cancelled" })).toHaveLength(3);

  process.kill(pid, "SIGCONT");
  expect(hostPid(textOf(await callTool(client, "mcp__up__pid")))).toBe(pid);
  expect(upstream.notes("block")).toBe(0);
});

test("a list does not wait again for a server that is late with it", async () => {
  let frozen = false;
  const upstream = await rawUpstream({
    capabilities: { prompts: {} },
    methods: { "prompts/list": () => (frozen ? undefined : { prompts: [{ name: "p" }] }) },
  });
  const gateway = await relayTo(upstream);
  frozen = true;
  const reads = () => upstream.received.filter(({ method }) => method === "prompts/list").length;
  const list = async () => (await gateway.request("prompts/list")).result.prompts.map(({ name }) => name);
  expect([await list(), reads()]).toEqual([["mcp__up__p"], 2]);
  // At 2.5 s each, these would outlast the test.
  for (let count = 0; count < 30; count++) expect(await list()).toEqual(["mcp__up__p"]);
});

test.each([
  [400, { jsonrpc: "2.0", id: null, error: { code: -32000, message: "Bad Request: Server not initialized" } }, true],
  [401, "Unauthorized: Session not found", true],
  [400, "No.", false],
  [200, { jsonrpc: "2.0", error: { code: -32602, message: "Invalid request parameters" } }, false],
])("a restarted server that answers %i %j gets a new session", async (status, refusal, isSentAgain) => {
  let session = "";
  let handshakes = 0;
  const { url } = await serveHttp(({ method, body, headers }, response) => {
    const { id, method: asked } = JSON.parse(body || "{}");
    const send = (code, message) =>
      response
        .writeHead(code, { "content-type": "application/json", ...(session && { "mcp-session-id": session }) })
        .end(JSON.stringify(message));
    if (id === undefined) return response.writeHead(method === "POST" ? 202 : 405).end();
    if (asked === "initialize") session = `s${++handshakes}`;
    else if (!session || headers["mcp-session-id"] !== session)
      return send(
        status === 401 && !headers["mcp-session-id"] ? 400 : status,
        refusal.error ? { id, ...refusal } : refusal,
      );
    const result = { initialize: HELLO, ping: {}, "tools/list": { tools: [tool("t")] } }[asked] ?? said(session);
    send(200, { jsonrpc: "2.0", id, result });
  });
  const gateway = await relayTo({ settings: { url } }, { limits: status === 200 ? { health_interval: "50ms" } : {} });
  const call = () => gateway.run("tools.call", { name: "mcp__up__t" }).then(textOf, String);
  expect(await call()).toBe("s1");
  session = "";
  if (isSentAgain) expect(await call()).toBe("s2");
  else await expect.poll(call).toBe("s2");
});

test("a key without admin sees neither what a down server printed nor the words of its command", async () => {
  const tools = {
    noisy: { command: "sh", args: ["-c", "echo from the env file: hunter-two >&2; exit 1"] },
    pasted: { command: "notes-server --token hunter-two" },
    assigned: { command: "TOKEN=hunter-two notes-server" },
  };
  const gateway = await startGateway({ config: { tools } });
  const seenBy = async (scope) =>
    (await gateway.rest(await gateway.key({ scopes: [scope] }), "GET", "/api/mcp/servers")).text;
  await expect.poll(() => seenBy("admin")).toContain("from the env file");
  expect(await seenBy("tools:read")).not.toContain("hunter-two");
  expect(await gateway.run("servers.show", { id: "pasted" })).toMatchObject({
    command: "notes-server …",
    error: expect.stringContaining('its arguments as "args"'),
  });
});
