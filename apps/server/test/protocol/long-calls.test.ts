import { once } from "node:events";
import { request } from "node:http";
import { textOf } from "@postern/testkit/clients";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect, onTestFinished, test } from "vitest";
import { eventually, framed, relayTo } from "../support/relay.js";

const WAIT = { name: "mcp__up__wait" };

/** An upstream whose tool "wait" is answered by the test. */
async function waiting(limits) {
  const upstream = await rawUpstream({
    tools: [tool("wait"), tool("echo")],
    capabilities: { tools: { listChanged: true }, resources: { subscribe: true } },
    methods: {
      "tools/call": ({ name }) => (name === "echo" ? said(name) : undefined),
      "resources/subscribe": () => ({}),
    },
  });
  const gateway = await relayTo(upstream, { limits });
  const arrival = (index = 0) => eventually(() => upstream.calls()[index]);
  const echo = async () => textOf((await gateway.request("tools/call", { name: "mcp__up__echo" })).result);
  const cancelled = () => upstream.received.flatMap(({ params }) => params?.requestId ?? []);
  return { upstream, gateway, arrival, echo, cancelled };
}

const progressOf = ({ params }, progress, message) => ({
  method: "notifications/progress",
  params: { progressToken: params._meta.progressToken, progress, message },
});

/** The response to a request, of which nothing is read until the test does so. */
async function unread(gateway, { headers }, body) {
  const sent = request(`${gateway.url}/mcp`, { method: body ? "POST" : "GET", headers, agent: false });
  const [response] = await once(sent.end(body && JSON.stringify(framed(body))), "response");
  onTestFinished(() => void response.destroy());
  return response.on("error", () => {});
}

test("a thousand clients that initialize and vanish start no process, and their sessions expire", async () => {
  const { upstream, gateway } = await waiting({ session_timeout: "200ms" });
  const sessions = [];
  for (let batch = 0; batch < 50; batch++)
    sessions.push(...(await Promise.all(Array.from({ length: 20 }, () => gateway.session()))));

  expect(new Set(sessions.map(({ status }) => status))).toEqual(new Set([200]));
  expect(upstream.sockets).toHaveLength(1);
  // A request with an unknown version is refused without keeping its session alive.
  const statusOf = async (session) =>
    (await session.post({ id: 1, method: "ping" }, { "mcp-protocol-version": "2025-01-01" })).status;
  await expect.poll(() => Promise.all([sessions[0], sessions.at(-1)].map(statusOf))).toEqual([404, 404]);
});

test("an unused session expires, and one with a stream open does not", async () => {
  const { gateway } = await waiting({ session_timeout: "1s" });
  const listening = await gateway.session();
  await unread(gateway, listening);
  const unused = await gateway.session();

  const statusOf = async (session) =>
    (await session.post({ id: 1, method: "ping" }, { "mcp-protocol-version": "2025-01-01" })).status;
  expect(await statusOf(unused)).toBe(400);
  await expect.poll(() => statusOf(unused)).toBe(404);
  expect((await listening.post({ id: 1, method: "ping" })).status).toBe(200);
});

test("a call outlives the idle limit while progress flows, and a silent one beside it does not", async () => {
  const { upstream, gateway, arrival, cancelled } = await waiting({ call_idle_timeout: "1s" });
  const lively = gateway.request("tools/call", WAIT, { meta: { progressToken: "p" } });
  const first = await arrival();
  let progress = 0;
  const reporting = setInterval(() => upstream.send(progressOf(first, ++progress)), 20);
  onTestFinished(() => clearInterval(reporting));

  expect(textOf((await gateway.request("tools/call", WAIT)).result)).toContain("limits.call_idle_timeout");
  await expect.poll(cancelled).toEqual([upstream.calls()[1].id]);
  upstream.send({ id: first.id, result: said("done") });
  expect(textOf((await lively).result)).toBe("done");
});

test("a quiet call and a quiet stream get keep-alives", async () => {
  const { upstream, gateway, arrival } = await waiting({ keep_alive: "10ms" });
  const session = await gateway.session();
  for (const body of [undefined, { id: 1, method: "tools/call", params: WAIT }]) {
    const chunks = [];
    (await unread(gateway, session, body)).on("data", (chunk) => chunks.push(chunk));
    await expect.poll(() => chunks.join("")).toContain(": keep-alive\n\n".repeat(2));
  }
  upstream.send({ id: (await arrival()).id, result: said("done") });
});

const FLOOD = 400;
const PADDING = "x".repeat(100_000);

test("progress for a client that is not reading is dropped, its reply is kept, and others are served", async () => {
  const { upstream, gateway, arrival, echo } = await waiting({ stream_backlog: "64KiB" });
  const body = { id: 1, method: "tools/call", params: { ...WAIT, _meta: { progressToken: "p" } } };
  const responding = unread(gateway, await gateway.session(), body);
  const call = await arrival();
  for (let progress = 1; progress <= FLOOD; progress++) upstream.send(progressOf(call, progress, PADDING));
  upstream.send({ id: call.id, result: said("done") });
  const response = await responding;

  // Its reply comes down the same pipe, behind the flood.
  expect(await echo()).toBe("echo");
  const events = Buffer.concat(await response.toArray())
    .toString()
    .match(/^data: .*/gm);
  expect(events.length).toBeLessThan(FLOOD / 2);
  expect(events.at(-1)).toContain("done");
});

test("a stream of updates that is not being read is cut off, and its session lives on", async () => {
  const { upstream, gateway, echo } = await waiting({ stream_backlog: "64KiB" });
  const session = await gateway.session();
  const stalled = await unread(gateway, session);
  await (await session.post({ id: 1, method: "resources/subscribe", params: { uri: "mcp.up+note://a" } })).text();
  const update = { method: "notifications/resources/updated", params: { uri: "note://a", title: PADDING } };
  for (let sent = 0; sent < FLOOD; sent++) upstream.send(update);

  expect(await echo()).toBe("echo");
  expect((await unread(gateway, session)).statusCode).toBe(200);
  await expect(stalled.toArray()).rejects.toThrow("aborted");
});

test("shutdown refuses new calls, lets one in flight finish, and then ends the child", async () => {
  const { upstream, gateway, arrival } = await waiting({ shutdown_timeout: "10m" });
  const reply = gateway.request("tools/call", WAIT);
  const { id, socket } = await arrival();
  const closed = gateway.close();

  await expect
    .poll(() => gateway.run("tools.call", { name: "mcp__up__echo" }).then(textOf, String))
    .toContain("shutting down");
  upstream.send({ id, result: said("done") });
  expect(textOf((await reply).result)).toBe("done");
  await closed;
  await expect.poll(() => socket.destroyed).toBe(true);
});

test("a call still running at shutdown's deadline is cancelled, and told that its outcome is unknown", async () => {
  const { gateway, arrival, cancelled } = await waiting({ shutdown_timeout: "50ms" });
  const reply = gateway.request("tools/call", WAIT);
  const { id } = await arrival();
  await gateway.close();

  expect(textOf((await reply).result)).toMatch(/shut down.*outcome is unknown/);
  await expect.poll(cancelled).toEqual([id]);
});
