import { once } from "node:events";
import { request } from "node:http";
import { ERAS, textOf } from "@postern/testkit/clients";
import { exactJson, rawClientOf, requestOf } from "@postern/testkit/raw-client";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";

async function serving({ era = "legacy", definition = tool("t"), limits = {} }, onCall) {
  const upstream = await rawUpstream({ era, tools: [definition], methods: { "tools/call": onCall } });
  const gateway = await startGateway({ config: { limits, tools: { up: upstream.settings } } });
  return { upstream, gateway };
}

test.each(ERAS)("every digit passes to and from a %s upstream", async (era) => {
  const numbers = '"structuredContent":{"id":9007199254740993,"ratio":0.10000000000000000001,"far":1e400}';
  const definition = tool("t", { inputSchema: { type: "object", properties: { ids: { uniqueItems: true } } } });
  const { upstream, gateway } = await serving(
    { era, definition },
    () => `{"content":[],"resultType":"complete",${numbers}}`,
  );
  const params = { name: "mcp__up__t", arguments: { ids: [9007199254740993n, 9007199254740992n] } };

  for (const clientEra of ERAS) {
    expect((await (await rawClientOf(gateway, clientEra)).request("tools/call", params)).text).toContain(numbers);
  }
  expect((await gateway.rest(await gateway.key(), "POST", "/mcp/tools/call", exactJson(params))).text).toContain(
    numbers,
  );
  const sent = Array(3).fill(expect.stringContaining(exactJson(params.arguments)));
  expect(upstream.calls().map(({ line }) => line)).toEqual(sent);
  expect((await gateway.events({ category: "tool_call" })).map((event) => event.arguments)).toEqual(sent);
});

test.each(ERAS)("unknown fields, _meta, icons and error data pass to and from a %s upstream", async (era) => {
  const extras = { _meta: { "example.com/tag": [1, null] }, "x-future": { nested: true } };
  const definition = tool("t", { title: "T", icons: [{ src: "data:image/png;base64,AA==", x: 1 }], ...extras });
  const result = { content: [{ type: "text", text: "hi", ...extras }], structuredContent: { a: [] }, ...extras };
  const error = { code: 4711, message: "Out of paper", data: { tray: 2, ...extras } };
  const { upstream, gateway } = await serving({ era, definition }, (params, { id, send }) =>
    params.arguments.fail ? void send({ id, error }) : result,
  );

  for (const clientEra of ERAS) {
    const client = await rawClientOf(gateway, clientEra, { tools: ["mcp__*"] });
    expect(await client.tools()).toEqual([{ ...definition, name: "mcp__up__t" }]);
    const answer = await client.request("tools/call", { name: "mcp__up__t", arguments: {}, ...extras });
    if (clientEra === "legacy") expect(answer.result).toEqual(result);
    else expect(answer.result).toMatchObject({ ...result, resultType: "complete" });
    expect(upstream.calls().at(-1).params).toMatchObject(extras);
    expect((await client.call("mcp__up__t", { fail: true })).error).toEqual(error);
  }
});

test("structured content that is not an object is wrapped for a legacy client, and so is its schema", async () => {
  const outputSchema = { type: "array", items: { $ref: "#/$defs/n" }, $defs: { n: { type: "number" } } };
  const { gateway } = await serving({ era: "modern", definition: tool("t", { outputSchema }) }, () => ({
    content: [],
    structuredContent: [1],
  }));
  const seenBy = async (era) => {
    const client = await rawClientOf(gateway, era, { tools: ["mcp__*"] });
    return [(await client.tools())[0].outputSchema, (await client.call("mcp__up__t")).result.structuredContent];
  };
  const result = { ...outputSchema, items: { $ref: "#/properties/result/$defs/n" } };
  expect(await seenBy("modern")).toEqual([outputSchema, [1]]);
  expect(await seenBy("legacy")).toEqual([
    { type: "object", properties: { result }, required: ["result"] },
    { result: [1] },
  ]);
});

const repeating = ({ arguments: { text, times = 1 } }) => said(text.repeat(times));

test("a 200 KB argument and a 10 MiB result pass whole", async () => {
  const { gateway } = await serving({}, repeating);
  const text = "é漢😀à\n".repeat(17_500);
  for (const era of ERAS) {
    const { result } = await (await rawClientOf(gateway, era)).call("mcp__up__t", { text, times: 50 });
    expect(textOf(result) === text.repeat(50)).toBe(true);
  }
});

