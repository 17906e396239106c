import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { openPostgresStore, openSqliteStore } from "@postern/store";
import { onTestFinished } from "vitest";
import { databaseFor } from "./postgres.js";

/** A second connection to a home's database, which sees only what has been committed. */
export async function databaseOf(home) {
  const database = await databaseFor(home);
  const store = database ? await openPostgresStore(database.url) : openSqliteStore(join(home, "postern.db"));
  onTestFinished(() => store.close());
  return {
    db: await store.tables({ owner: "test", migrations: [] }),
    exec: (sql) => store.append([{ sql, parameters: [] }]),
  };
}

/** The bytes of every file in a home, as one text to search. */
export function storedText(home) {
  const files = readdirSync(home).map((name) => join(home, name));
  return files.flatMap((file) => (statSync(file).isFile() ? readFileSync(file, "latin1") : [])).join("\n");
}
