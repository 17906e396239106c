import type { Kysely } from "kysely";
import { columnsByTable, dialectOf } from "./dialect.js";

type AnyTables = Record<string, Record<string, string | number | null>>;

const ROW_PLACE = { sqlite: "rowid", postgres: "ctid" } as const;

/** Changes every value in the text columns, of any package's tables, whose names match. Gives how many there were. */
export async function rewriteColumns(
  db: Kysely<AnyTables>,
  names: RegExp,
  change: (text: string) => string,
): Promise<number> {
  const rowPlace = ROW_PLACE[dialectOf(db)];
  let count = 0;
  for (const [table, columns] of await columnsByTable(db)) {
    for (const name of columns.filter((column) => names.test(column))) {
      const rows = db.selectFrom(table).where(name, "is not", null);
      for (const { place } of await rows.select(`${rowPlace} as place`).execute()) {
        const { text } = await rows.select(`${name} as text`).where(rowPlace, "=", place).executeTakeFirstOrThrow();
        await db
          .updateTable(table)
          .set({ [name]: change(String(text)) })
          .where(rowPlace, "=", place)
          .execute();
        count++;
      }
    }
  }
  return count;
}
