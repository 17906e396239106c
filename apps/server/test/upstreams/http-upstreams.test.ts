import { textOf } from "@postern/testkit/clients";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { said, tool } from "@postern/testkit/raw-upstream";
import { NOTE, stockUpstream, UPSTREAM_KINDS } from "@postern/testkit/stock-upstream";
import { expect, test } from "vitest";
import { eventually, framed, messagesIn, relayTo } from "../support/relay.js";

const call = async (gateway, name, args) =>
  textOf((await gateway.request("tools/call", { name: `mcp__up__${name}`, arguments: args })).result);
const openStream = (response) => response.writeHead(200, { "content-type": "text/event-stream" });

/** A 2025 server with sessions and no stream of its own. `script` takes a method, or "GET", and may answer it itself. */
async function scripted(script = {}, definition = {}) {
  const upstream = { sessions: 0, session: undefined, accepted: [] };
  const results = {
    initialize: {
      protocolVersion: "2025-11-25",
      capabilities: { tools: {}, resources: { subscribe: true } },
      serverInfo: { name: "s", version: "1" },
    },
    "tools/list": { tools: [tool("t", definition)] },
    "tools/call": said("ran"),
  };
  const { url } = await serveHttp(async (request, response) => {
    const { id, method = request.method, params } = JSON.parse(request.body || "{}");
    if (method === "initialize") upstream.session = `session-${++upstream.sessions}`;
    else if (!upstream.session || request.headers["mcp-session-id"] !== upstream.session)
      return response.writeHead(404).end();
    upstream.accepted.push(method);
    const result = script[method]
      ? await script[method]({ ...request, id, params }, response)
      : (results[method] ?? {});
    if (!result) return;
    if (id === undefined) response.writeHead(method === "GET" ? 405 : 202).end();
    else sendJson(response, framed({ id, result }), 200, { "mcp-session-id": upstream.session });
  });
  const count = (wanted) => upstream.accepted.filter((method) => method === wanted).length;
  return Object.assign(upstream, { settings: { url }, count });
}

test.each(UPSTREAM_KINDS.filter(([eras, transport]) => eras !== "both" && transport !== "stdio"))(
  "a call whose socket a %s upstream drops over %s has an unknown outcome and is not replayed",
  async (eras, transport) => {
    const upstream = await stockUpstream(eras, transport);
    const gateway = await relayTo(upstream);
    const lost = call(gateway, "hold", { tag: "a" });
    await eventually(() => upstream.held.a);
    upstream.crash();

    expect(await lost).toContain("outcome is unknown");
    await expect.poll(() => call(gateway, "note")).toBe("note");
    expect(upstream.runs).toEqual(["hold"]);
  },
);

test.each([true, false])("a list change is not missed while a stream reconnects (head sent: %s)", async (headSent) => {
  const [streams, tools] = [[], [tool("t")]];
  const capabilities = { tools: { listChanged: true } };
  const upstream = await scripted({
    initialize: () => ({ protocolVersion: "2025-11-25", capabilities, serverInfo: { name: "s", version: "1" } }),
    "tools/list": () => ({ tools }),
    GET(_, response) {
      if (streams.push(response) === 1 || headSent) openStream(response).write("retry: 1\n\n");
    },
  });
  const gateway = await relayTo(upstream, { pin: "off" });
  tools.push(tool("added"));
  streams[0].end();
  await expect.poll(gateway.status).toMatchObject({ tool_count: 2 });
});

test("a 2025 stream with event ids is resumed from the last, no sooner than its retry says", async () => {
  const resumes = [];
  let callId = 0;
  let brokenAt = 0;
  const upstream = await scripted({
    "tools/call"({ id }, response) {
      [callId, brokenAt] = [id, performance.now()];
      openStream(response).write("id: e1\nretry: 1100\ndata:\n\n", () => response.destroy());
    },
    GET({ headers: { "last-event-id": from } }, response) {
      if (!from) return {};
      resumes.push({ from, waited: performance.now() - brokenAt });
      const reply = JSON.stringify(framed({ id: callId, result: said("resumed") }));
      openStream(response).end(from === "e1" ? "id: e2\nretry: 1\ndata:\n\n" : `id: e3\ndata: ${reply}\n\n`);
    },
  });

  expect(await call(await relayTo(upstream), "t")).toBe("resumed");
  expect(resumes.map(({ from }) => from)).toEqual(["e1", "e2"]);
  // More than the second that is waited by default.
  expect(resumes[0].waited).toBeGreaterThan(1050);
  expect(upstream.count("tools/call")).toBe(1);
});

