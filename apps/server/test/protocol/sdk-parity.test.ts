import { randomUUID } from "node:crypto";
import {
  createMcpHandler,
  fromJsonSchema,
  isLegacyRequest,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { ERAS } from "@postern/testkit/clients";
import { ENVELOPE, HELLO, rawClient, rawClientOf, requestOf } from "@postern/testkit/raw-client";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../support/gateway.js";

const inputSchema = {
  type: "object",
  properties: {
    region: { type: "string", "x-mcp-header": "Region" },
    count: { type: "integer", "x-mcp-header": "Count" },
  },
};

function stockServer() {
  const server = new McpServer({ name: "stock", version: "1" }, { capabilities: { logging: {} } });
  server.registerTool("t", { inputSchema: fromJsonSchema(inputSchema) }, () => said("t"));
  server.registerPrompt("p", {}, () => ({ messages: [] }));
  server.registerResource("r", "file:///r", {}, () => ({ contents: [] }));
  return server;
}

/** The SDK's own server for both eras: its handler for 2026, and its transport with sessions for 2025. */
async function stockClient(era) {
  const modern = createMcpHandler(stockServer, { legacy: "reject" });
  const sessionful = async () => {
    const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
    await stockServer().connect(transport);
    onTestFinished(() => transport.close());
    return transport;
  };
  const session = await sessionful();
  return rawClient(era, "http://localhost/mcp", "unused", async (url, init) => {
    const request = new Request(url, init);
    if (!(await isLegacyRequest(request))) return modern.fetch(request);
    const begins = !request.headers.has("mcp-session-id") && String(init.body).includes('"initialize"');
    return (begins && session.sessionId ? await sessionful() : session).handleRequest(request);
  });
}

async function posternClient(era) {
  const upstream = await rawUpstream({
    capabilities: { tools: {}, prompts: {}, resources: {} },
    tools: [tool("t", { inputSchema })],
    methods: {
      "prompts/list": () => ({ prompts: [{ name: "p" }] }),
      "prompts/get": () => ({ messages: [] }),
      "resources/list": () => ({ resources: [{ name: "r", uri: "file:///r" }] }),
      "resources/read": ({ uri }, { id, send }) =>
        uri === "file:///r" ? { contents: [] } : void send({ id, error: { code: -32002, message: "Not found" } }),
    },
  });
  return rawClientOf(await startGateway({ config: { tools: { up: { ...upstream.settings, prefix: "" } } } }), era);
}

/** Good requests come first, so that each malformed one meets whatever was remembered of them. */
function casesFor(era) {
  const ask = (method, params) => requestOf(era, 7, method, params);
  const call = ask("tools/call", { name: "t" });
  const withBody = (changes, from = call) => ({ ...from, body: { ...from.body, ...changes } });
  const withHeaders = (changes, from = call) => ({ ...from, headers: { ...from.headers, ...changes } });
  const withMeta = (_meta) => ask("tools/call", { name: "t", _meta });
  const withText = (body) => ({ ...call, body });
  const mirroring = (args, headers) => withHeaders(headers, ask("tools/call", { name: "t", arguments: args }));
  const notification = requestOf(era, undefined, "notifications/cancelled", { requestId: 99 });
  const [version, info, capabilities] = Object.keys(ENVELOPE);
  const sessionless = (request) => withHeaders({ "mcp-session-id": undefined }, request);

  const common = {
    call,
    ...Object.fromEntries(
      [
        "tools/list",
        "prompts/list",
        "resources/list",
        "resources/templates/list",
        "ping",
        "server/discover",
        "tasks/list",
        "no/such",
        "constructor",
        "",
      ].map((method) => [`method "${method}"`, ask(method)]),
    ),
    prompt: ask("prompts/get", { name: "p" }),
    resource: ask("resources/read", { uri: "file:///r" }),
    "log level": ask("logging/setLevel", { level: "info" }),
    "progress token": withMeta({ progressToken: 1 }),
    notification,
    "unknown notification": requestOf(era, undefined, "notifications/unheard"),
    "call without an id": withBody({ id: undefined }),
    response: withText({ jsonrpc: "2.0", id: 99, result: {} }),
    "error response": withText({ jsonrpc: "2.0", id: 99, error: { code: 1, message: "No" } }),
    ...Object.fromEntries(
      ["seven", "", "null", 0, -1, 1.5, 2 ** 53, null, true, {}].map((id) => [
        `id ${JSON.stringify(id)}`,
        withBody({ id }),
      ]),
    ),
    "unknown tool": ask("tools/call", { name: "missing" }),
    "unknown prompt": ask("prompts/get", { name: "missing" }),
    "unknown resource": ask("resources/read", { uri: "file:///missing" }),
    "unknown log level": ask("logging/setLevel", { level: "loud" }),
    "unknown cursor": ask("tools/list", { cursor: "next" }),
    "numeric cursor": ask("tools/list", { cursor: 0 }),
    "no tool name": ask("tools/call"),
    "numeric tool name": ask("tools/call", { name: 1 }),
    "no prompt name": ask("prompts/get"),
    "no URI": ask("resources/read"),
    "invalid arguments": ask("tools/call", { name: "t", arguments: { region: [] } }),
    "arguments in a list": ask("tools/call", { name: "t", arguments: [] }),
    "null arguments": ask("tools/call", { name: "t", arguments: null }),
    "no params": withBody({ params: undefined }),
    "null params": withBody({ params: null }),
    "params in a list": withBody({ params: [] }),
    "_meta as text": withBody({ params: { name: "t", _meta: "" } }),
    "progress token as an object": withMeta({ progressToken: {} }),
    "malformed related task": withMeta({ "io.modelcontextprotocol/related-task": 1 }),
    "JSON-RPC 1.0": withBody({ jsonrpc: "1.0" }),
    "no jsonrpc": withBody({ jsonrpc: undefined }),
    "no method": withBody({ method: undefined }),
    "numeric method": withBody({ method: 1 }),
    "extra member": withBody({ extra: 1 }),
    "empty body": withText(""),
    "cut short": withText('{"jsonrpc":"2.0","id":7,'),
    "bare null": withText("null"),
    "byte order mark": withText(`\ufeff${JSON.stringify(call.body)}`),
    "several lines": withText(JSON.stringify(call.body, null, 2)),
    "repeated key": withText(JSON.stringify(call.body).replace("{", '{"id":6,')),
    "empty batch": withText([]),
    batch: withText([call.body, { ...call.body, id: 8 }]),
    "batch of notifications": withText([notification.body]),
    "batch with rubbish": withText([call.body, 1]),
    "content type with a charset": withHeaders({ "content-type": "Application/JSON; charset=utf-8" }),
    "plain text": withHeaders({ "content-type": "text/plain" }),
    "no content type": withHeaders({ "content-type": undefined }),
    "accepts only JSON": withHeaders({ accept: "application/json" }),
    "accepts anything": withHeaders({ accept: "*/*" }),
    "no version header": withHeaders({ "mcp-protocol-version": undefined }),
    'version header "undefined"': withHeaders({ "mcp-protocol-version": "undefined" }),
    "older version header": withHeaders({ "mcp-protocol-version": "2025-06-18" }),
    "ancient version header": withHeaders({ "mcp-protocol-version": "2001-01-01" }),
    "future version header": withHeaders({ "mcp-protocol-version": "2099-01-01" }),
    "unknown session": withHeaders({ "mcp-session-id": "unknown" }),
    PUT: { ...call, method: "PUT" },
    "GET without a session": sessionless({ method: "GET" }),
    "DELETE without a session": sessionless({ method: "DELETE" }),
  };
  if (era === "legacy") {
    const initialize = (params) => sessionless(ask("initialize", params));
    return {
      ...common,
      initialize: initialize(HELLO),
      "initialize with an unknown version": initialize({ ...HELLO, protocolVersion: "2001-01-01" }),
      "initialize without params": initialize(),
      "initialize under a modern header": withHeaders({ "mcp-protocol-version": "2026-07-28" }, initialize(HELLO)),
      "initialize again": ask("initialize", HELLO),
      "initialize in a batch": sessionless(withText([ask("initialize", HELLO).body, call.body])),
      "no session": sessionless(call),
      "batch of 101": withText(Array(101).fill(notification.body)),
      "GET that accepts no stream": { method: "GET", headers: { accept: "application/json" } },
      "GET of an unknown session": { method: "GET", headers: { "mcp-session-id": "unknown" } },
      "DELETE of an unknown session": { method: "DELETE", headers: { "mcp-session-id": "unknown" } },
    };
  }
  return {
    ...common,
    initialize: ask("initialize", HELLO),
    subscribe: ask("resources/subscribe", { uri: "file:///r" }),
    "listen without a filter": ask("subscriptions/listen"),
    "listen with a malformed filter": ask("subscriptions/listen", { notifications: { toolsListChanged: 1 } }),
    "no client info": withMeta({ [info]: undefined }),
    "malformed client info": withMeta({ [info]: { name: 1 } }),
    "no capabilities": withMeta({ [capabilities]: undefined }),
    "malformed capabilities": withMeta({ [capabilities]: { roots: 1 } }),
    "malformed log level": withMeta({ "io.modelcontextprotocol/logLevel": "loud" }),
    "no version": withMeta({ [version]: undefined }),
    "numeric version": withMeta({ [version]: 2026 }),
    "future version": withHeaders({ "mcp-protocol-version": "2099-01-01" }, withMeta({ [version]: "2099-01-01" })),
    "legacy version": withHeaders({ "mcp-protocol-version": "2025-11-25" }, withMeta({ [version]: "2025-11-25" })),
    "no method header": withHeaders({ "mcp-method": undefined }),
    'method header "undefined"': withHeaders({ "mcp-method": "undefined" }),
    "wrong method header": withHeaders({ "mcp-method": "tools/list" }),
    "notification without headers": { body: notification.body },
    "no name header": withHeaders({ "mcp-name": undefined }),
    "wrong name header": withHeaders({ "mcp-name": "T" }),
    "encoded name header": withHeaders({ "mcp-name": "=?base64?dA==?=" }),
    "badly encoded name header": withHeaders({ "mcp-name": "=?base64?dA?=" }),
    "wrong URI header": withHeaders({ "mcp-name": "file:///x" }, common.resource),
    "mirrored arguments": mirroring(
      { region: "é", count: 3 },
      { "mcp-param-region": "=?base64?w6k=?=", "mcp-param-count": "3.0" },
    ),
    "argument not mirrored": mirroring({ region: "eu" }, {}),
    "argument mirrored wrongly": mirroring({ region: "eu" }, { "mcp-param-region": "us" }),
    "number mirrored in hex": mirroring({ count: 16 }, { "mcp-param-count": "0x10" }),
    "huge number mirrored wrongly": mirroring({ count: 2 ** 60 }, { "mcp-param-count": "1" }),
    "header without its argument": mirroring({}, { "mcp-param-region": "eu" }),
  };
}

const IN_BOTH_ERAS = {
  // What is validated and what an upstream's parser reads must not be able to differ.
  "repeated key": "400, -32700 for null",
  // The specification asks for this; the SDK ignores the cursor.
  "unknown cursor": "200, -32602 for 7",
};

/** What Postern answers where it differs on purpose. */
const DIFFERENCES = {
  legacy: {
    ...IN_BOTH_ERAS,
    // In HTTP */* covers both types, and it is what curl sends.
    "accepts anything": "200, ok for 7",
    // A client that starts over while still sending its old session id gets a new session.
    "initialize again": "200, ok for 7",
    // The SDK does not know it for an initialize, and blames the missing session.
    "initialize without params": "400, -32602 for 7",
    // The code that the 2025 revisions give; the SDK uses the 2026 one in both eras.
    "unknown resource": "200, -32002 for 7",
  },
  modern: {
    ...IN_BOTH_ERAS,
    // No header could mirror a list, so the model is told which field has the wrong type.
    "invalid arguments": "200, tool error for 7",
  },
};

/** The HTTP status, then each reply's error code (or "ok") and id. */
function summaryOf({ status, messages }) {
  const replies = messages.map(({ id, result, error }) => {
    return `${error?.code ?? (result.isError ? "tool error" : "ok")} for ${JSON.stringify(id ?? null)}`;
  });
  return [status, ...replies.sort()].join(", ");
}

test.each(ERAS)("good and malformed %s requests are answered as the SDK's server answers them", async (era) => {
  const [stock, postern] = [await stockClient(era), await posternClient(era)];
  const [expected, actual] = [{}, {}];
  for (const [name, request] of Object.entries(casesFor(era))) {
    const theirs = summaryOf(await stock.http(request));
    const ours = DIFFERENCES[era][name] ?? theirs;
    if (name in DIFFERENCES[era]) expect.soft(theirs, `"${name}" is no longer a difference`).not.toBe(ours);
    expected[name] = `${ours} | ${ours}`;
    actual[name] = `${summaryOf(await postern.http(request))} | ${summaryOf(await postern.http(request))}`;
  }
  expect(actual).toEqual(expected);
});

test("a legacy session has one stream and ends on DELETE, as with the SDK's server", async () => {
  for (const client of [await stockClient("legacy"), await posternClient("legacy")]) {
    const stream = await client.listen();
    expect(summaryOf(await (await client.listen()).ended)).toBe("409, -32000 for null");
    expect(summaryOf(await client.http({ method: "DELETE" }))).toBe("200");
    expect(summaryOf(await stream.ended)).toBe("200");
    expect(summaryOf(await client.call("t"))).toBe("404, -32001 for null");
  }
});
