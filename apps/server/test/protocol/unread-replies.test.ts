import { once } from "node:events";
import { request } from "node:http";
import { text as textFrom } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { textOf } from "@postern/testkit/clients";
import { rawClient, requestOf } from "@postern/testkit/raw-client";
import { expect, onTestFinished, test } from "vitest";
import { defineTool, z } from "../../dist/index.js";
import { startGateway } from "../support/gateway.js";
import { times } from "../support/toolkit.js";

/** More than the system's buffers take for a client that reads nothing. */
const LARGE = 8_000_000;
const REST = "/mcp/tools/call";

const fill = defineTool({
  name: "fill",
  description: "Returns that many characters.",
  input: z.object({ size: z.int() }),
  effects: "read",
  handler({ size }, { progress }) {
    progress(1);
    return "x".repeat(size);
  },
});
const fillWith = (size, _meta) => ({ name: "fill", arguments: { size }, ...(_meta && { _meta }) });
const start = (limits) =>
  startGateway({ tools: [fill], config: { limits: { large_calls_memory: "2MiB", ...limits } } });

function headersOf(key, more) {
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json", ...more };
  return Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== undefined));
}

/** A response of which nothing is read until the test does so. */
async function send({ url }, key, path, { headers, body } = {}) {
  const sent = request(url + path, { method: body ? "POST" : "GET", headers: headersOf(key, headers), agent: false });
  const [response] = await once(sent.end(body && JSON.stringify(body)), "response");
  onTestFinished(() => void response.destroy());
  return response.on("error", () => {});
}

function sendByFetch(gateway, key, path, { headers, body }) {
  const init = { method: "POST", headers: headersOf(key, headers), body: JSON.stringify(body) };
  return gateway.fetch(new Request(`http://localhost${path}`, init));
}

const callOf = (size, _meta) => requestOf("modern", 1, "tools/call", fillWith(size, _meta));

/** Each leaves a large reply unread, and gives the stream that it waits on. */
const WAYS = {
  json: (gateway, key) => send(gateway, key, "/mcp", callOf(LARGE)),
  events: (gateway, key) => send(gateway, key, "/mcp", callOf(LARGE, { progressToken: 1 })),
  rest: (gateway, key) => send(gateway, key, REST, { body: fillWith(LARGE) }),
  fetch: async (gateway, key) => (await sendByFetch(gateway, key, "/mcp", callOf(LARGE))).body,
  async sse(gateway, key) {
    const stream = await send(gateway, key, "/sse");
    await once(stream, "readable");
    const [query] = /\?sessionId=\S+/.exec(stream.read());
    await send(gateway, key, `/sse${query}`, requestOf("legacy", 1, "tools/call", fillWith(LARGE)));
    return stream;
  },
};

async function readUpTo(stream, size) {
  let read = 0;
  try {
    for await (const chunk of stream) {
      read += chunk.length;
      if (read > size) return "whole";
    }
  } catch {}
  return "cut";
}

test("a key whose replies go unread loses its stalled connections and is refused, and nobody else suffers", async () => {
  const gateway = await start();
  const [key, other] = [await gateway.key({ name: "deaf" }), await gateway.key()];
  const othersUnread = await sendByFetch(gateway, other, REST, { body: fillWith(500_000) });
  const slow = (await sendByFetch(gateway, key, "/mcp", callOf(LARGE))).body.getReader();
  let [slowBytes, pauseMs] = [0, 100];
  const slowlyRead = (async () => {
    for (let step = await slow.read(); !step.done; step = await slow.read()) {
      slowBytes += step.value.length;
      if (pauseMs) await sleep(pauseMs);
    }
  })();
  const streams = await Promise.all(Object.values(WAYS).map((way) => way(gateway, key)));

  const small = await rawClient("modern", `${gateway.url}/mcp`, key);
  await expect
    .poll(async () => (await small.call("app_version")).error?.message)
    .toMatch(/"deaf".*not read.*large_calls_memory/);
  expect((await gateway.rest(key, "POST", REST, { name: "app_version" })).status).toBe(429);
  expect((await gateway.rest(other, "POST", REST, { name: "app_version" })).status).toBe(200);
  const refused = async () => (await gateway.events({ status: "denied" })).map(({ name }) => name);
  await expect.poll(refused).toEqual(expect.arrayContaining(["app_version", "tools.call"]));

  const dropped = () => gateway.logs.reduce((sum, { dropped = 0 }) => sum + dropped, 0);
  await expect.poll(dropped).toBe(streams.length);
  expect(await Promise.all(streams.map((stream) => readUpTo(stream, LARGE)))).toEqual(streams.map(() => "cut"));
  pauseMs = 0;
  await slowlyRead;
  expect(slowBytes).toBeGreaterThan(LARGE);
  expect(textOf(await othersUnread.json())).toHaveLength(500_000);
  expect((await small.call("app_version")).status).toBe(200);
});

test("replies far beyond the budget all arrive when their client reads, on one stream or on many", async () => {
  const gateway = await start({ message_size: "1MiB", stream_backlog: "64KiB" });
  const key = await gateway.key();
  const size = 500_000;
  const client = new Client({ name: "reader", version: "1" });
  await client.connect(
    new SSEClientTransport(new URL(`${gateway.url}/sse`), { requestInit: { headers: headersOf(key) } }),
  );
  onTestFinished(() => client.close());
  const lengths = await Promise.all([
    times(20, async () => textOf(await client.callTool(fillWith(size))).length),
    times(
      10,
      async () => textOf(JSON.parse(await textFrom(await send(gateway, key, "/mcp", callOf(size)))).result).length,
    ),
    times(10, async () => textOf((await gateway.rest(key, "POST", REST, fillWith(size))).json).length),
  ]);
  expect(new Set(lengths.flat())).toEqual(new Set([size]));
});
