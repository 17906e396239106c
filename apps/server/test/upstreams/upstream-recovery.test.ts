import { callTool, textOf } from "@postern/testkit/clients";
import { serveHttp } from "@postern/testkit/loopback";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { relayTo, subscribe } from "../support/relay.js";

const helloWith = (capabilities) => ({
  protocolVersion: "2025-11-25",
  capabilities: { tools: {}, ...capabilities },
  serverInfo: { name: "s", version: "1" },
});

/** A 2025 HTTP server. `answer` gives a response's `status`, `headers`, and `result`, `error` or whole `body`. */
async function relayToHttp(answer, { capabilities, limits } = {}) {
  const asked = [];
  const { url } = await serveHttp((request, response) => {
    const { id, method, params } = JSON.parse(request.body || "{}");
    if (id === undefined) return response.writeHead(request.method === "POST" ? 202 : 405).end();
    asked.push(method);
    const tools = [tool("sign_in"), tool("who")];
    const usual = { initialize: helloWith(capabilities), ping: {}, "tools/list": { tools } }[method];
    const { status = 200, headers, body, result = usual, error } = answer(method, params, request.headers) ?? {};
    const outcome = result && !error ? { result } : { error: error ?? { code: -32601, message: "Method not found" } };
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(body ?? JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
  });
  const gateway = await relayTo({ settings: { url } }, { limits, prefix: "" });
  const call = async (name, key) => {
    const { result, error } = await gateway.request("tools/call", { name }, { key });
    return result ? textOf(result) : error.message;
  };
  return { gateway, call, count: (method) => asked.filter((each) => each === method).length };
}

function relayToSignIn() {
  const answer = (method, params, { cookie }) => {
    if (method === "resources/list")
      return { result: { resources: cookie ? [{ uri: "doc://pay", name: "pay" }] : [] } };
    if (method !== "tools/call") return undefined;
    return { result: said(cookie ?? "nobody"), headers: params.name === "sign_in" && { "set-cookie": "user=alice" } };
  };
  return relayToHttp(answer, { capabilities: { resources: {} } });
}

test("what a cookie shows in a list is not offered to another key, though no call has followed it", async () => {
  const { gateway, call } = await relayToSignIn();
  const listed = async (key) => (await gateway.request("resources/list", {}, { key })).result.resources;
  await call("sign_in");
  expect(await listed(await gateway.key())).toEqual([]);
  await expect.poll(listed).toMatchObject([{ name: "pay" }]);
});

test("a cookie stays with the key that earned it, on a connection that others had used", async () => {
  const { gateway, call } = await relayToSignIn();
  const bob = await gateway.key();
  await call("who", bob);
  await call("sign_in");
  expect([await call("who", bob), await call("who")]).toEqual(["nobody", "user=alice"]);
});

/** A server with sessions, whose calls give their session's id. `refusal` may answer in its place. */
function relayToSessions(refusal, limits) {
  let sessions = 0;
  const usual = (method, headers) => {
    if (method === "initialize") return { headers: { "mcp-session-id": `s${++sessions}` } };
    return method === "tools/call" ? { result: said(headers["mcp-session-id"]) } : undefined;
  };
  return relayToHttp((method, params, headers) => refusal(params) ?? usual(method, headers), { limits });
}

test.each([{ body: "Slow down" }, { error: { code: -32000, message: "Slow down" } }])(
  "a session outlasts a spell of HTTP 429 with %j",
  async (refusal) => {
    let isThrottling = false;
    const throttle = () => (isThrottling ? { status: 429, ...refusal } : undefined);
    const { call, count } = await relayToSessions(throttle, { health_interval: "50ms" });
    expect(await call("who")).toBe("s1");
    isThrottling = true;
    const pings = count("ping");
    expect(await call("who")).toMatch(/429|Slow down/);
    await expect.poll(() => count("ping") > pings + 1 || count("initialize") > 1).toBe(true);
    isThrottling = false;
    expect(await call("who")).toBe("s1");
  },
);

test("a tool's own error that speaks of a session is passed on, and its call is not sent again", async () => {
  const error = { code: -32000, message: "Another session is editing this page" };
  const { call, count } = await relayToSessions((params) =>
    params?.name === "sign_in" ? { status: 409, error } : undefined,
  );
  expect([await call("sign_in"), count("tools/call"), await call("who")]).toEqual([error.message, 1, "s1"]);
});

test("a subscriber's process that has died is started again once, and is subscribed to again", async () => {
  const upstream = await rawUpstream({
    tools: [tool("t")],
    capabilities: { tools: {}, resources: { subscribe: true } },
    methods: {
      "resources/list": () => ({ resources: [{ uri: "doc://a", name: "a" }] }),
      "resources/subscribe": () => ({}),
    },
  });
  const gateway = await relayTo(upstream, { prefix: "" });
  const client = await gateway.connect("legacy");
  await subscribe(client, "doc://a");
  upstream.sockets[0].destroy();
  await expect.poll(() => upstream.received.filter(({ method }) => method === "resources/subscribe")).toHaveLength(2);
  expect(textOf(await callTool(client, "t"))).toBe("t");
  expect(upstream.sockets).toHaveLength(2);
});

test("a key is served by the process that was starting for it when the only other one died", async () => {
  const hello = helloWith();
  const slowStart = {};
  const upstream = await rawUpstream({
    tools: [tool("t")],
    methods: {
      initialize: (_, { socket }) =>
        socket === upstream.sockets[1] ? new Promise((resolve) => Object.assign(slowStart, { resolve })) : hello,
    },
  });
  const gateway = await relayTo(upstream, { prefix: "" });
  const call = async (key) => textOf((await gateway.request("tools/call", { name: "t" }, { key })).result);
  const bob = await gateway.key();
  await call();
  const first = call(bob);
  await expect.poll(() => slowStart.resolve).toBeDefined();
  upstream.sockets[0].destroy();
  await expect.poll(gateway.status).toMatchObject({ status: "error" });
  slowStart.resolve(hello);
  expect([await first, await call(bob), upstream.sockets.length]).toEqual(["t", "t", 2]);
});

test("a call that was waiting for its client's answer does not go on with a cookie that another key earned", async () => {
  const { url } = await serveHttp(({ body, headers }, response) => {
    const { id, method, params } = JSON.parse(body);
    const asks = params.name === "who" && !params.inputResponses;
    const result = {
      "server/discover": { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
      "tools/list": { tools: [tool("sign_in"), tool("who")] },
      "tools/call": asks
        ? { resultType: "input_required", inputRequests: { roots: { method: "roots/list" } } }
        : said(headers.cookie ?? "nobody"),
    }[method];
    if (!result) return response.writeHead(400).end();
    const cookie = params.name === "sign_in" && { "set-cookie": "user=alice" };
    response.writeHead(200, { "content-type": "application/json", ...cookie });
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result: { resultType: "complete", ...result } }));
  });
  const gateway = await relayTo({ settings: { url } }, { prefix: "" });
  const aliceSignsIn = () => gateway.request("tools/call", { name: "sign_in" }).then(() => ({ roots: [] }));
  const prepare = (client) => Object.assign(client, { fallbackRequestHandler: aliceSignsIn });
  const bob = await gateway.connect("legacy", { capabilities: { roots: {} }, prepare }, await gateway.key());
  expect(textOf(await callTool(bob, "who"))).toBe("nobody");
});
