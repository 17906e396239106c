import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { openSqliteStore } from "@postern/store";
import { onTestFinished } from "vitest";

/** A second connection to a home's database, which sees only what has been committed. */
export async function databaseOf(home) {
  const store = openSqliteStore(join(home, "postern.db"));
  onTestFinished(() => store.close());
  return { db: await store.tables("test", []), exec: (sql) => store.append([{ sql, parameters: [] }]) };
}

/** The bytes of every file in a home, as one text to search. */
export function storedText(home) {
  const files = readdirSync(home).map((name) => join(home, name));
  return files.flatMap((file) => (statSync(file).isFile() ? readFileSync(file, "latin1") : [])).join("\n");
}
