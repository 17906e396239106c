import type { AuditEntry, AuditStatus } from "./auditor.js";

/** W3C trace context. */
export interface TraceContext {
  traceparent?: unknown;
  tracestate?: unknown;
}

/** What a span says of a request, beyond its audit entry. */
export interface TracedRequest {
  method: string;
  /** The JSON text of its id, if an MCP client sent it. */
  id: string | undefined;
  protocolVersion: string | undefined;
  context: TraceContext;
}

export interface Span {
  /** The trace context to send to the backend, in place of the caller's own. */
  outgoing: TraceContext;
  /** `failure` is the JSON-RPC error code of the reply, or "tool_error" for a result with `isError`. */
  end(status: AuditStatus, failure?: number | "tool_error"): void;
}

export interface Tracer {
  start(entry: AuditEntry, request: TracedRequest): Span;
}
