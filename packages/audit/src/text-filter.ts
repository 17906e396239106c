import { setImmediate as nextTurn } from "node:timers/promises";
import { dialectOf } from "@postern/store";
import { type Kysely, sql } from "kysely";
import { type AuditTables, BLOCK_SIZE, type Events, SEARCHED_COLUMNS } from "./event-table.js";
import { forGramsOf, probesOf } from "./grams.js";

// A block is divided into parts, and each part has a Bloom filter of the n-grams in its events. The filters are
// interleaved: an n-gram's hash picks a cell, which has one bit for each part. They are stored in slices, as base64, so
// that SQL can pick out one cell and read little else.

export const PARTS = 48;
const PART_SIZE = Math.ceil(BLOCK_SIZE / PARTS);
const CELL_BYTES = PARTS / 8;
const CELL_CHARS = PARTS / 6;
const SLICES = 256;

type Reader = Kysely<AuditTables>;

/** The first id of a part, and the one after its last. */
export type IdRange = [from: number, to: number];

function rangeOf(block: number, part: number): IdRange {
  const idAt = (edge: number): number => block * BLOCK_SIZE + Math.min(edge * PART_SIZE, BLOCK_SIZE);
  return [idAt(part), idAt(part + 1)];
}

async function textOf(reader: Reader, [from, to]: IdRange): Promise<Buffer> {
  const columns = SEARCHED_COLUMNS.map((column) => sql`coalesce(${sql.ref(column)}, '')`);
  const { text } = await reader
    .selectFrom("audit_events")
    .select(sql<string | null>`string_agg(${sql.join(columns, sql` || `)}, '')`.as("text"))
    .where("id", ">=", from)
    .where("id", "<", to)
    .executeTakeFirstOrThrow();
  return Buffer.from(text ?? "");
}

/** Builds a block's filter, about a bit for each byte of text. It yields between parts, to hold up no call. */
export async function textFilterOf(reader: Reader, block: number): Promise<AuditTables["audit_text"][]> {
  const texts: Buffer[] = [];
  for (let part = 0; part < PARTS; part++) texts.push(await textOf(reader, rangeOf(block, part)));
  const cells = Math.ceil(texts.reduce((sum, { length }) => sum + length, 1) / PARTS / SLICES);
  const sliceBytes = cells * CELL_BYTES;
  const bits = Buffer.alloc(SLICES * sliceBytes);
  for (const [part, text] of texts.entries()) {
    forGramsOf(text, (hash) => {
      const at = (hash % SLICES) * sliceBytes + (((hash / SLICES) | 0) % cells) * CELL_BYTES + (part >> 3);
      bits[at] = (bits[at] as number) | (1 << (part & 7));
    });
    await nextTurn();
  }
  return Array.from({ length: SLICES }, (_, slice) => ({
    block,
    slice,
    cells,
    bits: bits.toString("base64", slice * sliceBytes, (slice + 1) * sliceBytes),
  }));
}

/** For each of these blocks that has a filter, the parts in which `search` may be, oldest first. */
export async function rangesWith(reader: Reader, search: string, blocks: number[]): Promise<Map<number, IdRange[]>> {
  const probes = probesOf(search).map(
    (hash) => `(select substr(bits,
      cast(${Math.floor(hash / SLICES)} % cells * ${CELL_CHARS} + 1 as integer), ${CELL_CHARS})
      from audit_text where slice = ${hash % SLICES} and audit_text.block = audit_blocks.block)`,
  );
  if (probes.length === 0 || blocks.length === 0) return new Map();
  const rows = await reader
    .selectFrom("audit_blocks")
    .select(["block", sql.raw<string>(probes.join(" || ")).as("found")])
    .where("block", "in", blocks)
    .execute();
  return new Map(
    rows.map(({ block, found }) => {
      const inAll = Buffer.alloc(CELL_BYTES, 0xff);
      Buffer.from(found, "base64").forEach((byte, at) => {
        inAll[at % CELL_BYTES] = (inAll[at % CELL_BYTES] as number) & byte;
      });
      const ranges: IdRange[] = [];
      for (let part = 0; part < PARTS; part++)
        if ((inAll[part >> 3] as number) & (1 << (part & 7))) ranges.push(rangeOf(block, part));
      return [block, ranges];
    }),
  );
}

/**
 * Selects the events in some id ranges. Both planners would rather scan the whole log by id, so this forces the join's
 * order: SQLite follows a cross join's, and PostgreSQL plans a subquery with an offset on its own.
 */
export function eventsInRanges(reader: Reader, ranges: IdRange[]): Events {
  const values = sql.raw(`(values ${ranges.map(([from, to]) => `(${from}, ${to})`).join(", ")})`);
  const within = sql<boolean>`id >= ranges.column1 and id < ranges.column2`;
  const from = reader.selectFrom(values.as("ranges"));
  if (dialectOf(reader) === "sqlite") return from.crossJoin("audit_events").where(within) as never;
  return from.crossJoinLateral(sql`(select * from audit_events where ${within} offset 0)`.as("audit_events")) as never;
}
