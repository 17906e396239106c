import { createTable, type Schema } from "@postern/store";
import { sql } from "kysely";

export interface KeyRow {
  /** The principal's id. */
  id: string;
  name: string;
  /** SHA-256 suffices: the secret is 256 random bits, so there is nothing to guess. */
  hash: string;
  /** The secret's first characters, by which a person can recognise it. */
  hint: string;
  /** The key's own `Access`, as JSON, with `declared` if it is a copy of what the configuration says or said. */
  access: string;
  /** Earlier secrets that a rotation has kept for an overlap, as a JSON list of `OldSecret`. */
  old_secrets: string | null;
  created_at: number;
  expires_at: number | null;
  last_used_at: number | null;
  revoked_at: number | null;
}

export interface OldSecret {
  hash: string;
  until: number;
}

export interface KeyTables {
  api_keys: KeyRow;
}

export const KEY_SCHEMA: Schema = {
  owner: "scopes",
  migrations: [
    async (db) => {
      await createTable(
        db,
        "api_keys",
        {
          id: "key",
          name: "text",
          hash: "text",
          hint: "text",
          access: "text",
          created_at: "bigint",
          expires_at: "bigint?",
          last_used_at: "bigint?",
          revoked_at: "bigint?",
        },
        { unique: ["hash"], notifyKey: "id", notifyIgnores: ["last_used_at"] },
      );
      await db.schema
        .createIndex("api_keys_name")
        .unique()
        .on("api_keys")
        .column("name")
        .where(sql.ref("revoked_at"), "is", null)
        .execute();
    },
    (db) => db.schema.alterTable("api_keys").addColumn("old_secrets", "text").execute(),
  ],
};
