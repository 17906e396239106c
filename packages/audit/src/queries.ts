import { type Principal, VIAS } from "@postern/core";
import { type Dialect, dialectOf } from "@postern/store";
import { type Kysely, sql } from "kysely";
import { type Blocks, blockOf, type Period } from "./blocks.js";
import {
  type AuditTables,
  BLOCK_SIZE,
  DIMENSIONS,
  type Dimension,
  type EventRow,
  type Events,
  eventsIn,
  SEARCHED_COLUMNS,
} from "./event-table.js";
import { eventsInRanges, type IdRange, PARTS, rangesWith } from "./text-filter.js";
import { matchesAny } from "./value-filter.js";

const COUNTED = ["category", "status", "source"] as const;

/** Categories whose events always name their agent, if they have one. Others, such as a chat, may leave it out. */
const NAME_THEIR_AGENT: EventRow["category"][] = ["tool_call", "prompt", "resource", "auth"];
const BLOCKS_PROBED_AT_ONCE = 32;
const MAX_COUNTED = 20_000;

/** A period, and who is looking: a key that is limited to some agents is shown nothing of the others. */
export type QueryScope = Period & { viewer?: Pick<Principal, "id" | "agents"> | undefined };

/** A list of values matches any of them, and `*` in a value matches anything. */
export type EventFilter = { [Column in Dimension]?: readonly string[] | undefined } & QueryScope & {
    /** Beside `person`: those people's keys and sign-ins, whose events count as theirs if they name nobody. */
    actorsOfPerson?: readonly Pick<Principal, "id" | "name">[] | undefined;
    exclude_source?: readonly string[] | undefined;
    search?: string | undefined;
    /** Leaves out the model requests of these eval runs. */
    exceptRuns?: readonly { context: string }[] | undefined;
    /** Only events after this id, and then oldest first. */
    after_id?: number | undefined;
    limit: number;
    offset?: number | undefined;
  };

export type Counts = Record<(typeof COUNTED)[number], Record<string, number>>;

export function filtered(events: Events, filter: Omit<EventFilter, "limit" | "search">, dialect: Dialect): Events {
  let query = events;
  for (const column of DIMENSIONS) {
    const values = filter[column];
    if (!values?.length) continue;
    const matches = matchesAny(column, values, dialect);
    const ids = column === "person" ? filter.actorsOfPerson?.map(({ id }) => id) : undefined;
    query = query.where((is) =>
      ids?.length ? is.or([matches, is("person", "is", null).and("actor_id", "in", ids)]) : matches,
    );
  }
  if (filter.exclude_source?.length) query = query.where(sql.ref("source"), "not in", filter.exclude_source);
  if (filter.since !== undefined) query = query.where("at", ">=", filter.since);
  if (filter.until !== undefined) query = query.where("at", "<", filter.until);
  if (filter.after_id !== undefined) query = query.where("id", ">", filter.after_id);
  const contexts = filter.exceptRuns?.map(({ context }) => context);
  if (contexts?.length)
    query = query.where((is) =>
      is("source", "!=", "eval").or("category", "!=", "llm").or("context", "not in", contexts),
    );
  const { id = "", agents } = filter.viewer ?? {};
  if (agents)
    query = query.where((is) =>
      is("agent", "in", agents).or(
        is("agent", "is", null).and(is("category", "in", NAME_THEIR_AGENT).or("actor_id", "=", id)),
      ),
    );
  return query;
}

/** Filters by substring. In both databases the match ignores case for ASCII letters only. */
function searched(events: Events, search: string | undefined, dialect: Dialect): Events {
  if (!search) return events;
  const pattern = `%${search.replace(/[!%_]/g, "!$&")}%`;
  const like = sql.raw(dialect === "postgres" ? "ilike" : "like");
  return events.where((where) =>
    where.or(SEARCHED_COLUMNS.map((column) => sql<boolean>`${sql.ref(column)} ${like} ${pattern} escape '!'`)),
  );
}

