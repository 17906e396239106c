import { type Kysely, sql } from "kysely";
import { unescaped } from "./text.js";

export const CHANGES_CHANNEL = "postern_changes";

export interface Change {
  /** The replica that made the change; null if another program made it. */
  origin: string | null;
  table: string;
  key: string;
}

/**
 * Adds a trigger that sends NOTIFY for each changed row, so that a change and its notification commit together. With
 * `columns`, an update notifies only if it sets one of them.
 */
export async function createNotifyTrigger(
  db: Kysely<unknown>,
  table: string,
  key: string,
  columns: readonly string[] | undefined,
): Promise<void> {
  const announce = sql.id(`${table}_changed`);
  const update = columns ? sql`update of ${sql.join(columns.map((column) => sql.id(column)))}` : sql`update`;
  // Notify for both the old and the new key, as an update may change it. PostgreSQL drops duplicate notifications.
  await sql`create function ${announce}() returns trigger language plpgsql as $$ begin
    perform pg_notify(${sql.lit(CHANGES_CHANNEL)},
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old.${sql.id(key)}, new.${sql.id(key)}]) as changed where changed is not null;
    return null;
  end $$`.execute(db);
  await sql`create trigger changed after insert or ${update} or delete on ${sql.table(table)}
    for each row execute function ${announce}()`.execute(db);
}

/** Sends the notification that a trigger would, for a table that has none. It commits with the transaction. */
export async function notifyChange(db: Kysely<unknown>, table: string): Promise<void> {
  await sql`select pg_notify(${CHANGES_CHANNEL}, ${JSON.stringify([null, table, ""])})`.execute(db);
}

export function changeIn(payload: string): Change {
  const [origin, table, key] = JSON.parse(payload);
  return { origin, table, key: unescaped(key) };
}
