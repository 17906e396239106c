import type { TraceContext } from "@postern/core";
import type { Signable } from "@postern/credentials";
import { type Json, type JsonObject, validTraceContext } from "@postern/mcp-wire";

/** Adds the trace context in a call's `_meta`. The two headers belong together, so a tool that sets either gets neither. */
export function withTraceHeaders(request: Signable, params: Json<JsonObject>): Signable {
  const { traceparent, tracestate }: TraceContext = Object(params.get("_meta")?.value);
  const { headers } = request;
  const context = validTraceContext(traceparent, tracestate);
  if (!context || "traceparent" in headers || "tracestate" in headers) return request;
  return { ...request, headers: { ...headers, ...context } };
}
