import { callTool, ERAS, textOf } from "@postern/testkit/clients";
import { attentive } from "@postern/testkit/questions";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { stockUpstream } from "@postern/testkit/stock-upstream";
import { expect, test } from "vitest";
import { messagesIn, relayTo } from "../support/relay.js";

const CALL = { name: "mcp__up__t" };
const failWith =
  (error) =>
  (_, { id, send }) =>
    void send({ id, error });
const offering = (era, methods, definition) =>
  rawUpstream({ era, tools: [tool("t", definition)], capabilities: { tools: {}, resources: {} }, methods });

test("structured content that is not an object is wrapped, with its schema, for 2025 clients alone", async () => {
  const outputSchema = { type: "array", items: { $ref: "#/$defs/count" }, $defs: { count: { type: "integer" } } };
  const gateway = await relayTo(
    await offering("modern", { "tools/call": () => ({ ...said("[1]"), structuredContent: [1] }) }, { outputSchema }),
  );
  const wrapped = {
    type: "object",
    properties: { result: { ...outputSchema, items: { $ref: "#/properties/result/$defs/count" } } },
    required: ["result"],
  };
  for (const [era, schema, content] of [
    ["legacy", wrapped, { result: [1] }],
    ["modern", outputSchema, [1]],
  ]) {
    const client = await gateway.connect(era);
    expect((await client.listTools()).tools.at(-1).outputSchema).toEqual(schema);
    expect((await callTool(client, CALL.name)).structuredContent).toEqual(content);
  }
});

test("a missing resource is -32002 to a 2025 client and -32602 to a 2026 one", async () => {
  const error = { code: -32002, message: "Gone", data: { uri: "note://gone" } };
  const gateway = await relayTo(await offering("legacy", { "resources/read": failWith(error) }));
  const client = await gateway.connect("legacy");
  for (const uri of ["mcp.up+note://gone", "mcp.nobody+note://gone"]) {
    await expect(client.readResource({ uri })).rejects.toMatchObject({ code: -32002, data: { uri } });
    expect((await gateway.request("resources/read", { uri })).error).toMatchObject({ code: -32602, data: { uri } });
  }
});

test("-32042 is a URL question to a 2026 client, asked no more once declined, and itself to a 2025 one", async () => {
  const visit = { mode: "url", url: "https://example.com/consent", message: "Sign in" };
  const error = { code: -32042, message: "Sign in first", data: { elicitations: [{ ...visit, elicitationId: "e1" }] } };
  let signedIn = false;
  const upstream = await offering("legacy", {
    "tools/call": (...call) => (signedIn ? said("in") : failWith(error)(...call)),
  });
  const gateway = await relayTo(upstream);

  await expect(callTool(await gateway.connect("legacy", attentive()), CALL.name)).rejects.toMatchObject({
    code: -32042,
    data: error.data,
  });
  const { inputRequests } = (await gateway.request("tools/call", CALL)).result;
  expect(Object.values(inputRequests)).toEqual([{ method: "elicitation/create", params: visit }]);
  const answer = (action) =>
    gateway.request("tools/call", { ...CALL, inputResponses: { [Object.keys(inputRequests)[0]]: { action } } });
  expect((await answer("decline")).error).toMatchObject({ code: -32603, message: "Sign in first" });
  signedIn = true;
  expect((await answer("accept")).result).toMatchObject(said("in"));
  expect(upstream.calls().at(-1).params).toEqual({ name: "t" });
});

