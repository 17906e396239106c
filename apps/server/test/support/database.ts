import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { openPostgresStore, openSqliteStore } from "@postern/store";
import { databaseFor, onPostgres } from "@postern/testkit/postgres";
import { onTestFinished } from "vitest";

const placeOf = async (home) => (await databaseFor(home))?.url ?? join(home, "postern.db");
const storeAt = async (place) => (place.startsWith("postgres:") ? openPostgresStore(place) : openSqliteStore(place));

export const storeOf = async (home) => storeAt(await placeOf(home));

/** A second connection to a home's database, which sees only what has been committed. */
export async function databaseOf(home) {
  const store = await storeOf(home);
  onTestFinished(() => store.close());
  return {
    db: await store.tables({ owner: "test", migrations: [] }),
    exec: (...statements) => store.append(statements.map((sql) => ({ sql, parameters: [] }))),
    close: () => store.close(),
  };
}

/** Every row at a URL or in a file, by table, in no order. The tables of SQLite's search index are left out. */
export async function rowsAt(place) {
  const store = await storeAt(place);
  const read = async (db) => {
    const rows = {};
    for (const { name } of await db.introspection.getTables())
      if (!name.startsWith("messages_search")) rows[name] = await db.selectFrom(name).selectAll().execute();
    return rows;
  };
  return store.atOneMoment(read).finally(() => store.close());
}

export const rowsOf = async (home) => rowsAt(await placeOf(home));

/** The bytes of every file in a home, and of every row that it has in PostgreSQL, as one text to search. */
export async function storedText(home) {
  const files = readdirSync(home).map((name) => join(home, name));
  const texts = files.flatMap((file) => (statSync(file).isFile() ? readFileSync(file, "latin1") : []));
  const rows = onPostgres ? Object.values(await rowsOf(home)).flat() : [];
  return [...texts, ...rows.flatMap(Object.values)].join("\n");
}

/** The statements that make each insert or update of a table fail with `message`, and those that end that. */
export function failing(action, table, message) {
  const trigger = `create trigger fault before ${action} on ${table} for each row`;
  if (!onPostgres)
    return { begin: [`${trigger} begin select raise(fail, '${message}'); end`], end: ["drop trigger fault"] };
  const raise = `create function fault() returns trigger language plpgsql as $$ begin raise '${message}'; end $$`;
  return { begin: [raise, `${trigger} execute function fault()`], end: ["drop function fault cascade"] };
}
