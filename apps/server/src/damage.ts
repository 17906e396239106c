import { listed } from "@postern/core";
import type { Vault } from "@postern/credentials";
import { damageIn, readColumns, type Store } from "@postern/store";
import type { Home } from "./home.js";

const MAX_NAME_LENGTH = 100;

/** Names the encrypted values that no longer decrypt, if there are any. */
export async function damagedSecrets({ store, vault }: { store: Store; vault: Vault }): Promise<string | undefined> {
  const damaged: string[] = [];
  for await (const { table, text } of readColumns(store.reader(), /^sealed/)) {
    // A sealed value ends with the name of what it is.
    const name = /:(.*)/s.exec(text)?.[1] ?? "";
    try {
      vault.unseal(text, name);
    } catch {
      damaged.push(`${name.slice(0, MAX_NAME_LENGTH) || "a row"} in ${table}`);
    }
  }
  return damaged.length > 0 ? `what is stored for ${listed(damaged)} no longer decrypts` : undefined;
}

/** What is wrong with a gateway's database. It reads all of a SQLite file, but holds up no call. */
export async function damageOf(services: { home: Home; store: Store; vault: Vault }): Promise<string | undefined> {
  const inFile = services.store.dialect === "sqlite" ? await damageIn(services.home.database, "full") : undefined;
  return inFile ?? damagedSecrets(services);
}
