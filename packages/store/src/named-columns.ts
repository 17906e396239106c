import type { Kysely } from "kysely";
import { columnsByTable, dialectOf } from "./dialect.js";

type AnyTables = Record<string, Record<string, string | number | null>>;

/** One value, and where it is. */
interface Cell {
  table: string;
  column: string;
  /** SQLite's rowid, or PostgreSQL's ctid. */
  row: string | number | null;
  text: string;
}

const ROW_ID = { sqlite: "rowid", postgres: "ctid" } as const;
/** A value may be a megabyte or more. */
const ROWS_AT_ONCE = 25;

/** Yields every value of the text columns whose names match `names`, in any package's tables. */
export async function* readColumns(db: Kysely<AnyTables>, names: RegExp): AsyncGenerator<Cell> {
  const rowId = ROW_ID[dialectOf(db)];
  for (const [table, columns] of await columnsByTable(db)) {
    for (const column of columns.filter((name) => names.test(name))) {
      const rows = db.selectFrom(table).where(column, "is not", null).select(`${rowId} as locator`);
      const locators = (await rows.execute()).map(({ locator }) => locator);
      for (let at = 0; at < locators.length; at += ROWS_AT_ONCE) {
        const page = rows.select(`${column} as text`).where(rowId, "in", locators.slice(at, at + ROWS_AT_ONCE));
        for (const { locator, text } of await page.execute())
          yield { table, column, row: locator ?? null, text: String(text) };
      }
    }
  }
}

/** Changes every value that `readColumns` gives, and says how many there were. */
export async function rewriteColumns(
  db: Kysely<AnyTables>,
  names: RegExp,
  change: (text: string) => string,
): Promise<number> {
  let count = 0;
  for await (const { table, column, row, text } of readColumns(db, names)) {
    await db
      .updateTable(table)
      .set({ [column]: change(text) })
      .where(ROW_ID[dialectOf(db)], "=", row)
      .execute();
    count++;
  }
  return count;
}
