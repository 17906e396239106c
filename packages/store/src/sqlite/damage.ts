import { closeSync, openSync, readSync, statSync } from "node:fs";
import { messageOf } from "@postern/core";
import { sql } from "kysely";
import { isBlank } from "../migrate.js";
import { openSqliteReader } from "./reader.js";

const HEADER_BYTES = 100;
const PAGE_SIZE_AT = 16;
const PAGE_COUNT_AT = 28;

const sizeOf = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.size;

/** Reports a file that is missing or too short. SQLite would treat it as new, and delete its write-ahead log. */
function faultOfSize(file: string): string | undefined {
  const size = sizeOf(file);
  if (size === undefined) return "it is missing";
  if (size >= HEADER_BYTES) return undefined;
  return size === 0 ? "it is empty" : `it is cut short, to ${size} bytes`;
}

/**
 * The first thing that SQLite finds wrong with a gateway's database. This reads every page, on a thread of its own, and
 * writes nothing. A "full" check also compares indexes with their tables, and follows foreign keys.
 */
export async function damageIn(file: string, depth: "quick" | "full"): Promise<string | undefined> {
  const fault = faultOfSize(file);
  if (fault) return fault;
  // A new connection, as one in use would answer from its cache.
  const db = openSqliteReader(file);
  try {
    if (await isBlank(db)) return "it has none of a gateway's tables";
    const check = depth === "full" ? sql`pragma integrity_check(1)` : sql`pragma quick_check(1)`;
    const [finding] = Object.values((await check.execute(db)).rows[0] as Record<string, string>);
    if (finding !== "ok") return finding?.replace(/^\*{3}.*\n/, "");
    if (depth === "quick") return undefined;
    const orphans = sql<{ table: string; parent: string }>`select * from pragma_foreign_key_check limit 1`;
    const [orphan] = (await orphans.execute(db)).rows;
    return orphan && `a row of ${orphan.table} belongs to one of ${orphan.parent} that is missing`;
  } catch (error) {
    return messageOf((error as Error).cause ?? error);
  } finally {
    await db.destroy();
  }
}

/**
 * Reports a database file that is missing or truncated. Reads only the header, unless a crash left a write-ahead log
 * that may hold the rest. This process must not have the file open: reading it drops SQLite's locks.
 */
export async function truncationOf(file: string): Promise<string | undefined> {
  const fault = faultOfSize(file);
  if (fault) return fault;
  const [header, descriptor] = [Buffer.alloc(HEADER_BYTES), openSync(file, "r")];
  readSync(descriptor, header);
  closeSync(descriptor);
  if (!header.toString("latin1").startsWith("SQLite format 3\0")) return "it is not a SQLite database";
  // The largest page size is written as 1.
  const pageSize = header.readUInt16BE(PAGE_SIZE_AT) === 1 ? 65_536 : header.readUInt16BE(PAGE_SIZE_AT);
  const [size, expected] = [Number(sizeOf(file)), pageSize * header.readUInt32BE(PAGE_COUNT_AT)];
  if (size >= expected) return undefined;
  return sizeOf(`${file}-wal`) ? damageIn(file, "quick") : `it is cut short, to ${size} of ${expected} bytes`;
}

/** Whether an error of SQLite's says that the file is damaged. */
export function isCorruption(error: unknown): boolean {
  return /^SQLITE_(?:CORRUPT|NOTADB)/.test(String(Object(error).code));
}
