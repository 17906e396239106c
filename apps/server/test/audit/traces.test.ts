import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { tempFolder } from "@postern/testkit/folders";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { rawClientOf, requestOf } from "@postern/testkit/raw-client";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";

const [TRACE, PARENT] = ["ab".repeat(16), "cd".repeat(8)];
const SAMPLED = `00-${TRACE}-${PARENT}-01`;

const attributesOf = (span) => Object.fromEntries(span.attributes.map(({ key, value }) => [key, value.stringValue]));

async function traced(settings, status = 200) {
  const collector = await serveHttp((_, response) => sendJson(response, {}, status));
  const methods = { "tools/call": ({ name }) => ({ ...said(name), isError: name === "fails" }) };
  const up = await rawUpstream({ tools: [tool("t"), tool("fails")], methods });
  const traces = settings && { endpoint: `${collector.url}/v1/traces`, ...settings };
  const gateway = await startGateway({ config: { traces, tools: { up: up.settings } } });
  const client = await rawClientOf(gateway, "modern", { name: "bot" });
  return {
    gateway,
    collector,
    /** Gives the `_meta` that the upstream was sent. */
    async call(name, _meta, more) {
      const params = { name: `mcp__up__${name}`, arguments: { word: "private" }, _meta };
      const { headers, body } = requestOf("modern", 1, "tools/call", params);
      expect((await client.http({ headers: { ...headers, ...more }, body })).result.content).toEqual(
        said(name).content,
      );
      return up.calls().at(-1).params._meta;
    },
    /** Closing sends what is waiting. */
    async spans() {
      await gateway.close();
      return collector.requests.flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
    },
  };
}

test("a call's span reaches the collector, as the child of its caller's and the parent of its upstream's", async () => {
  const { call, spans, collector } = await traced({ headers: { "x-team": "blue" } });
  const sent = [
    await call("t", { traceparent: SAMPLED, tracestate: "a=b" }),
    await call("t", {}, { traceparent: SAMPLED }),
    await call("fails", { traceparent: 7, tracestate: {} }),
  ];
  const exported = await spans();
  const child = { name: "tools/call mcp__up__t", traceId: TRACE, parentSpanId: PARENT, status: { code: 0 } };
  expect(exported).toMatchObject([child, child, { name: "tools/call mcp__up__fails", status: { code: 2 } }]);
  expect(sent.map((meta) => meta.traceparent)).toEqual(exported.map((span) => `00-${span.traceId}-${span.spanId}-01`));
  expect(sent.map((meta) => meta.tracestate)).toEqual(["a=b", undefined, undefined]);
  expect(attributesOf(exported[0])).toEqual({
    "mcp.method.name": "tools/call",
    "mcp.protocol.version": "2026-07-28",
    "jsonrpc.request.id": "1",
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "mcp__up__t",
    "postern.server": "up",
    "postern.actor": "bot",
    "postern.source": "mcp",
    "postern.status": "ok",
  });
  expect(collector.requests[0]).toMatchObject({ url: "/v1/traces", headers: { "x-team": "blue" } });
  expect(JSON.stringify(collector.requests)).not.toContain("private");
});

test.each(["legacy", "modern"])("a %s client's spans follow OpenTelemetry's conventions for MCP", async (era) => {
  const collector = await serveHttp((_, response) => sendJson(response, {}));
  const note = { name: "note", uri: "note://private" };
  const up = await rawUpstream({
    tools: ["fails", "crashes", "refuses"].map((name) => tool(name)),
    capabilities: { tools: {}, prompts: {}, resources: {} },
    methods: {
      "tools/call"({ name }, { id, send }) {
        if (name === "fails") return { ...said("private"), isError: true };
        send({ id, error: { code: name === "crashes" ? -32603 : -32602, message: "private" } });
      },
      "prompts/list": () => ({ prompts: [{ name: "greet" }] }),
      "resources/list": () => ({ resources: [note] }),
      "prompts/get": () => ({ messages: [] }),
      "resources/read": () => ({ contents: [] }),
    },
  });
  const config = { traces: { endpoint: collector.url }, tools: { up: { ...up.settings, prefix: "" } } };
  const gateway = await startGateway({ config });
  const client = await rawClientOf(gateway, era);
  for (const name of ["fails", "crashes", "refuses"]) await client.call(name);
  await client.request("prompts/get", { name: "greet" });
  await client.request("resources/read", { uri: note.uri });
  await gateway.run("panic", {});
  await client.call("fails");
  await gateway.close();

  const spans = collector.requests.flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
  const columns = [
    "mcp.method.name",
    "gen_ai.tool.name",
    "gen_ai.prompt.name",
    "error.type",
    "rpc.response.status_code",
  ];
  const [UNSET, ERROR, SERVER] = [0, 2, 2];
  expect(
    spans.map((span) => [span.name, span.status.code, ...columns.map((key) => attributesOf(span)[key] ?? "")]),
  ).toEqual([
    ["tools/call fails", ERROR, "tools/call", "fails", "", "tool_error", ""],
    ["tools/call crashes", ERROR, "tools/call", "crashes", "", "-32603", "-32603"],
    ["tools/call refuses", UNSET, "tools/call", "refuses", "", "", "-32602"],
    ["prompts/get greet", UNSET, "prompts/get", "", "greet", "", ""],
    ["resources/read", UNSET, "resources/read", "", "", "", ""],
    ["tools/call fails", ERROR, "tools/call", "fails", "", "tool_error", ""],
  ]);
  for (const span of spans) {
    expect(span.kind).toBe(SERVER);
    expect(attributesOf(span)).toMatchObject({
      "mcp.protocol.version": era === "modern" ? "2026-07-28" : "2025-11-25",
      "jsonrpc.request.id": expect.any(String),
    });
  }
  expect(JSON.stringify(spans)).not.toContain("private");
});

test("sample_ratio decides only where the caller has not", async () => {
  const { call, spans } = await traced({ sample_ratio: 0 });
  expect((await call("t")).traceparent).toMatch(/-00$/);
  await call("t", { traceparent: SAMPLED });
  expect(await spans()).toMatchObject([{ traceId: TRACE }]);
});

test("a collector that refuses spans fails no call and no shutdown, and is logged", async () => {
  const { call, gateway } = await traced({}, 401);
  await call("t");
  await gateway.close();
  expect(gateway.logs).toContainEqual({ message: "Traces can't be exported", reason: "Unauthorized" });
});

test("without [traces], the caller's context is passed on as it is", async () => {
  const { call } = await traced(undefined);
  expect((await call("t", { traceparent: SAMPLED })).traceparent).toBe(SAMPLED);
});

// Its API, which does nothing by itself, comes with the MCP SDK.
test("OpenTelemetry's SDK is loaded only when traces are on", async () => {
  const { url } = await serveHttp((_, response) => sendJson(response, {}));
  const script = `import { createRequire } from "node:module";
    import { createGateway } from "${new URL("../../dist/index.js", import.meta.url)}";
    for (const config of [{}, { traces: { endpoint: "${url}" } }]) {
      const gateway = await createGateway({ home: process.argv[1], config });
      await gateway.run("tools.call", { name: "app_version" });
      await gateway.close();
      console.log(Object.keys(createRequire(import.meta.url).cache).some((file) => /@opentelemetry[/](?!api[/])/.test(file)));
    }`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script, tempFolder()]);
  expect(stdout).toBe("false\ntrue\n");
});
