import { PosternError } from "@postern/core";
import { type Kysely, sql } from "kysely";
import { columnsByTable, dialectOf } from "./dialect.js";
import { versionsOf } from "./migrate.js";
import { RECORDS_SCHEMA } from "./postgres/records.js";
import type { Row, Schema, Store } from "./store.js";

type AnyDatabase = Kysely<Record<string, Row>>;

const ROWS_AT_ONCE = 200;
const NO_TABLES: Schema = { owner: "", migrations: [] };

async function* pagesOf(db: AnyDatabase, table: string): AsyncGenerator<Row[]> {
  const all = db.selectFrom(table).selectAll();
  if (dialectOf(db) === "sqlite") {
    const page: Row[] = [];
    for await (const row of all.stream()) if (page.push(row) === ROWS_AT_ONCE) yield page.splice(0);
    if (page.length > 0) yield page;
    return;
  }
  await sql`declare copied no scroll cursor for ${all}`.execute(db);
  const next = async (): Promise<Row[]> => (await sql<Row>`fetch ${sql.lit(ROWS_AT_ONCE)} copied`.execute(db)).rows;
  for (let page = await next(); page.length > 0; page = await next()) yield page;
  await sql`close copied`.execute(db);
}

/** Advances the table's id sequence past the rows that were copied with explicit ids. SQLite does that by itself. */
async function advanceSequence(db: AnyDatabase, table: string): Promise<void> {
  const { rows } = await sql<{ sequence: string | null }>`
    select pg_get_serial_sequence(${table}, 'id') as sequence`.execute(db);
  if (rows[0]?.sequence) await sql`select setval(${rows[0].sequence}, max(id)) from ${sql.table(table)}`.execute(db);
}

/**
 * Copies every row, atomically, into an empty database of the other dialect, and returns each table's row count.
 * `source` comes from `atOneMoment`. The copy keeps the source's schema versions, and is migrated when it is opened.
 */
export async function copyRows(
  source: Kysely<unknown>,
  target: Store,
  schemas: readonly Schema[],
): Promise<Record<string, number>> {
  const from = await columnsByTable(source);
  if (!from.has("schema_versions")) throw new PosternError("not_found", "No gateway has used that database yet.");
  const versions = await versionsOf(source, [...schemas, RECORDS_SCHEMA], true);
  const db: AnyDatabase = await target.tables(NO_TABLES);
  const inBoth = async (): Promise<[string, string[]][]> =>
    [...(await columnsByTable(db))].filter(([table]) => from.has(table) && table !== "schema_versions");
  for (const [table] of await inBoth()) {
    if (await db.selectFrom(table).selectAll().limit(1).executeTakeFirst())
      throw new PosternError("conflict", `The database to copy into is not empty: ${table} has rows.`);
  }
  await target.migrate(
    schemas.map(({ owner, migrations }) => ({ owner, migrations: migrations.slice(0, versions.get(owner) ?? 0) })),
  );

  const tables = await inBoth();
  const counts: Record<string, number> = {};
  await db.transaction().execute(async (to) => {
    for (const [table, columns] of tables) {
      const convert = schemas.find((schema) => schema.convert?.[table])?.convert?.[table];
      let count = 0;
      for await (const page of pagesOf(source as AnyDatabase, table)) {
        const rows = convert ? page.map((row) => convert(row, target.dialect)) : page;
        await to.insertInto(table).values(rows).execute();
        count += page.length;
      }
      counts[table] = count;
      if (target.dialect !== "postgres") continue;
      if (columns.includes("id")) await advanceSequence(to, table);
      // Without statistics, the first queries would be planned for an empty table.
      if (count > ROWS_AT_ONCE) await sql`analyze ${sql.table(table)}`.execute(to);
    }
  });
  return counts;
}
