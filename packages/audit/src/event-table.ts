import type { AuditEntry, AuditStatus, Via } from "@postern/core";
import type { Migration } from "@postern/store";

export interface EventRow {
  id: number;
  /** When it was first recorded, in epoch milliseconds. */
  at: number;
  category: AuditEntry["category"];
  name: string;
  server: string | null;
  actor_id: string | null;
  actor: string | null;
  source: Via;
  arguments: string | null;
  status: AuditStatus;
  duration_ms: number | null;
  detail: string | null;
}

export interface AuditTables {
  audit_events: EventRow;
}

export const AUDIT_MIGRATIONS: Migration[] = [
  async (db) => {
    await db.schema
      .createTable("audit_events")
      .addColumn("id", "integer", (column) => column.primaryKey())
      .addColumn("at", "bigint", (column) => column.notNull())
      .addColumn("category", "text", (column) => column.notNull())
      .addColumn("name", "text", (column) => column.notNull())
      .addColumn("server", "text")
      .addColumn("actor_id", "text")
      .addColumn("actor", "text")
      .addColumn("source", "text", (column) => column.notNull())
      .addColumn("status", "text", (column) => column.notNull())
      .addColumn("duration_ms", "double precision")
      .addColumn("detail", "text")
      .addColumn("arguments", "text")
      .execute();
    await db.schema.createIndex("audit_events_at").on("audit_events").column("at").execute();
  },
];
