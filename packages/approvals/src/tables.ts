import type { Via } from "@postern/core";
import type { Migration, Store } from "@postern/store";
import type { Kysely } from "kysely";

export const APPROVAL_STATUSES = ["pending", "approved", "denied", "used", "expired"] as const;

export interface ApprovalRow {
  id: string;
  /** A hash of the caller, the tool's definition and the arguments. */
  fingerprint: string;
  status: (typeof APPROVAL_STATUSES)[number];
  caller_id: string;
  caller: string;
  /** The ids of every principal that led to the call, as JSON. None of them may decide it. */
  caused_by: string;
  source: Via;
  tool: string;
  server: string | null;
  /** As JSON. */
  effects: string;
  held_because: string;
  created_at: number;
  expires_at: number;
  decided_by: string | null;
  decided_at: number | null;
  reason: string | null;
}

export interface RuleRow {
  id: string;
  caller: string;
  /** Patterns, as JSON. */
  tools: string;
  expires_at: number | null;
}

export interface Tables {
  approvals: ApprovalRow & { sealed_arguments: string };
  approval_rules: RuleRow;
  untrusted_marks: { holder: string; marked_at: number; tool: string };
  emergency_stop: { id: number; stopped_at: number; stopped_by: string; reason: string | null };
  /** Sealed, since a server may echo its own secrets in a description. */
  tool_pins: { server: string; sealed_pin: string };
}

export type Database = Kysely<Tables>;

const MIGRATIONS: Migration[] = [
  async ({ schema }) => {
    let approvals = schema.createTable("approvals").addColumn("id", "text", (column) => column.primaryKey());
    for (const name of [
      "fingerprint",
      "status",
      "caller_id",
      "caller",
      "caused_by",
      "source",
      "tool",
      "effects",
      "held_because",
    ]) {
      approvals = approvals.addColumn(name, "text", (column) => column.notNull());
    }
    await approvals
      .addColumn("server", "text")
      .addColumn("created_at", "bigint", (column) => column.notNull())
      .addColumn("expires_at", "bigint", (column) => column.notNull())
      .addColumn("decided_by", "text")
      .addColumn("decided_at", "bigint")
      .addColumn("reason", "text")
      .addColumn("sealed_arguments", "text", (column) => column.notNull())
      .execute();
    await schema.createIndex("approvals_status").on("approvals").columns(["status", "created_at"]).execute();
    await schema
      .createTable("approval_rules")
      .addColumn("id", "text", (column) => column.primaryKey())
      .addColumn("caller", "text", (column) => column.notNull())
      .addColumn("tools", "text", (column) => column.notNull())
      .addColumn("expires_at", "bigint")
      .execute();
    await schema
      .createTable("untrusted_marks")
      .addColumn("holder", "text", (column) => column.primaryKey())
      .addColumn("marked_at", "bigint", (column) => column.notNull())
      .addColumn("tool", "text", (column) => column.notNull())
      .execute();
    await schema
      .createTable("emergency_stop")
      .addColumn("id", "integer", (column) => column.primaryKey())
      .addColumn("stopped_at", "bigint", (column) => column.notNull())
      .addColumn("stopped_by", "text", (column) => column.notNull())
      .addColumn("reason", "text")
      .execute();
    await schema
      .createTable("tool_pins")
      .addColumn("server", "text", (column) => column.primaryKey())
      .addColumn("sealed_pin", "text", (column) => column.notNull())
      .execute();
  },
];

export function openTables(store: Store): Promise<Database> {
  return store.tables<Tables>("approvals", MIGRATIONS);
}

export const APPROVAL_COLUMNS = [
  "id",
  "fingerprint",
  "status",
  "caller_id",
  "caller",
  "caused_by",
  "source",
  "tool",
  "server",
  "effects",
  "held_because",
  "created_at",
  "expires_at",
  "decided_by",
  "decided_at",
  "reason",
] as const;
