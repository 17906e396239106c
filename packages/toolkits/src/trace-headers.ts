import type { TraceContext } from "@postern/core";
import type { Signable } from "@postern/credentials";
import type { Json, JsonObject } from "@postern/mcp-wire";

/** W3C Trace Context rules out the version ff, and ids that are all zeros. */
const TRACE_PARENT = /^(?!ff)[\da-f]{2}-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2}$/;
const STATE_MEMBER = /^[ \t]*(?:[a-z\d][a-z\d_*/@-]{0,255}=[ -<>-~]+\t*)?$/;
/** As much as the standard asks to be passed on. More could make a backend refuse the request. */
const MAX_STATE = 512;

function isTraceState(state: unknown): state is string {
  if (typeof state !== "string" || state.length > MAX_STATE || !state.includes("=")) return false;
  return state.split(",").every((member) => STATE_MEMBER.test(member));
}

/** Adds the trace context in a call's `_meta`. The two headers belong together, so a tool that sets either gets neither. */
export function withTraceHeaders(request: Signable, params: Json<JsonObject>): Signable {
  const { traceparent, tracestate }: TraceContext = Object(params.get("_meta")?.value);
  const { headers } = request;
  if (typeof traceparent !== "string" || !TRACE_PARENT.test(traceparent)) return request;
  if ("traceparent" in headers || "tracestate" in headers) return request;
  return { ...request, headers: { ...headers, traceparent, ...(isTraceState(tracestate) && { tracestate }) } };
}
