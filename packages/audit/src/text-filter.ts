import { setImmediate as nextTurn } from "node:timers/promises";
import { dialectOf } from "@postern/store";
import { type Kysely, sql } from "kysely";
import { type AuditTables, BLOCK_SIZE, type Events, SEARCHED_COLUMNS } from "./event-table.js";
import { forGramsOf, probesOf } from "./grams.js";

// A block's text filter is a Bloom filter of grams for each of its parts, laid side by side: a gram's hash picks a cell,
// which has a bit for each part. It is stored in slices, as base64, so that SQL can pick out a cell and read little else.

export const PARTS = 48;
const PART_SIZE = Math.ceil(BLOCK_SIZE / PARTS);
const CELL_BYTES = PARTS / 8;
const CELL_CHARS = PARTS / 6;
const SLICES = 256;

type Reader = Kysely<AuditTables>;

/** The first id of a part, and the one after its last. */
export type Stretch = [from: number, to: number];

function stretchOf(block: number, part: number): Stretch {
  const idAt = (edge: number): number => block * BLOCK_SIZE + Math.min(edge * PART_SIZE, BLOCK_SIZE);
  return [idAt(part), idAt(part + 1)];
}

async function textOf(reader: Reader, [from, to]: Stretch): Promise<Buffer> {
  const columns = SEARCHED_COLUMNS.map((column) => sql`coalesce(${sql.ref(column)}, '')`);
  const { text } = await reader
    .selectFrom("audit_events")
    .select(sql<string | null>`string_agg(${sql.join(columns, sql` || `)}, '')`.as("text"))
    .where("id", ">=", from)
    .where("id", "<", to)
    .executeTakeFirstOrThrow();
  return Buffer.from(text ?? "");
}

/** Has a bit for each byte of the block's text. It is made a part at a time, so that no call is held up. */
export async function textFilterOf(reader: Reader, block: number): Promise<AuditTables["audit_text"][]> {
  const texts: Buffer[] = [];
  for (let part = 0; part < PARTS; part++) texts.push(await textOf(reader, stretchOf(block, part)));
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
export async function stretchesWith(reader: Reader, search: string, blocks: number[]): Promise<Map<number, Stretch[]>> {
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
      const stretches: Stretch[] = [];
      for (let part = 0; part < PARTS; part++)
        if ((inAll[part >> 3] as number) & (1 << (part & 7))) stretches.push(stretchOf(block, part));
      return [block, stretches];
    }),
  );
}

/**
 * Either database would rather scan the whole log in order of id. SQLite keeps to the order of a cross join, and
 * PostgreSQL plans a subquery with an offset by itself.
 */
export function eventsAlong(reader: Reader, stretches: Stretch[]): Events {
  const ranges = sql.raw(`(values ${stretches.map(([from, to]) => `(${from}, ${to})`).join(", ")})`);
  const within = sql<boolean>`id >= stretches.column1 and id < stretches.column2`;
  const from = reader.selectFrom(ranges.as("stretches"));
  if (dialectOf(reader) === "sqlite") return from.crossJoin("audit_events").where(within) as never;
  return from.crossJoinLateral(sql`(select * from audit_events where ${within} offset 0)`.as("audit_events")) as never;
}
