import { listed, messageOf } from "@postern/core";
import { damageIn, isCorruption, readColumns } from "@postern/store";
import type { Home } from "./layout.js";
import type { StoredState } from "./stored-state.js";

type Database = Pick<StoredState, "store" | "vault">;

const MAX_NAME_LENGTH = 100;

/** Names the encrypted values that no longer decrypt, if there are any. */
export async function damagedSecrets({ store, vault }: Database): Promise<string | undefined> {
  const damaged: string[] = [];
  for await (const { table, text } of readColumns(store.reader(), /^sealed/)) {
    // A sealed value is `BASE64:context`, and the context names what was encrypted.
    const name = /:(.*)/s.exec(text)?.[1] ?? "";
    try {
      vault.unseal(text, name);
    } catch {
      damaged.push(`${name.slice(0, MAX_NAME_LENGTH) || "a row"} in ${table}`);
    }
  }
  return damaged.length > 0 ? `what is stored for ${listed(damaged)} no longer decrypts` : undefined;
}

/** The database's fault for `doctor`, if any. Reads the whole of a SQLite file, but off the main thread. */
export async function databaseFault(home: Home, database: Database): Promise<string | undefined> {
  let damage: string | undefined;
  try {
    await database.store.checkConnection?.();
    const inFile = database.store.dialect === "sqlite" ? await damageIn(home.database, "full") : undefined;
    damage = inFile ?? (await damagedSecrets(database));
  } catch (error) {
    // An outage is no reason to restore a backup.
    if (![error, Object(error).cause].some(isCorruption)) return `It could not be checked: ${messageOf(error)}`;
    damage = messageOf(error);
  }
  return damage && `It is damaged: ${damage}. Restore a backup into a new home, with: postern restore`;
}
