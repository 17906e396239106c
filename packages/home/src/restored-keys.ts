import { statSync } from "node:fs";
import { messageOf, PosternError } from "@postern/core";
import type { KeyTables } from "@postern/scopes";
import { openPostgresStore, openSqliteStore } from "@postern/store";
import { databaseUrlOf, withStore } from "./database.js";
import type { Home } from "./layout.js";
import type { StoredState } from "./stored-state.js";

/** The names of a restored home's keys. */
export interface RestoredKeys {
  /** These work, with the secrets that they had when the backup was taken. */
  working: string[];
  /** These were revoked by the restore, because `keysFrom` shows that they were revoked or rotated. */
  revoked: string[];
}

/** By key id, the hash of the secret that is in force, or null for a key that is revoked. */
export type KeyRecord = ReadonlyMap<string, string | null>;

/** Reads the keys of a home or a backup. Only their table is read, so the rest of the database may be damaged. */
export async function readKeyRecord(home: Home): Promise<KeyRecord> {
  try {
    const hasFile = statSync(home.database, { throwIfNoEntry: false })?.size;
    const url = hasFile ? undefined : databaseUrlOf(home);
    if (!hasFile && !url) throw new Error("its postern.db is empty");
    const rows = await withStore(url ? openPostgresStore(url) : openSqliteStore(home.database), (store) =>
      store.atOneMoment((db) =>
        db
          .withTables<Pick<KeyTables, "api_keys">>()
          .selectFrom("api_keys")
          .select(["id", "hash", "revoked_at"])
          .execute(),
      ),
    );
    return new Map(rows.map(({ id, hash, revoked_at }) => [id, revoked_at === null ? hash : null]));
  } catch (cause) {
    throw new PosternError(
      "unavailable",
      `The keys of ${home.root} can't be read, so nothing was restored: ${messageOf(cause)}`,
      { cause },
    );
  }
}

/** Revokes each key that `later` shows as revoked or rotated. */
export async function applyKeyRecord({ keys, revokeKey }: StoredState, later: KeyRecord): Promise<RestoredKeys> {
  const result: RestoredKeys = { working: [], revoked: [] };
  for (const { row } of keys.list()) {
    if (!keys.isLive(row.id)) continue;
    const hasEnded = later.has(row.id) && later.get(row.id) !== row.hash;
    if (hasEnded) await revokeKey(row.name);
    result[hasEnded ? "revoked" : "working"].push(row.name);
  }
  return result;
}
