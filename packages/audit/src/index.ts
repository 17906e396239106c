export { AuditLog, type AuditLogOptions } from "./audit-log.js";
export { AUDIT_SCHEMA, type EventRow } from "./event-table.js";
export { auditLimits } from "./limits.js";
export { metric } from "./metrics.js";
export type { EventFilter } from "./queries.js";
export { openTracer, tracesSchema } from "./traces-config.js";