test.each([
  ["legacy", {}, 0],
  ["modern", { ttlMs: 5000, cacheScope: "public" }, 5000],
])(
  "cache hints from a %s upstream are private to 2026 clients, and absent for 2025 ones",
  async (era, hints, ttlMs) => {
    const gateway = await relayTo(await offering(era, { "resources/read": () => ({ contents: [], ...hints }) }));
    const params = { uri: "mcp.up+note://a" };

    expect((await gateway.request("resources/read", params)).result).toMatchObject({
      resultType: "complete",
      cacheScope: "private",
      ttlMs,
    });
    for (const method of [
      "server/discover",
      "tools/list",
      "prompts/list",
      "resources/list",
      "resources/templates/list",
    ]) {
      expect((await gateway.request(method)).result).toMatchObject({
        resultType: "complete",
        cacheScope: "private",
        ttlMs: 0,
      });
    }
    const [reply] = await messagesIn(await (await gateway.session()).post({ id: 1, method: "resources/read", params }));
    expect(reply.result).toEqual({ contents: [] });
  },
);

test("an x-mcp-header argument is checked against a 2026 client's header, and sent in one for clients of either era", async () => {
  const upstream = await stockUpstream("2026", "http");
  const gateway = await relayTo(upstream);
  for (const era of ERAS) {
    const client = await gateway.connect(era);
    await client.listTools();
    for (const [region, header] of [
      ["north", "north"],
      ["北", "=?base64?5YyX?="],
    ]) {
      expect(textOf(await callTool(client, "mcp__up__region", { region }))).toBe(region);
      expect(upstream.requests.at(-1)).toMatchObject({ "mcp-name": "region", "mcp-param-region": header });
    }
  }
  for (const headers of [{}, { "mcp-param-region": "south" }]) {
    const params = { name: "mcp__up__region", arguments: { region: "north" } };
    expect(await gateway.request("tools/call", params, { headers })).toMatchObject({
      status: 400,
      error: { code: -32020 },
    });
  }
});

test.each(ERAS)("trace context reaches a %s upstream from _meta, or else from the headers", async (era) => {
  const upstream = await offering(era);
  const gateway = await relayTo(upstream);
  const session = await gateway.session();
  const trace = (digit) => ({ traceparent: `00-${digit.repeat(32)}-${digit.repeat(16)}-01`, tracestate: `v=${digit}` });
  const [headers, meta] = [trace("a"), { ...trace("b"), baggage: "k=v" }];

  for (const _meta of [meta, undefined]) {
    await gateway.request("tools/call", CALL, { meta: _meta, headers });
    await (await session.post({ id: 1, method: "tools/call", params: { ...CALL, _meta } }, headers)).text();
  }
  const sent = upstream.calls().map(({ params }) => params._meta);
  expect(sent).toMatchObject([meta, meta, headers, headers]);
  expect(sent.map((_meta) => "io.modelcontextprotocol/protocolVersion" in _meta)).toEqual(
    Array(4).fill(era === "modern"),
  );
});

test.each([
  ["2025", "stdio"],
  ["2026", "stdio"],
  ["both", "http"],
])("each caller gets the logs of its own level from a %s upstream over %s", async (eras, transport) => {
  const gateway = await relayTo(await stockUpstream(eras, transport));
  const call = { name: "mcp__up__log" };
  const levelsIn = (messages) => messages.flatMap(({ params }) => params?.level ?? []);
  const cases = [
    ["error", ["error"]],
    ["debug", ["debug", "info", "error"]],
    ["info", ["info", "error"]],
  ];

  // Over stdio, a line that could be either of two clients' goes to neither, so each client has a key.
  const session = await gateway.session(undefined, await gateway.key());
  const logsOfSession = async (id) =>
    levelsIn(await messagesIn(await session.post({ id, method: "tools/call", params: call })));
  expect(await logsOfSession("unset")).toContain("info");
  for (const [level, expected] of cases) {
    const meta = { "io.modelcontextprotocol/logLevel": level };
    expect(levelsIn((await gateway.request("tools/call", call, { meta })).notifications)).toEqual(expected);
    await (await session.post({ id: 1, method: "logging/setLevel", params: { level } })).text();
    expect(await logsOfSession(level)).toEqual(expected);
  }
  expect((await gateway.request("tools/call", call)).notifications).toEqual([]);
});
