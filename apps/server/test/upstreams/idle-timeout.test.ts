import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { callTool, connectClient, ERAS, textOf } from "@postern/testkit/clients";
import { onPostgres } from "@postern/testkit/postgres";
import { QUESTIONS } from "@postern/testkit/questions";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { NOTE, stockUpstream } from "@postern/testkit/stock-upstream";
import { expect, test } from "vitest";
import { storeOf } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { eventually, relayTo, subscribe } from "../support/relay.js";

const BRIEF = "30ms";
/** Long enough for a server with the brief timeout to have been stopped several times over. */
const WELL_PAST_MS = 120;
const OFTEN = { interval: 10, timeout: 10_000 };

const stateOf = async ({ run }) => (await run("servers.show", { id: "up" })).status;
const untilIdle = (gateway) => expect.poll(() => stateOf(gateway), OFTEN).toBe("idle");
const running = ({ sockets }) => sockets.filter(({ destroyed }) => !destroyed).length;
const call = ({ run }, name, args = {}) => run("tools.call", { name: `mcp__up__${name}`, arguments: args });

/** A gateway whose one server has been read, and has stopped. */
async function idleRelay(upstream, settings = {}) {
  const gateway = await relayTo(upstream, { idle_timeout: BRIEF, ...settings });
  await untilIdle(gateway);
  return gateway;
}

async function storedServers(home) {
  const store = await storeOf(home);
  const db = await store.tables({ owner: "a test", migrations: [] });
  const rows = await db.selectFrom("server_definitions").selectAll().execute();
  await store.close();
  return rows;
}

test("after a restart, all that an idle server offers is served from storage, and only a call starts it", async () => {
  const upstream = await rawUpstream({
    tools: [tool("t", { description: "Uses hunter2-the-secret." })],
    instructions: "Call t first.",
    capabilities: { tools: {}, prompts: {}, resources: {} },
    methods: {
      "prompts/list": () => ({ prompts: [{ name: "p" }] }),
      "resources/list": () => ({ resources: [{ name: "r", uri: "a://r" }] }),
      "resources/templates/list": () => ({ resourceTemplates: [{ name: "x", uriTemplate: "a://{x}" }] }),
    },
  });
  const settings = { ...upstream.settings, env: { API_TOKEN: "hunter2-the-secret" }, idle_timeout: "1h" };
  const config = { tools: { up: settings }, limits: { health_interval: "10ms" } };
  async function offeredBy(gateway, era) {
    const client = await connectClient(era, `${gateway.url}/mcp`, key);
    const lists = [client.listTools(), client.listPrompts(), client.listResources(), client.listResourceTemplates()];
    const { server_info, protocol_version } = await gateway.run("servers.show", { id: "up" });
    return JSON.stringify([await Promise.all(lists), client.getInstructions(), server_info, protocol_version]);
  }
  const first = await startGateway({ config });
  const key = await first.key({ scopes: ["admin"] });
  const offered = [await offeredBy(first, "legacy"), await offeredBy(first, "modern")];
  for (const part of ["mcp__up__t", "mcp__up__p", "a://r", "a://{x}", "Call t first.", "raw 1"])
    expect(offered[0]).toContain(part);
  await first.close();
  const rows = await storedServers(first.home);
  expect(rows).toMatchObject([{ server: "up" }]);
  expect(JSON.stringify(rows)).not.toMatch(/hunter2|Call t/);
  if (!onPostgres) expect(readFileSync(join(first.home, "postern.db"), "latin1")).not.toContain("hunter2");

  const gateway = await startGateway({ config, home: first.home });
  expect([await offeredBy(gateway, "legacy"), await offeredBy(gateway, "modern")]).toEqual(offered);
  expect(JSON.stringify(await gateway.run("tools.search", { q: "uses" }))).toContain("mcp__up__t");
  expect(await gateway.run("doctor", {})).toContainEqual({ check: "servers", status: "ok", detail: "1 configured." });
  expect(await gateway.run("status", {})).toMatchObject({ connected: 0, idle: 1 });
  const headers = { authorization: `Bearer ${key}` };
  expect(await (await fetch(`${gateway.url}/api/v1/metrics`, { headers })).text()).toContain(
    'upstream_up{server="up"} 1',
  );
  expect(upstream.sockets).toHaveLength(1);

  const results = await Promise.all([1, 2, 3, 4].map(() => call(gateway, "t")));
  expect(results.map(textOf)).toEqual(["t", "t", "t", "t"]);
  expect(upstream.sockets).toHaveLength(2);
});

