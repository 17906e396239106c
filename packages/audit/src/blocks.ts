import { setImmediate as nextTurn } from "node:timers/promises";
import { type Cancellation, Serial } from "@postern/core";
import { dialectOf, type Store, type Write } from "@postern/store";
import type { Kysely } from "kysely";
import { summaryOf } from "./block-summary.js";
import { type AuditTables, BLOCK_SIZE, type Dimension, eventsIn } from "./event-table.js";
import { textFilterOf } from "./text-filter.js";
import { matchesAny } from "./value-filter.js";

const COUNTS_AT_ONCE = 250;
const SLICES_AT_ONCE = 32;
const LOCK = "audit index";

/** How long a block's summary waits for an event's outcome. A call interrupted by a crash never gets one. */
export const MAX_OUTCOME_WAIT_MS = 86_400_000;

export const blockOf = (id: number): number => Math.floor(id / BLOCK_SIZE);

export interface Block {
  number: number;
  /** Absent for a block that has no summary, and so has to be read. */
  span?: { first_at: number; last_at: number } | undefined;
}

export interface Period {
  since?: number | undefined;
  until?: number | undefined;
}

/**
 * The audit log's index. A SQL index on each column would slow every call, so each full block of events is summarised
 * afterwards instead: its time span, how often and where each value occurs, a Bloom filter of its text, and call
 * statistics. A query reads only the events that may match, and a count skips blocks that it covers whole.
 */
export class Blocks {
  readonly #store: Store;
  readonly #db: Kysely<AuditTables>;
  readonly #reader: Kysely<AuditTables>;
  readonly #lastSettledId: () => Promise<number>;
  readonly #work = new Serial();

  /** `lastSettledId` returns an id at or below which no more events will be added. */
  constructor(store: Store, db: Kysely<AuditTables>, lastSettledId: () => Promise<number>) {
    this.#store = store;
    this.#db = db;
    this.#reader = store.reader();
    this.#lastSettledId = lastSettledId;
  }

  /** The blocks that may hold events of that period, oldest first. */
  async within({ since = 0, until = Number.POSITIVE_INFINITY }: Period = {}): Promise<Block[]> {
    const end = (order: "asc" | "desc") =>
      this.#db.selectFrom("audit_events").select("id").orderBy("id", order).limit(1).executeTakeFirst();
    const [first, last] = [await end("asc"), await end("desc")];
    if (!first || !last) return [];
    const spans = new Map(
      (await this.#db.selectFrom("audit_blocks").selectAll().execute()).map((row) => [row.block, row]),
    );
    const numbers = Array.from({ length: blockOf(last.id) - blockOf(first.id) + 1 }, (_, at) => blockOf(first.id) + at);
    return numbers
      .map((number) => ({ number, span: spans.get(number) }))
      .filter(({ span }) => !span || (span.last_at >= since && span.first_at < until));
  }

  /**
   * For each summarised block, the lists of offsets at which any of these values or patterns occurs. It is one query, so a summary
   * that is dropped meanwhile is never mistaken for an empty one.
   */
  async placesOf(sought: Partial<Record<Dimension, readonly string[]>>): Promise<Map<number, (string | null)[]>> {
    const some = Object.entries(sought).filter(([, values]) => values.length > 0) as [Dimension, string[]][];
    const rows = await this.#reader
      .selectFrom("audit_blocks")
      .leftJoin("audit_counts", (join) =>
        join
          .onRef("audit_counts.block", "=", "audit_blocks.block")
          .on((is) =>
            is.or(
              some.map(([dimension, values]) =>
                is("dimension", "=", dimension).and(matchesAny("value", values, dialectOf(this.#reader))),
              ),
            ),
          ),
      )
      .select(["audit_blocks.block", "count", "places"])
      .execute();
    const lists = new Map(rows.map(({ block }): [number, (string | null)[]] => [block, []]));
    for (const { block, count, places } of rows) if (count) lists.get(block)?.push(places);
    return lists;
  }

  /** Summarises each full block that has no summary yet, and no call still in flight. */
  summarise(stop: () => boolean): Promise<void> {
    return this.#withLock(async (lost) => {
      const filling = blockOf((await this.#lastSettledId()) + 1);
      for (const { number, span } of await this.within()) {
        if (span || number >= filling || stop() || (await this.#awaitsOutcome(number))) continue;
        await this.#summariseOne(number, lost);
      }
    });
  }

  idle(): Promise<void> {
    return this.#work.run(() => {});
  }

  /** Makes a change to one block's events, and forgets that block's summary. */
  changeEvents(block: number, change: Write): Promise<unknown> {
    return this.#withLock(() => this.#store.append([...this.dropSummary(block), change]));
  }

  /** The writes that delete a block's summary. */
  dropSummary(block: number): Write[] {
    return (["audit_blocks", "audit_counts", "audit_text", "audit_tallies"] as const).map((table) =>
      this.#db.deleteFrom(table).where("block", "=", block).compile(),
    );
  }

  #withLock<Result>(work: (lost: Cancellation) => Promise<Result>): Promise<Result> {
    return this.#work.run(() => this.#store.locks.with(LOCK, work));
  }

  async #awaitsOutcome(block: number): Promise<boolean> {
    const undecided = eventsIn(this.#reader, block).where("status", "=", "unknown").where("duration_ms", "is", null);
    const recent = undecided.where("at", ">", Date.now() - MAX_OUTCOME_WAIT_MS);
    return (await recent.select("id").limit(1).execute()).length > 0;
  }

  /** Writes in small steps, so that no call is held up. The last write, to `audit_blocks`, makes the summary valid. */
  async #summariseOne(block: number, lost: Cancellation): Promise<void> {
    const append = (writes: Write[]): Promise<unknown> =>
      lost.reason ? Promise.reject(lost.reason) : this.#store.append(writes);
    const insert = this.#db
      .insertInto("audit_counts")
      .values({ block, dimension: "name", value: "", source: "mcp", count: 0, places: "" })
      .compile().sql;
    await append(this.dropSummary(block));
    const { span, counts, tallies } = await summaryOf(this.#reader, block);
    const writes = counts.map(({ dimension, value, source, count, places }) => ({
      sql: insert,
      parameters: [block, dimension, value, source, count, places],
    }));
    for (; writes.length > 0; await nextTurn()) await append(writes.splice(0, COUNTS_AT_ONCE));
    for (const slices = await textFilterOf(this.#reader, block); slices.length > 0; await nextTurn())
      await append([this.#db.insertInto("audit_text").values(slices.splice(0, SLICES_AT_ONCE)).compile()]);
    await append([
      this.#db
        .insertInto("audit_tallies")
        .values({ block, tallies: JSON.stringify(tallies) })
        .compile(),
      this.#db.insertInto("audit_blocks").values(span).compile(),
    ]);
  }
}
