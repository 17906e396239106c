import { statSync } from "node:fs";
import { messageOf, PosternError } from "@postern/core";
import type { KeyTables } from "@postern/scopes";
import { openPostgresStore, openSqliteStore } from "@postern/store";
import { successorsOf } from "./backup-origin.js";
import { databaseUrlOf, withStore } from "./database.js";
import { realPath } from "./files.js";
import { type Home, homeAt } from "./layout.js";
import type { StoredState } from "./stored-state.js";

/** The names of a restored home's keys. */
export interface RestoredKeys {
  /** These work, with the secrets that they had when the backup was taken. */
  working: string[];
  /** These were revoked by the restore, because `checkedAgainst` shows that they were revoked or rotated. */
  revoked: string[];
  /** The home, or later backup, with which the keys were compared. Absent if there was none. */
  checkedAgainst?: string | undefined;
}

/** The keys of a home or a backup. */
export interface KeyRecord {
  folder: string;
  /** By key id, the hash of the secret that is in force, or null for a key that is revoked. */
  hashes: ReadonlyMap<string, string | null>;
}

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
    const hashes = new Map(rows.map(({ id, hash, revoked_at }) => [id, revoked_at === null ? hash : null]));
    return { folder: home.root, hashes };
  } catch (cause) {
    throw new PosternError(
      "unavailable",
      `The keys of ${home.root} can't be read, so nothing was restored: ${messageOf(cause)}`,
      { cause },
    );
  }
}

/** The newest record that knows any of these keys. One that can't be read is passed over: it may be what was lost. */
export async function findKeyRecord(backup: Home, { keys }: StoredState, target: Home): Promise<KeyRecord | undefined> {
  // When a home is restored in place, its database is by now the backup's own.
  for (const folder of successorsOf(backup).filter((each) => each !== realPath(target.root))) {
    const record = await readKeyRecord(homeAt(folder)).catch(() => undefined);
    if (keys.list().some(({ row }) => record?.hashes.has(row.id))) return record;
  }
  return undefined;
}

/** Revokes each key that `later` shows as revoked or rotated. */
export async function applyKeyRecord({ keys, revokeKey }: StoredState, later?: KeyRecord): Promise<RestoredKeys> {
  const result: RestoredKeys = { working: [], revoked: [], checkedAgainst: later?.folder };
  for (const { row } of keys.list()) {
    if (!keys.isLive(row.id)) continue;
    const hasEnded = later?.hashes.has(row.id) && later.hashes.get(row.id) !== row.hash;
    if (hasEnded) await revokeKey(row.name);
    result[hasEnded ? "revoked" : "working"].push(row.name);
  }
  return result;
}
