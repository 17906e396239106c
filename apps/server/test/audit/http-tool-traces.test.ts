import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { rawClientOf, requestOf } from "@postern/testkit/raw-client";
import { expect, test } from "vitest";
import { startToolkit } from "../support/toolkit.js";

const [TRACE, PARENT] = ["ab".repeat(16), "cd".repeat(8)];
const traceparent = `00-${TRACE}-${PARENT}-01`;
const tracestate = "a=b, team@vendor=c:d";

async function startTool(fields = {}, config = {}) {
  const kit = await startToolkit({ config });
  await kit.register("t", fields);
  const client = await rawClientOf(kit, "modern");
  /** Gives the trace headers that the backend was sent. */
  async function traceOf(_meta, args = {}, moreHeaders = {}) {
    const { headers, body } = requestOf("modern", 1, "tools/call", { name: "t", arguments: args, _meta });
    const { result } = await client.http({ headers: { ...headers, ...moreHeaders }, body });
    expect(result.structuredContent).toEqual({ ok: true });
    const sent = kit.api.requests.pop().headers;
    return { traceparent: sent.traceparent, tracestate: sent.tracestate };
  }
  return { kit, traceOf };
}

test("an HTTP tool's request carries its caller's trace context, and no earlier call's", async () => {
  const { traceOf } = await startTool();
  expect(await traceOf({ traceparent, tracestate })).toEqual({ traceparent, tracestate });
  expect(await traceOf({}, {}, { traceparent })).toEqual({ traceparent });
  expect(await traceOf({})).toEqual({});
});

test("what is malformed is left out, and the call goes ahead", async () => {
  const { traceOf } = await startTool();
  for (const bad of [
    undefined,
    [traceparent],
    traceparent.toUpperCase(),
    `${traceparent}\r\nx-more: 1`,
    `ff-${TRACE}-${PARENT}-01`,
    `00-${"0".repeat(32)}-${PARENT}-01`,
    `00-${TRACE}-${"0".repeat(16)}-01`,
  ]) {
    expect.soft(await traceOf({ traceparent: bad, tracestate })).toEqual({});
  }
  for (const bad of [7, "", "a", "a=b,c", "a=é", "a=b\r\nx-more: 1", `a=${"b".repeat(511)}`]) {
    expect.soft(await traceOf({ traceparent, tracestate: bad })).toEqual({ traceparent });
  }
});

test("a tool's own trace header is neither replaced nor paired with the caller's", async () => {
  const { traceOf } = await startTool({ http: { headers: { parent: "TraceParent", state: "TraceState" } } });
  expect(await traceOf({ traceparent, tracestate }, { parent: "own" })).toEqual({ traceparent: "own" });
  expect(await traceOf({ traceparent, tracestate }, { state: "own=1" })).toEqual({ tracestate: "own=1" });
});

test("with [traces], the backend's parent is the call's own span", async () => {
  const collector = await serveHttp((_, response) => sendJson(response, {}));
  const { kit, traceOf } = await startTool({}, { traces: { endpoint: collector.url } });
  const sent = await traceOf({ traceparent, tracestate: "a=b" });
  await kit.close();
  const [span] = JSON.parse(collector.requests[0].body).resourceSpans[0].scopeSpans[0].spans;
  expect(span.parentSpanId).toBe(PARENT);
  expect(sent).toEqual({ traceparent: `00-${TRACE}-${span.spanId}-01`, tracestate: "a=b" });
});
