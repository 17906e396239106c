import { storeFixtures } from "@postern/testkit/stores";
import { createTable, openPostgresStore, openSqliteStore } from "../../dist/index.js";

export { tempFile } from "@postern/testkit/folders";
export { lacksPostgres } from "@postern/testkit/postgres";

export const { emptyDatabase, emptyStore } = storeFixtures({ openSqliteStore, openPostgresStore });

/** A schema of one table. */
export const schemaOf = (table, columns, options) => ({
  owner: table,
  migrations: [(db) => createTable(db, table, columns, options)],
});

export const NOTES = schemaOf(
  "notes",
  { key: "key", value: "integer", seen: "integer?" },
  { notifyKey: "key", notifyIgnores: ["seen"] },
);

/** A watcher that keeps the notes in `copy`. `loads` is the keys that each load was asked for, and `fault` makes loads fail. */
export async function watchedNotes(store) {
  const db = await store.tables(NOTES);
  const notes = { store, db, copy: new Map(), loads: [], fault: undefined };
  notes.watcher = store.watch(["notes"], async (keys) => {
    if (notes.fault) throw notes.fault;
    notes.loads.push(keys);
    const all = db.selectFrom("notes").selectAll();
    const rows = await (keys ? all.where("key", "in", keys) : all).execute();
    for (const key of keys ?? [...notes.copy.keys()]) notes.copy.delete(key);
    for (const { key, value } of rows) notes.copy.set(key, value);
  });
  notes.put = (key, value) =>
    db
      .insertInto("notes")
      .values({ key, value })
      .onConflict((conflict) => conflict.column("key").doUpdateSet({ value }))
      .execute();
  await notes.watcher.reload();
  return notes;
}