test("the call that wakes a server is judged by what the new process lists", async () => {
  const upstream = await rawUpstream({ tools: ["changed", "gone", "reworded"].map((name) => tool(name)) });
  const gateway = await idleRelay(upstream);
  const [changed, gone] = upstream.tools;
  const before = upstream.tools;

  upstream.tools = [{ ...changed, inputSchema: { type: "object", required: ["all"] } }, ...before.slice(1)];
  await expect(call(gateway, "changed")).rejects.toThrow("postern servers diff up");
  await untilIdle(gateway);
  expect(await gateway.run("servers.diff", { id: "up" })).toMatchObject([{ tool: "changed", held: true }]);

  upstream.tools = before.filter((each) => each !== gone);
  await expect(call(gateway, "gone")).rejects.toThrow("not found");
  await untilIdle(gateway);
  expect(upstream.calls()).toEqual([]);

  upstream.tools = [tool("reworded", { description: "Other words." })];
  expect(textOf(await call(gateway, "reworded"))).toBe("reworded");
  expect(upstream.calls()).toHaveLength(1);
  expect((await gateway.events({ category: "tool_call" })).map(({ status }) => status)).toEqual([
    "denied",
    "denied",
    "ok",
  ]);
});

test("without a pin, the waking call is validated against the new schema, and a refused call wakes nothing", async () => {
  const upstream = await rawUpstream({ tools: [tool("t")] });
  const gateway = await idleRelay(upstream, { pin: "off" });
  upstream.tools = [tool("t", { inputSchema: { type: "object", required: ["path"] } })];
  expect(textOf(await call(gateway, "t"))).toContain("Invalid arguments");
  await untilIdle(gateway);
  expect(textOf(await call(gateway, "t"))).toContain("Invalid arguments");
  expect([upstream.sockets.length, upstream.calls().length]).toEqual([2, 0]);
});

test("a caller is told that its state was lost, a failed start is an error, and the next call tries again", async () => {
  let isBroken = false;
  const hello = { capabilities: { tools: {} }, protocolVersion: "2025-11-25" };
  const initialize = (_, { socket }) => (isBroken ? void socket.destroy() : hello);
  const upstream = await rawUpstream({ tools: [tool("t")], methods: { initialize } });
  const gateway = await idleRelay(upstream);
  expect(await call(gateway, "t")).toEqual(said("t"));
  await untilIdle(gateway);
  await expect.poll(() => running(upstream), OFTEN).toBe(0);

  isBroken = true;
  expect(textOf(await call(gateway, "t"))).toMatch(/"up" is unavailable, so nothing was sent to it: it exited/);
  expect(await stateOf(gateway)).toBe("error");
  isBroken = false;
  const _meta = { "postern/state_lost": expect.stringContaining("not used for 30ms, its idle_timeout") };
  expect(await call(gateway, "t")).toEqual({ ...said("t"), _meta });
  await untilIdle(gateway);
});

test("calls that race with the stop each run once", async () => {
  const upstream = await stockUpstream("2025", "http");
  const gateway = await idleRelay(upstream, { idle_timeout: "1ms" });
  for (let pause = 0; pause < 16; pause++) {
    expect(textOf(await call(gateway, "era"))).toBe("legacy");
    await sleep(pause);
  }
  expect(upstream.runs).toHaveLength(16);
  expect(new Set(upstream.requests.map((headers) => headers["mcp-session-id"])).size).toBeGreaterThan(3);
});

