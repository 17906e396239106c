import type { Kysely } from "kysely";

type AnyTables = Record<string, Record<string, string | number | null>>;

/** Changes every value in the text columns, of any package's tables, whose names match. Gives how many there were. */
export async function rewriteColumns(
  db: Kysely<AnyTables>,
  names: RegExp,
  change: (text: string) => string,
): Promise<number> {
  let count = 0;
  for (const table of await db.introspection.getTables()) {
    for (const { name } of table.columns.filter((column) => names.test(column.name))) {
      const rows = db.selectFrom(table.name).where(name, "is not", null);
      for (const { place } of await rows.select("rowid as place").execute()) {
        const { text } = await rows.select(`${name} as text`).where("rowid", "=", place).executeTakeFirstOrThrow();
        await db
          .updateTable(table.name)
          .set({ [name]: change(String(text)) })
          .where("rowid", "=", place)
          .execute();
        count++;
      }
    }
  }
  return count;
}
