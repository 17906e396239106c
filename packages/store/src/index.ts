import type { Logger } from "@postern/core";
import type { Store } from "./store.js";

export { copyRows } from "./copy-rows.js";
export { createIndex, createTable } from "./create-table.js";
export { addSourceColumn, DeclaredTable, type DeclaredTableOptions } from "./declared-table.js";
export { type Dialect, dialectOf } from "./dialect.js";
export type { Lock, Locks } from "./locks.js";
export { isBlank } from "./migrate.js";
export { readColumns, rewriteColumns } from "./named-columns.js";
export { damageIn, isCorruption, truncationOf } from "./sqlite/damage.js";
export { tryLock } from "./sqlite/file-lock.js";
export { type Snapshot, snapshotOf } from "./sqlite/snapshot.js";
export { openSqliteStore } from "./sqlite/sqlite-store.js";
export type { Migration, Row, Schema, Sealer, Store, Write } from "./store.js";
export { type CacheChange, TableCache, type TableCacheOptions } from "./table-cache.js";
export type { TableWatcher } from "./table-watcher.js";
export { Tickets } from "./tickets.js";

/** pg is loaded on first use. */
export async function openPostgresStore(url: string, logger?: Logger): Promise<Store> {
  return (await import("./postgres/postgres-store.js")).PostgresStore.open(url, logger);
}
