import { isoTime, type Slots } from "@postern/core";
import { dialectOf } from "@postern/store";
import { type Kysely, sql } from "kysely";
import type { Block, Blocks } from "./blocks.js";
import { type AuditTables, chunksOf } from "./event-table.js";
import { filtered, type QueryScope } from "./queries.js";
import { BUCKET, type CallStatistics, RESULT_SIZES, type StoredTallies, TALLIED, Tallies, Tally } from "./tallies.js";

export interface Telemetry {
  total: CallStatistics;
  by_tool: (CallStatistics & { name: string })[];
  by_server: (CallStatistics & { name: string })[];
  by_key: (CallStatistics & { name: string })[];
  has_more: Record<"by_tool" | "by_server" | "by_key", boolean>;
  by_time?: (CallStatistics & { at: string })[] | undefined;
}

export type TelemetrySort = "calls" | "result_bytes";

const MAX_ROWS = 100;

/** A block's stored tallies, if the period covers the whole block and the viewer may see every agent's calls. */
async function storedTallies(
  reader: Kysely<AuditTables>,
  { number, span }: Block,
  { since = 0, until = Number.POSITIVE_INFINITY, viewer }: QueryScope,
): Promise<StoredTallies | undefined> {
  if (!span || span.first_at < since || span.last_at >= until || viewer?.agents) return undefined;
  const row = await reader.selectFrom("audit_tallies").select("tallies").where("block", "=", number).executeTakeFirst();
  return row && JSON.parse(row.tallies);
}

function top(byValue: Map<string, Tally>, sort: TelemetrySort): Telemetry["by_tool"] {
  return [...byValue]
    .sort(([aName, a], [bName, b]) => b[sort] - a[sort] || (aName < bName ? -1 : 1))
    .slice(0, MAX_ROWS)
    .map(([name, tally]) => ({ name, ...tally.statistics() }));
}

/** Tool calls by tool, server and key: for each, the hundred with the most calls, or the most bytes of results. */
export async function telemetryOf(
  reader: Kysely<AuditTables>,
  blocks: Blocks,
  period: QueryScope,
  slots?: Slots,
  sort: TelemetrySort = "calls",
): Promise<Telemetry> {
  const tallies = new Tallies();
  const inSlots = slots?.starts.map((at) => ({ at, tally: new Tally() })) ?? [];
  const [start = 0, width = Number.MAX_SAFE_INTEGER] = [slots?.starts[0], slots?.width];
  const slot = sql<number>`(at - ${sql.lit(start)}) / ${sql.lit(width)}`.as("slot");
  const tallyIn = (number: number): Tally | undefined => inSlots[Math.min(number, inSlots.length - 1)]?.tally;

  for (const block of await blocks.within(period)) {
    const stored = await storedTallies(reader, block, period);
    if (stored) tallies.merge(stored);
    const [first, last] = [block.span?.first_at, block.span?.last_at].map((at = 0) => Math.floor((at - start) / width));
    if (stored && first === last) {
      tallyIn(first as number)?.merge(stored.total);
      continue;
    }
    const columns = [...(stored ? [] : TALLIED), "status"] as const;
    for (const events of chunksOf(reader, block.number)) {
      const groups = filtered(events, { ...period, category: ["tool_call"] }, dialectOf(reader))
        .select(({ fn }) => [...columns, BUCKET, ...RESULT_SIZES, slot, fn.countAll<number>().as("count")])
        .groupBy([...columns, "bucket", "slot"]);
      for (const group of await groups.execute()) {
        if (!stored) tallies.add(group);
        tallyIn(group.slot)?.add(group);
      }
    }
  }
  return {
    total: tallies.total.statistics(),
    by_tool: top(tallies.by.name, sort),
    by_server: top(tallies.by.server, sort),
    by_key: top(tallies.by.actor, sort),
    has_more: {
      by_tool: tallies.by.name.size > MAX_ROWS,
      by_server: tallies.by.server.size > MAX_ROWS,
      by_key: tallies.by.actor.size > MAX_ROWS,
    },
    by_time: slots && inSlots.map(({ at, tally }) => ({ at: isoTime(at), ...tally.statistics() })),
  };
}