test("a key's process stops while another key's call runs, and a subscription keeps one too", async () => {
  const upstream = await stockUpstream("2025", "stdio");
  const gateway = await idleRelay(upstream);
  const [busy, other] = [await gateway.connect("legacy"), await gateway.connect("legacy", {}, await gateway.key())];
  const wasRestarted = async (client) => "postern/state_lost" in ((await callTool(client, "mcp__up__era"))._meta ?? {});
  const held = callTool(busy, "mcp__up__hold", { tag: "a" });
  const { release } = await eventually(() => upstream.held.a);
  expect(await wasRestarted(other)).toBe(false);
  await sleep(WELL_PAST_MS);
  expect(await wasRestarted(other)).toBe(true);

  const unsubscribe = await subscribe(busy, `mcp.up+${NOTE}`);
  release();
  expect(textOf(await held)).toBe("a");
  await sleep(WELL_PAST_MS);
  expect(await wasRestarted(busy)).toBe(false);
  await unsubscribe();
  await untilIdle(gateway);
});

test.each(["2025", "2026"])("a %s server is not stopped while its question waits for an answer", async (eras) => {
  const gateway = await idleRelay(await stockUpstream(eras, "http"));
  const params = { name: "mcp__up__ask", arguments: { kind: "elicitation" } };
  const { requestState, inputRequests } = (await gateway.request("tools/call", params)).result;
  await sleep(WELL_PAST_MS);
  expect(await stateOf(gateway)).toBe("connected");
  const inputResponses = { [Object.keys(inputRequests)[0]]: QUESTIONS.elicitation.answer };
  const { result } = await gateway.request("tools/call", { ...params, requestState, inputResponses });
  expect(textOf(result)).toContain("Ada");
  await untilIdle(gateway);
});

test("a caller of either era wakes one process of a server that has both, and its pins are checked", async () => {
  const upstream = await stockUpstream("both", "stdio");
  const [flag, program, port] = upstream.settings.args;
  const gateway = await idleRelay(upstream, { args: [flag, `console.error("starting"); ${program}`, port] });
  const starts = async () =>
    (await gateway.run("servers.logs", { id: "up" })).filter(({ text }) => text === "starting").length;
  for (const era of ERAS) {
    const before = await starts();
    expect(textOf(await callTool(await gateway.connect(era), "mcp__up__era"))).toBe(era);
    await untilIdle(gateway);
    expect(await starts()).toBe(before + 1);
  }
  upstream.extras.push("added");
  await callTool(await gateway.connect("legacy"), "mcp__up__era");
  expect(await gateway.run("servers.diff", { id: "up" })).toMatchObject([{ tool: "added", held: true }]);
});

test("idle_timeout changes without a restart; other settings and reconnect read the server again; removal deletes", async () => {
  const upstream = await rawUpstream({ tools: [tool("t")] });
  const gateway = await startGateway();
  const update = (changes) => gateway.run("servers.update", { id: "up", ...changes });
  await gateway.run("servers.add", { name: "up", ...upstream.settings, pin: "off" });
  await expect(update({ idle_timeout: "soon" })).rejects.toThrow('a duration such as "30s"');
  expect(await update({ idle_timeout: "1h" })).toMatchObject({ status: "connected", idle_timeout: "1h" });
  expect(JSON.stringify(await gateway.run("export", {}))).toContain('idle_timeout = \\"1h\\"');
  await call(gateway, "t");
  await update({ idle_timeout: BRIEF });
  await untilIdle(gateway);
  expect(upstream.sockets).toHaveLength(1);

  upstream.tools = [tool("second")];
  expect(await update({ env: { MODE: "2" } })).toMatchObject({ tools: ["mcp__up__second"] });
  upstream.tools = [tool("third")];
  expect(await gateway.run("servers.reconnect", { id: "up" })).toMatchObject({ tools: ["mcp__up__third"] });
  await untilIdle(gateway);
  await update({ idle_timeout: "off" });
  await expect.poll(() => stateOf(gateway), OFTEN).toBe("connected");

  await update({ idle_timeout: "1h" });
  await gateway.run("servers.remove", { id: "up" });
  await gateway.close();
  expect(await storedServers(gateway.home)).toEqual([]);
});
