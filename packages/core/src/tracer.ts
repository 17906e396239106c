import type { AuditEntry, AuditStatus } from "./auditor.js";

/** W3C trace context. */
export interface TraceContext {
  traceparent?: unknown;
  tracestate?: unknown;
}

export interface Span {
  /** The trace context to send to the backend, in place of the caller's own. */
  outgoing: TraceContext;
  end(status: AuditStatus): void;
}

export interface Tracer {
  start(entry: AuditEntry, incoming: TraceContext): Span;
}
