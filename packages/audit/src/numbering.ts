import type { Store, Write } from "@postern/store";
import type { InsertQueryBuilder, Kysely } from "kysely";
import { type AuditTables, BLOCK_SIZE, type EventRow, placeholders } from "./event-table.js";

/** How events get their ids, which rise in the order that a reader can see them. */
export interface Numbering {
  /** Stores an event. Its parameters are the columns given, which `commit` may add to. */
  readonly insert: string;
  /** Gives the ids of the events among the writes. */
  commit(writes: Write[]): Promise<number[]>;
  /** An id up to which every event has been committed, or never will be. */
  horizon(): Promise<number>;
}

type Columns = readonly Exclude<keyof EventRow, "id">[];

const insertion = (
  db: Kysely<AuditTables>,
  columns: readonly (keyof EventRow)[],
): InsertQueryBuilder<AuditTables, "audit_events", unknown> =>
  db.insertInto("audit_events").values(placeholders(columns));

/** A process that has the database to itself counts. */
function counted(store: Store, db: Kysely<AuditTables>, columns: Columns, last: number): Numbering {
  const insert = insertion(db, [...columns, "id"]).compile().sql;
  let committed = last;
  return {
    insert,
    async commit(writes) {
      const ids: number[] = [];
      for (const { sql, parameters } of writes) {
        if (sql !== insert) continue;
        ids.push(committed + ids.length + 1);
        (parameters as unknown[]).push(committed + ids.length);
      }
      await store.append(writes);
      committed += ids.length;
      return ids;
    },
    horizon: async () => committed,
  };
}

/**
 * Replicas draw from a sequence, and may commit out of order. So writers share a lock, and a reader takes it alone for
 * an instant, at which no id is drawn but uncommitted.
 */
async function drawn(store: Store, db: Kysely<AuditTables>, columns: Columns, last: number): Promise<Numbering> {
  const select = (sql: string): Write => ({ sql: `select ${sql}`, parameters: [] });
  const shared = select("pg_advisory_xact_lock_shared(hashtextextended('postern audit ids', 0))");
  const alone = select("pg_advisory_xact_lock(hashtextextended('postern audit ids', 0))");
  const lastDrawn = select("case when is_called then last_value else 0 end from audit_events_id_seq");
  const raise = select(`setval('audit_events_id_seq', ${last}) from audit_events_id_seq where last_value < ${last}`);
  await store.append([alone, raise]);
  return {
    insert: insertion(db, columns).returning("id").compile().sql,
    commit: (writes) => store.append([shared, ...writes]),
    horizon: async () => (await store.append([alone, lastDrawn]))[0] as number,
  };
}

export async function openNumbering(store: Store, db: Kysely<AuditTables>, columns: Columns): Promise<Numbering> {
  const newest = await db.selectFrom("audit_events").select("id").orderBy("id", "desc").limit(1).executeTakeFirst();
  // The newest events may have been pruned, and none may be added to a block that has a summary.
  const closed = await db
    .selectFrom("audit_blocks")
    .select("block")
    .orderBy("block", "desc")
    .limit(1)
    .executeTakeFirst();
  const last = Math.max(newest?.id ?? 0, closed ? (closed.block + 1) * BLOCK_SIZE - 1 : 0);
  return (store.dialect === "sqlite" ? counted : drawn)(store, db, columns, last);
}