/** Intersects filters' offsets in a block; each filter matches the union of its lists. Undefined if none narrows it. */
function placesIn(groups: ((string | null)[] | undefined)[]): string[] | undefined {
  const [first, ...others] = groups.flatMap((lists) =>
    lists && !lists.includes(null) ? [new Set(lists.flatMap((list) => list?.split(",") ?? []))] : [],
  );
  return first && [...first].filter((place) => others.every((other) => other.has(place)));
}

/** Yields queries for the events that may match, in order. Each covers at most about one block of events. */
async function* candidates(
  reader: Kysely<AuditTables>,
  blocks: Blocks,
  filter: Omit<EventFilter, "limit">,
  exceptBlocks?: ReadonlyMap<number, unknown>,
): AsyncGenerator<Events> {
  const found = (await blocks.within(filter)).filter(
    ({ number }) => number >= blockOf(filter.after_id ?? 0) && !exceptBlocks?.has(number),
  );
  const { exclude_source: excluded = [] } = filter;
  const source = excluded.length > 0 ? (filter.source ?? VIAS).filter((via) => !excluded.includes(via)) : filter.source;
  const indexes = [];
  for (const dimension of found.some(({ span }) => span) ? DIMENSIONS : []) {
    const values = dimension === "source" ? source : filter[dimension];
    const actors = dimension === "person" ? (filter.actorsOfPerson?.map(({ name }) => name) ?? []) : [];
    if (values?.length) indexes.push(await blocks.placesOf({ actor: actors, [dimension]: values }));
  }
  const numbers = (filter.after_id === undefined ? found.reverse() : found).map(({ number }) => number);
  const gathered: IdRange[] = [];
  while (numbers.length > 0) {
    const some = numbers.splice(0, BLOCKS_PROBED_AT_ONCE);
    const withText = await rangesWith(reader, filter.search ?? "", some);
    for (const number of some) {
      const ranges = withText.get(number);
      if (ranges?.length === 0) continue;
      const ids = placesIn(indexes.map((index) => index.get(number)))?.map(
        (place) => number * BLOCK_SIZE + Number(place),
      );
      // Rare text matches a few parts of many blocks, so gather those parts into one query.
      const isSparse = !ids && ranges && ranges.length < PARTS / 2;
      if (isSparse && gathered.push(...ranges) < PARTS / 2) continue;
      if (gathered.length > 0) yield eventsInRanges(reader, gathered.splice(0));
      if (ids?.length) yield reader.selectFrom("audit_events").where("id", "in", ids);
      else if (!ids && !isSparse) yield eventsIn(reader, number);
    }
  }
  if (gathered.length > 0) yield eventsInRanges(reader, gathered);
}

