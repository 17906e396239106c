import { isoTime, type Slots } from "@postern/core";
import { type Kysely, sql } from "kysely";
import type { Blocks } from "./blocks.js";
import { type AuditTables, BLOCK_SIZE } from "./event-table.js";
import { type Extent, filtered } from "./queries.js";

export interface CallStatistics {
  calls: number;
  failures: number;
  denials: number;
  /** Of calls that ran to an answer; null where there were none. */
  p50_ms: number | null;
  p95_ms: number | null;
  p99_ms: number | null;
}

export interface Telemetry {
  total: CallStatistics;
  by_tool: (CallStatistics & { name: string })[];
  by_server: (CallStatistics & { name: string })[];
  by_key: (CallStatistics & { name: string })[];
  by_time?: (CallStatistics & { at: string })[] | undefined;
}

/** Durations are counted in buckets that are each this much wider than the last, so a percentile is within 5%. */
const GROWTH = 1.1;
const SHORTEST_MS = 0.001;
const MOST_ROWS = 100;
/** Few calls fall into the same group, so a whole block's groups would take too long to receive at once. */
const EVENTS_AT_ONCE = 2048;

class Tally {
  calls = 0;
  failures = 0;
  denials = 0;
  readonly buckets = new Map<number, number>();

  add(status: string, bucket: number | null, count: number): void {
    this.calls += count;
    if (status === "denied" || status === "held") this.denials += count;
    else if (status === "error" || (status === "unknown" && bucket !== null)) this.failures += count;
    if (bucket !== null && (status === "ok" || status === "error"))
      this.buckets.set(bucket, (this.buckets.get(bucket) ?? 0) + count);
  }

  statistics(): CallStatistics {
    const sorted = [...this.buckets].sort(([a], [b]) => a - b);
    const timed = sorted.reduce((sum, [, count]) => sum + count, 0);
    const percentile = (share: number): number | null => {
      let seen = 0;
      for (const [bucket, count] of sorted) {
        seen += count;
        if (seen >= share * timed) return Number((GROWTH ** bucket).toPrecision(3));
      }
      return null;
    };
    return {
      calls: this.calls,
      failures: this.failures,
      denials: this.denials,
      p50_ms: percentile(0.5),
      p95_ms: percentile(0.95),
      p99_ms: percentile(0.99),
    };
  }
}

/** Tool calls by tool, server and key: for each, the hundred with the most calls. */
export async function telemetryOf(
  reader: Kysely<AuditTables>,
  blocks: Blocks,
  period: Extent,
  slots?: Slots,
): Promise<Telemetry> {
  const inSlots = slots?.starts.map((at) => ({ at, tally: new Tally() }));
  const slot = slots
    ? sql<number>`(at - ${sql.lit(slots.starts[0])}) / ${sql.lit(slots.width)}`
    : sql<number>`cast(0 as integer)`;
  const total = new Tally();
  const tallies = { name: new Map<string, Tally>(), server: new Map<string, Tally>(), actor: new Map<string, Tally>() };
  const bucket = sql<number | null>`round(ln(duration_ms + ${sql.lit(SHORTEST_MS)}) / ${sql.lit(Math.log(GROWTH))})`.as(
    "bucket",
  );
  const starts = (await blocks.within(period)).flatMap(({ number }) =>
    Array.from({ length: BLOCK_SIZE / EVENTS_AT_ONCE }, (_, part) => number * BLOCK_SIZE + part * EVENTS_AT_ONCE),
  );
  for (const start of starts) {
    const events = reader
      .selectFrom("audit_events")
      .where((where) => where.between("id", start, start + EVENTS_AT_ONCE - 1));
    const groups = await filtered(events, { ...period, category: ["tool_call"] })
      .select(({ fn }) => [
        "name",
        "server",
        "actor",
        "status",
        bucket,
        slot.as("slot"),
        fn.countAll<number>().as("count"),
      ])
      .groupBy(["name", "server", "actor", "status", "bucket", "slot"])
      .execute();
    for (const group of groups) {
      total.add(group.status, group.bucket, group.count);
      inSlots?.[Math.min(group.slot, inSlots.length - 1)]?.tally.add(group.status, group.bucket, group.count);
      for (const dimension of ["name", "server", "actor"] as const) {
        const value = group[dimension];
        if (value === null) continue;
        const tally = tallies[dimension].get(value) ?? new Tally();
        tallies[dimension].set(value, tally);
        tally.add(group.status, group.bucket, group.count);
      }
    }
  }
  const busiest = (byValue: Map<string, Tally>): Telemetry["by_tool"] =>
    [...byValue]
      .sort(([, a], [, b]) => b.calls - a.calls)
      .slice(0, MOST_ROWS)
      .map(([name, tally]) => ({ name, ...tally.statistics() }));
  return {
    total: total.statistics(),
    by_tool: busiest(tallies.name),
    by_server: busiest(tallies.server),
    by_key: busiest(tallies.actor),
    by_time: inSlots?.map(({ at, tally }) => ({ at: isoTime(at), ...tally.statistics() })),
  };
}
