import type { CreateTableBuilder, Kysely } from "kysely";

const SQL_TYPES = {
  text: "text",
  integer: "integer",
  bigint: "bigint",
  real: "double precision",
  blob: "blob",
} as const;

type Type = keyof typeof SQL_TYPES;

/** A type, with "?" if it may be null; "key" for text in the primary key; "serial" for a key that numbers itself. */
export type Column = Type | `${Type}?` | "key" | "serial";

/** Creates a table from a line for each column, so that a migration reads like the row type beside it. */
export function createTable(db: Kysely<unknown>, name: string, columns: Record<string, Column>): Promise<void> {
  let table: CreateTableBuilder<string, string> = db.schema.createTable(name);
  for (const [column, kind] of Object.entries(columns)) {
    if (kind === "serial") table = table.addColumn(column, "integer", (builder) => builder.primaryKey());
    else {
      const type = kind === "key" ? "text" : SQL_TYPES[kind.replace("?", "") as Type];
      table = table.addColumn(column, type, (builder) => (kind.endsWith("?") ? builder : builder.notNull()));
    }
  }
  const keys = Object.keys(columns).filter((column) => columns[column] === "key");
  return (keys.length > 0 ? table.addPrimaryKeyConstraint(`${name}_key`, keys) : table).execute();
}
