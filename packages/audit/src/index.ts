export { AuditLog, type AuditLogOptions } from "./audit-log.js";
export type { EventRow } from "./event-table.js";
export type { EventFilter } from "./queries.js";
