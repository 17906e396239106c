import { type Kysely, PostgresAdapter, sql } from "kysely";

export type Dialect = "sqlite" | "postgres";

export function dialectOf<Tables>(db: Kysely<Tables>): Dialect {
  return db.getExecutor().adapter instanceof PostgresAdapter ? "postgres" : "sqlite";
}

/** The column names of each table. On PostgreSQL, only tables in the current schema are included. */
export async function columnsByTable<Tables>(db: Kysely<Tables>): Promise<Map<string, string[]>> {
  const current = sql<{ name: string }>`select current_schema() as name`;
  const schema = dialectOf(db) === "postgres" ? (await current.execute(db)).rows[0]?.name : undefined;
  const tables = (await db.introspection.getTables()).filter((table) => table.schema === schema);
  return new Map(tables.map(({ name, columns }) => [name, columns.map((column) => column.name)]));
}
