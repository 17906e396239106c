import type { Migration } from "@postern/store";
import { sql } from "kysely";

export interface KeyRow {
  /** The principal's id. */
  id: string;
  name: string;
  /** SHA-256 suffices: the secret is 256 random bits, so there is nothing to guess. */
  hash: string;
  /** The secret's first characters, by which a person can recognise it. */
  hint: string;
  /** The principal's scopes, roles, tools and limits, as JSON. */
  access: string;
  created_at: number;
  expires_at: number | null;
  last_used_at: number | null;
  revoked_at: number | null;
}

export interface KeyTables {
  api_keys: KeyRow;
}

export const KEY_MIGRATIONS: Migration[] = [
  async (db) => {
    await db.schema
      .createTable("api_keys")
      .addColumn("id", "text", (column) => column.primaryKey())
      .addColumn("name", "text", (column) => column.notNull())
      .addColumn("hash", "text", (column) => column.notNull().unique())
      .addColumn("hint", "text", (column) => column.notNull())
      .addColumn("access", "text", (column) => column.notNull())
      .addColumn("created_at", "bigint", (column) => column.notNull())
      .addColumn("expires_at", "bigint")
      .addColumn("last_used_at", "bigint")
      .addColumn("revoked_at", "bigint")
      .execute();
    await db.schema
      .createIndex("api_keys_name")
      .unique()
      .on("api_keys")
      .column("name")
      .where(sql.ref("revoked_at"), "is", null)
      .execute();
  },
];