test.each([
  ["its stream is resumed", {}, (_, response) => void openStream(response).end("id: e1\nretry: 1\ndata:\n\n")],
  ["its task is collected", { execution: { taskSupport: "required" } }, () => ({ task: { taskId: "task-1" } })],
])("a call that was taken is not sent again when the session is lost before %s", async (_, definition, take) => {
  const script = {
    "tools/call"(request, response) {
      upstream.session = "another";
      return take(request, response);
    },
  };
  const upstream = await scripted(script, definition);
  expect(await call(await relayTo(upstream), "t")).toContain("outcome is unknown");
  expect(upstream.count("tools/call")).toBe(1);
});

test("a server's own stream is opened afresh when it can't be resumed", async () => {
  const asked = [];
  const upstream = await scripted({
    GET({ headers: { "last-event-id": from } }, response) {
      if (asked.push(from) === 1) openStream(response).end("id: e1\nretry: 1\ndata:\n\n");
      else if (from) response.writeHead(400).end();
      else openStream(response).flushHeaders();
    },
  });
  await relayTo(upstream);
  await expect.poll(() => asked).toEqual([undefined, "e1", undefined]);
});

test("a forgotten session is replaced by one handshake for all waiters, and each refused call is sent again", async () => {
  const upstream = await scripted();
  const gateway = await relayTo(upstream);
  upstream.session = undefined;

  expect(await Promise.all(Array.from({ length: 10 }, () => call(gateway, "t")))).toEqual(Array(10).fill("ran"));
  expect([upstream.sessions, upstream.count("tools/call")]).toEqual([2, 10]);
});

test("a subscription that meets a forgotten session is made in a new one", async () => {
  const upstream = await scripted();
  const session = await (await relayTo(upstream)).session();
  upstream.session = undefined;

  const response = await session.post({ id: 1, method: "resources/subscribe", params: { uri: `mcp.up+${NOTE}` } });
  expect(await messagesIn(response)).toMatchObject([{ result: {} }]);
  expect([upstream.sessions, upstream.count("resources/subscribe")]).toEqual([2, 1]);
});

test("a url with no transport falls back to SSE, and one that says http does not", async () => {
  const { settings } = await stockUpstream("2025", "sse");
  const gateway = await relayTo({ settings: { url: settings.url } });
  expect(await gateway.status()).toMatchObject({ status: "connected", transport: "sse" });
  expect(await call(gateway, "era")).toBe("legacy");

  const strict = await relayTo({ settings: { url: settings.url, transport: "http" } });
  expect(await strict.status()).toMatchObject({ status: "error", error: "it answered HTTP 405" });

  // A gateway's own /sse refuses a bare POST with a JSON-RPC error.
  const headers = { authorization: `Bearer ${gateway.ownKey}` };
  const chained = await relayTo({ settings: { url: `${gateway.url}/sse`, headers } });
  expect(await chained.status()).toMatchObject({ status: "connected", transport: "sse" });
});

test("a 307 is followed within the origin, with its body and headers, and never to another", async () => {
  const elsewhere = await serveHttp((_, response) => response.end());
  const results = {
    "server/discover": { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
    "tools/list": { tools: [tool("t")] },
  };
  const { url } = await serveHttp(({ url, body, headers }, response) => {
    if (url !== "/mcp/") return response.writeHead(307, { location: url === "/mcp" ? "/mcp/" : elsewhere.url }).end();
    const { id, method } = JSON.parse(body);
    sendJson(response, framed({ id, result: results[method] ?? said(headers["x-team"]) }));
  });
  const headers = { "x-team": "blue" };

  expect(await call(await relayTo({ settings: { url: `${url}/mcp`, headers } }), "t")).toBe("blue");
  const refused = await relayTo({ settings: { url: `${url}/away`, headers } });
  expect(await refused.status()).toMatchObject({ status: "error", error: expect.stringContaining("another origin") });
  expect(elsewhere.requests).toEqual([]);
});