/** Matching events, newest first. A block is read at a time, so that a long search makes no other query wait. */
export async function findEvents(
  reader: Kysely<AuditTables>,
  blocks: Blocks,
  filter: EventFilter,
  lastId: number,
): Promise<EventRow[]> {
  const order = filter.after_id === undefined ? "desc" : "asc";
  const dialect = dialectOf(reader);
  const events: EventRow[] = [];
  let skip = filter.offset ?? 0;
  for await (const some of candidates(reader, blocks, filter)) {
    // `id + 0` keeps the planner from scanning by this bound, in place of looking up the candidates.
    const matching = searched(filtered(some, filter, dialect), filter.search, dialect).where(sql`id + 0`, "<=", lastId);
    const page = await matching
      .selectAll("audit_events")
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

/** The number of matches in each block whose summary gives it. A summary counts by one column and the source. */
async function summarisedTotals(
  reader: Kysely<AuditTables>,
  filter: Omit<EventFilter, "limit">,
): Promise<Map<number, number>> {
  const [dimension = "category", other] = DIMENSIONS.filter((each) => each !== "source" && filter[each]?.length);
  const { since = 0, until = Number.MAX_SAFE_INTEGER, source, exclude_source, search, viewer } = filter;
  if (other || search || viewer?.agents || filter.actorsOfPerson?.length || filter.exceptRuns?.length) return new Map();
  const rows = await reader
    .selectFrom("audit_blocks")
    .leftJoin("audit_counts", (join) => {
      let matching = join.onRef("audit_counts.block", "=", "audit_blocks.block").on("dimension", "=", dimension);
      const values = filter[dimension];
      if (values?.length) matching = matching.on(matchesAny("value", values, dialectOf(reader)));
      if (source?.length) matching = matching.on(sql.ref("source"), "in", source);
      return exclude_source?.length ? matching.on(sql.ref("source"), "not in", exclude_source) : matching;
    })
    .select(({ fn }) => ["audit_blocks.block", fn.sum<number | null>("count").as("total")])
    .where("first_at", ">=", since)
    .where("last_at", "<", until)
    .groupBy("audit_blocks.block")
    .execute();
  return new Map(rows.map(({ block, total }) => [block, Number(total)]));
}

/** How many events match. If the summaries can't tell, counting stops soon after `MAX_COUNTED`, and is not `exact`. */
export async function totalOfEvents(
  reader: Kysely<AuditTables>,
  blocks: Blocks,
  filter: Omit<EventFilter, "limit">,
): Promise<{ total: number; exact: boolean }> {
  const dialect = dialectOf(reader);
  const summarised = await summarisedTotals(reader, filter);
  let total = [...summarised.values()].reduce((sum, count) => sum + count, 0);
  for await (const some of candidates(reader, blocks, filter, summarised)) {
    if (summarised.size === 0 && total >= MAX_COUNTED) return { total, exact: false };
    const matching = searched(filtered(some, filter, dialect), filter.search, dialect);
    total += (await matching.select(({ fn }) => fn.countAll<number>().as("count")).executeTakeFirstOrThrow()).count;
  }
  return { total, exact: true };
}

/** How many events there are of each category, status and source. */
export async function countEvents(
  reader: Kysely<AuditTables>,
  blocks: Blocks,
  filter: QueryScope & Pick<EventFilter, "exclude_source">,
): Promise<Counts> {
  const { since = 0, until = Number.MAX_SAFE_INTEGER, exclude_source = [] } = filter;
  const counts: Counts = { category: {}, status: {}, source: {} };
  const add = (dimension: keyof Counts, value: string, count: number): void => {
    counts[dimension][value] = (counts[dimension][value] ?? 0) + count;
  };
  const within = await blocks.within(filter);
  // Summaries don't separate agents, so they are no use to a viewer who is limited to some.
  const usable = filter.viewer?.agents ? [] : within;
  const [first, last] = [usable[0]?.number ?? 0, usable.at(-1)?.number ?? -1];
  const summaries = await reader
    .selectFrom("audit_counts")
    .innerJoin("audit_blocks", "audit_blocks.block", "audit_counts.block")
    .select(["audit_blocks.block", "dimension", "value", "source", "count"])
    .where("dimension", "in", COUNTED)
    .where((where) => where.between("audit_blocks.block", first, last))
    .where("first_at", ">=", since)
    .where("last_at", "<", until)
    .execute();
  for (const { dimension, value, source, count } of summaries)
    if (!exclude_source.includes(source)) add(dimension as keyof Counts, value, count);
  const counted = new Set(summaries.map(({ block }) => block));
  for (const { number } of within.filter(({ number }) => !counted.has(number))) {
    const groups = filtered(eventsIn(reader, number), filter, dialectOf(reader)).select(({ fn }) => [
      ...COUNTED,
      fn.countAll<number>().as("count"),
    ]);
    for (const group of await groups.groupBy([...COUNTED]).execute())
      for (const dimension of COUNTED) add(dimension, group[dimension], group.count);
  }
  return counts;
}
