import { VIAS } from "@postern/core";
import { type Kysely, type SelectQueryBuilder, sql } from "kysely";
import { type Block, type Blocks, blockOf, eventsIn, type Period } from "./blocks.js";
import { type AuditTables, DIMENSIONS, type Dimension, type EventRow } from "./event-table.js";

const SEARCHED_COLUMNS = ["name", "actor", "detail", "arguments", "context"] as const;
const COUNTED = ["category", "status", "source"] as const;

/** A list of values matches any of them. */
export type EventFilter = { [Column in Dimension]?: readonly string[] | undefined } & Period & {
    exclude_source?: readonly string[] | undefined;
    search?: string | undefined;
    /** Only events after this id, and then oldest first. */
    after_id?: number | undefined;
    limit: number;
    offset?: number | undefined;
  };

export type Counts = Record<(typeof COUNTED)[number], Record<string, number>>;

type Events = SelectQueryBuilder<AuditTables, "audit_events", object>;

export function filtered(events: Events, filter: Omit<EventFilter, "limit">): Events {
  let query = events;
  for (const column of DIMENSIONS)
    if (filter[column]?.length) query = query.where(sql.ref(column), "in", filter[column]);
  if (filter.exclude_source?.length) query = query.where(sql.ref("source"), "not in", filter.exclude_source);
  if (filter.since !== undefined) query = query.where("at", ">=", filter.since);
  if (filter.until !== undefined) query = query.where("at", "<", filter.until);
  if (filter.after_id !== undefined) query = query.where("id", ">", filter.after_id);
  if (!filter.search) return query;
  const pattern = `%${filter.search.replace(/[!%_]/g, "!$&")}%`;
  return query.where((where) =>
    where.or(SEARCHED_COLUMNS.map((column) => sql<boolean>`${sql.ref(column)} like ${pattern} escape '!'`)),
  );
}

/** The blocks that may hold a match. */
async function candidates(blocks: Blocks, filter: EventFilter): Promise<Block[]> {
  let found = (await blocks.within(filter)).filter(({ number }) => number >= blockOf(filter.after_id ?? 0));
  const { exclude_source: excluded = [] } = filter;
  const source = excluded.length > 0 ? (filter.source ?? VIAS).filter((via) => !excluded.includes(via)) : filter.source;
  for (const dimension of DIMENSIONS) {
    const values = dimension === "source" ? source : filter[dimension];
    const having =
      values?.length && found.some(({ span }) => span) ? await blocks.having(dimension, values) : undefined;
    if (having) found = found.filter(({ number, span }) => !span || having.has(number));
  }
  return found;
}

/** Matching events, newest first. A block is read at a time, so that a long search makes no other query wait. */
export async function findEvents(
  reader: Kysely<AuditTables>,
  blocks: Blocks,
  filter: EventFilter,
): Promise<EventRow[]> {
  const order = filter.after_id === undefined ? "desc" : "asc";
  const wanted = await candidates(blocks, filter);
  const events: EventRow[] = [];
  let skip = filter.offset ?? 0;
  for (const { number } of order === "desc" ? wanted.reverse() : wanted) {
    const matching = filtered(eventsIn(reader, number, number), filter);
    const page = await matching
      .selectAll()
      .orderBy("id", order)
      .limit(filter.limit - events.length)
      .offset(skip)
      .execute();
    if (events.push(...page) >= filter.limit) break;
    if (page.length > 0) skip = 0;
    else if (skip > 0)
      skip -= (await matching.select(({ fn }) => fn.countAll<number>().as("count")).executeTakeFirstOrThrow()).count;
  }
  return events;
}

/** How many events there are of each category, status and source. */
export async function countEvents(
  reader: Kysely<AuditTables>,
  blocks: Blocks,
  filter: Period & Pick<EventFilter, "exclude_source">,
): Promise<Counts> {
  const { since = 0, until = Number.POSITIVE_INFINITY, exclude_source = [] } = filter;
  const counts: Counts = { category: {}, status: {}, source: {} };
  const add = (dimension: keyof Counts, value: string, count: number): void => {
    counts[dimension][value] = (counts[dimension][value] ?? 0) + count;
  };
  const whole = new Set<number>();
  for (const { number, span } of await blocks.within(filter)) {
    if (span && span.first_at >= since && span.last_at < until) whole.add(number);
    else {
      const groups = filtered(eventsIn(reader, number, number), filter).select(({ fn }) => [
        ...COUNTED,
        fn.countAll<number>().as("count"),
      ]);
      for (const group of await groups.groupBy([...COUNTED]).execute())
        for (const dimension of COUNTED) add(dimension, group[dimension], group.count);
    }
  }
  const summaries =
    whole.size > 0
      ? await reader.selectFrom("audit_counts").selectAll().where("dimension", "in", COUNTED).execute()
      : [];
  for (const { block, dimension, value, source, count } of summaries) {
    if (whole.has(block) && !exclude_source.includes(source)) add(dimension as keyof Counts, value, count);
  }
  return counts;
}