test.each(ERAS)("a message past a limit fails alone for a %s client, and names the limit", async (era) => {
  const { upstream, gateway } = await serving({ limits: { message_size: "64KiB", message_depth: 16 } }, repeating);
  const client = await rawClientOf(gateway, era);
  const call = (args) => client.call("mcp__up__t", args);
  await call({ text: "connect" });
  const connections = upstream.sockets.length;

  const [result, request, nested, small] = await Promise.all([
    call({ text: "x", times: 70_000 }),
    call({ text: "x".repeat(70_000) }),
    call({ text: "x", nested: JSON.parse("[".repeat(16) + "]".repeat(16)) }),
    call({ text: "small" }),
  ]);
  expect([result.result.isError, textOf(result.result)]).toEqual([
    true,
    expect.stringContaining("limits.message_size"),
  ]);
  expect([request.status, request.error.message]).toEqual([413, expect.stringContaining("limits.message_size")]);
  expect([nested.status, nested.error.message]).toEqual([413, expect.stringContaining("limits.message_depth")]);
  expect(textOf(small.result)).toBe("small");
  expect(textOf((await call({ text: "after" })).result)).toBe("after");
  expect(upstream.sockets).toHaveLength(connections);
});

test("a body that declares no length is refused once it passes the limit", async () => {
  const gateway = await startGateway({ config: { limits: { message_size: "1KiB" } } });
  const headers = { authorization: `Bearer ${await gateway.key()}`, "content-type": "application/json" };
  for (const path of ["/mcp", "/mcp/tools/call"]) {
    const body = new Blob([" ".repeat(600), " ".repeat(600), "{}"]).stream();
    expect((await fetch(gateway.url + path, { method: "POST", headers, body, duplex: "half" })).status).toBe(413);
  }
});

test.each(["/mcp", "/mcp/tools/call"])(
  "a key can't fill memory with bodies that it leaves unfinished at %s",
  async (path) => {
    const gateway = await startGateway({ config: { limits: { large_calls_memory: "1MiB" } } });
    const { headers, body } = requestOf("modern", 1, "tools/call", { name: "app_version" });
    const authorization = `Bearer ${await gateway.key()}`;
    const begin = () => {
      const options = { method: "POST", headers: { ...headers, authorization, "content-type": "application/json" } };
      const sending = request(gateway.url + path, { ...options, agent: false }).on("error", () => {});
      sending.write(" ".repeat(400_000));
      const status = once(sending, "response").then(([response]) => response.resume().statusCode);
      return {
        status,
        end: () => sending.end(JSON.stringify(path === "/mcp" ? body : { name: "app_version" })) && status,
      };
    };
    const uploads = [begin(), begin()];
    expect(await Promise.race(uploads.map(({ status }) => status))).toBe(429);
    expect((await Promise.all(uploads.map(({ end }) => end()))).sort()).toEqual([200, 429]);
    expect(await begin().end()).toBe(200);
  },
);

test("a description with backticks, HTML and Chinese is kept as it is", async () => {
  const description = "Runs `ls` <script>alert(1)</script> & 搜索文件\n\u2028'\"\\";
  const { gateway } = await serving({ definition: tool("t", { description }) });
  for (const era of ERAS) expect((await (await rawClientOf(gateway, era)).tools())[1].description).toBe(description);
  const { json, headers } = await gateway.rest(await gateway.key({ scopes: ["tools:read"] }), "GET", "/api/mcp/tools");
  expect(json[0].description).toBe(description);
  expect(Object.fromEntries(headers)).toMatchObject({
    "content-type": "application/json",
    "x-content-type-options": "nosniff",
  });
});

test("a key given twice, or in another letter case, never reaches an upstream", async () => {
  const { upstream, gateway } = await serving({}, () => said("ran"));
  const client = await rawClientOf(gateway, "legacy");
  const call = (members) =>
    client.http({ body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"mcp__up__t",${members}}}` });
  expect((await call('"arguments":{"path":"a","p\\u0061th":"b"}')).error.message).toContain('"path" appears twice');
  expect((await call('"Name":"other"')).error.message).toContain("lower case");
  expect((await call('"argumentſ":{}')).error.message).toContain("lower case");
  expect(upstream.calls()).toEqual([]);
});

test.each(ERAS)("overlapping %s requests with one id and progress token each get their own messages", async (era) => {
  const { upstream, gateway } = await serving({}, () => undefined);
  const clients = [await rawClientOf(gateway, era), await rawClientOf(gateway, era)];
  const tags = ["a", "b", "c", "d", "e", "f"];
  const answers = tags.map((tag, index) =>
    clients[index % 2].http(
      requestOf(era, 1, "tools/call", { name: "mcp__up__t", arguments: { tag }, _meta: { progressToken: "same" } }),
    ),
  );
  await expect.poll(() => upstream.calls()).toHaveLength(tags.length);
  for (const { params, send } of upstream.calls()) {
    const { progressToken } = params._meta;
    send({ method: "notifications/progress", params: { progressToken, progress: 1, message: params.arguments.tag } });
  }
  for (const { id, params, send } of upstream.calls().reverse()) send({ id, result: said(params.arguments.tag) });

  expect((await Promise.all(answers)).map(({ messages }) => messages)).toMatchObject(
    tags.map((tag) => [{ params: { progressToken: "same", message: tag } }, { id: 1, result: said(tag) }]),
  );
});
