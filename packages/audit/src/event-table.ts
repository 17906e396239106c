import type { AuditEntry, AuditStatus, Via } from "@postern/core";
import { createTable, type Migration } from "@postern/store";
import { sql } from "kysely";

export interface EventRow {
  id: number;
  /** When it was first recorded, in epoch milliseconds. */
  at: number;
  category: AuditEntry["category"];
  name: string;
  server: string | null;
  actor_id: string | null;
  actor: string | null;
  agent: string | null;
  context: string | null;
  source: Via;
  arguments: string | null;
  status: AuditStatus;
  duration_ms: number | null;
  detail: string | null;
}

/** The columns that events are filtered and counted by. */
export const DIMENSIONS = ["category", "name", "server", "actor", "agent", "source", "status"] as const;

export type Dimension = (typeof DIMENSIONS)[number];

export const SEARCHED_COLUMNS = ["name", "actor", "detail", "arguments", "context"] as const;

/** Events are summarised in blocks of so many ids. */
export const BLOCK_SIZE = 8192;

export interface AuditTables {
  audit_events: EventRow;
  audit_blocks: { block: number; first_at: number; last_at: number };
  /** These count only while their block has a row in `audit_blocks`. */
  audit_counts: {
    dimension: Dimension;
    value: string;
    block: number;
    source: Via;
    count: number;
    /** Where in the block those events are, separated by commas; null if they are too many to be worth listing. */
    places: string | null;
  };
  /** A slice of a block's text filter. These too count only while the block has a row in `audit_blocks`. */
  audit_text: { block: number; slice: number; cells: number; bits: string };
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
      .addColumn("agent", "text")
      .addColumn("source", "text", (column) => column.notNull())
      .addColumn("status", "text", (column) => column.notNull())
      .addColumn("duration_ms", "double precision")
      .addColumn("detail", "text")
      .addColumn("context", "text")
      .addColumn("arguments", "text")
      .execute();
    await db.schema
      .createTable("audit_blocks")
      .addColumn("block", "integer", (column) => column.primaryKey())
      .addColumn("first_at", "bigint", (column) => column.notNull())
      .addColumn("last_at", "bigint", (column) => column.notNull())
      .execute();
    await db.schema
      .createTable("audit_counts")
      .addColumn("block", "integer", (column) => column.notNull())
      .addColumn("dimension", "text", (column) => column.notNull())
      .addColumn("value", "text", (column) => column.notNull())
      .addColumn("source", "text", (column) => column.notNull())
      .addColumn("count", "integer", (column) => column.notNull())
      .addColumn("places", "text")
      .execute();
    await db.schema
      .createIndex("audit_counts_value")
      .on("audit_counts")
      .columns(["dimension", "value", "block"])
      .execute();
    await db.schema.createIndex("audit_counts_block").on("audit_counts").column("block").execute();
  },
  async (db) => {
    await createTable(db, "audit_text", { block: "integer", slice: "integer", cells: "integer", bits: "text" });
    await db.schema.createIndex("audit_text_place").unique().on("audit_text").columns(["block", "slice"]).execute();
    // Every block is summarised again, now with its text.
    await sql`delete from audit_blocks`.execute(db);
  },
];
