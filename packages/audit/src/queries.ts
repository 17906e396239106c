import { type Kysely, sql } from "kysely";
import type { AuditTables, EventRow } from "./event-table.js";

const EXACT_FILTERS = ["category", "name", "server", "actor", "source", "status"] as const;
const SEARCHED_COLUMNS = ["name", "actor", "detail", "arguments"] as const;

export type EventFilter = { [Column in (typeof EXACT_FILTERS)[number]]?: EventRow[Column] | undefined } & {
  exclude_source?: EventRow["source"] | undefined;
  search?: string | undefined;
  since?: number | undefined;
  until?: number | undefined;
  limit: number;
  offset?: number | undefined;
};

/** Matching events, newest first. */
export function findEvents(db: Kysely<AuditTables>, filter: EventFilter): Promise<EventRow[]> {
  let query = db.selectFrom("audit_events").selectAll();
  for (const column of EXACT_FILTERS) {
    const value = filter[column];
    if (value) query = query.where(column, "=", value);
  }
  if (filter.exclude_source) query = query.where("source", "!=", filter.exclude_source);
  if (filter.since !== undefined) query = query.where("at", ">=", filter.since);
  if (filter.until !== undefined) query = query.where("at", "<", filter.until);
  if (filter.search) {
    const pattern = `%${filter.search.replace(/[!%_]/g, "!$&")}%`;
    const found = SEARCHED_COLUMNS.map(
      (column) => sql<boolean>`lower(${sql.ref(column)}) like lower(${pattern}) escape '!'`,
    );
    query = query.where((where) => where.or(found));
  }
  return query
    .orderBy("at", "desc")
    .orderBy("id", "desc")
    .limit(filter.limit)
    .offset(filter.offset ?? 0)
    .execute();
}
