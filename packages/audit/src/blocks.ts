import { Serial } from "@postern/core";
import type { Kysely, SelectQueryBuilder } from "kysely";
import { type AuditTables, DIMENSIONS, type Dimension } from "./event-table.js";

export const BLOCK_SIZE = 8192;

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
 * The log's index. An ordinary one on each column would be paid for by every call, so instead each full block of
 * events is summarised afterwards: when it was, and how often each value occurs in it. A query reads only the
 * blocks that may match, and a count reads none that it covers whole.
 */
export class Blocks {
  readonly #db: Kysely<AuditTables>;
  readonly #reader: Kysely<AuditTables>;
  readonly #isSettled: (block: number) => boolean;
  readonly #work = new Serial();

  /** `isSettled` says whether no event will be added to a block, or changed in it. */
  constructor(db: Kysely<AuditTables>, reader: Kysely<AuditTables>, isSettled: (block: number) => boolean) {
    this.#db = db;
    this.#reader = reader;
    this.#isSettled = isSettled;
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

  /** The summarised blocks in which any of these values occurs. */
  async having(dimension: Dimension, values: readonly string[]): Promise<Set<number>> {
    const counts = this.#reader.selectFrom("audit_counts").select("block").distinct();
    return new Set(
      (await counts.where("dimension", "=", dimension).where("value", "in", values).execute()).map(
        ({ block }) => block,
      ),
    );
  }

  /** Summarises every settled block that has no summary yet. */
  summarise(stop: () => boolean): Promise<void> {
    return this.#work.run(async () => {
      for (const { number, span } of await this.within())
        if (!span && this.#isSettled(number) && !stop()) await this.#summariseOne(number);
    });
  }

  idle(): Promise<void> {
    return this.#work.run(() => {});
  }

  /** Runs `change` on one block's events, and forgets that block's summary. */
  alter<T>(block: number, change: (db: Kysely<AuditTables>) => Promise<T>): Promise<T> {
    return this.#work.run(() =>
      this.#db.transaction().execute(async (db) => {
        await db.deleteFrom("audit_blocks").where("block", "=", block).execute();
        await db.deleteFrom("audit_counts").where("block", "=", block).execute();
        return change(db);
      }),
    );
  }

  async #summariseOne(block: number): Promise<void> {
    const groups = await eventsIn(this.#reader, block, block)
      .select(({ fn }) => [
        ...DIMENSIONS,
        fn.countAll<number>().as("count"),
        fn.min("at").as("first_at"),
        fn.max("at").as("last_at"),
      ])
      .groupBy([...DIMENSIONS])
      .execute();
    const counts = new Map<string, AuditTables["audit_counts"]>();
    for (const group of groups) {
      for (const dimension of DIMENSIONS) {
        const [value, source] = [group[dimension], group.source];
        if (value === null) continue;
        const key = `${dimension} ${source} ${value}`;
        counts.set(key, { block, dimension, value, source, count: (counts.get(key)?.count ?? 0) + group.count });
      }
    }
    const rows = [...counts.values()];
    const [first_at, last_at] = [
      Math.min(...groups.map((group) => group.first_at)),
      Math.max(0, ...groups.map((group) => group.last_at)),
    ];
    await this.#db.transaction().execute(async (db) => {
      await db
        .insertInto("audit_blocks")
        .values({ block, first_at: Math.min(first_at, last_at), last_at })
        .execute();
      for (let at = 0; at < rows.length; at += 1000)
        await db
          .insertInto("audit_counts")
          .values(rows.slice(at, at + 1000))
          .execute();
    });
  }
}

export function eventsIn(
  db: Kysely<AuditTables>,
  firstBlock: number,
  lastBlock: number,
): SelectQueryBuilder<AuditTables, "audit_events", object> {
  return db
    .selectFrom("audit_events")
    .where("id", ">=", firstBlock * BLOCK_SIZE)
    .where("id", "<", (lastBlock + 1) * BLOCK_SIZE);
}
