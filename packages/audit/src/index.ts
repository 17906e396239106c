import type { Logger, Tracer } from "@postern/core";
import type { TracesConfig } from "./monitoring/traces-config.js";

export { AuditLog, type AuditLogOptions } from "./audit-log.js";
export { AUDIT_SCHEMA, type EventRow } from "./event-table.js";
export { auditLimits } from "./limits.js";
export { metric } from "./monitoring/metrics.js";
export { tracesSchema } from "./monitoring/traces-config.js";
export type { EventFilter } from "./queries.js";
export { redactArguments, redactText } from "./redact.js";

/** OpenTelemetry's SDK is loaded on first use. */
export async function openTracer(config: TracesConfig, logger: Logger): Promise<Tracer & { close(): Promise<void> }> {
  return (await import("./monitoring/otlp-tracer.js")).otlpTracer(config, logger);
}
