export { createTable } from "./create-table.js";
export { tryLock } from "./file-lock.js";
export { rewriteColumns } from "./rewrite-columns.js";
export { type Snapshot, snapshotOf } from "./snapshot.js";
export { openSqliteStore } from "./sqlite-store.js";
export type { Migration, Store, Write } from "./store.js";
