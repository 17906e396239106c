import Database from "better-sqlite3";
import { createPrivately } from "./private-file.js";

/**
 * Takes an exclusive lock and gives the function that releases it, or undefined if it is held. The system releases
 * it when the process dies, so it can't go stale. Node has no file locks of its own; SQLite lends us its.
 */
export function tryLock(file: string): (() => void) | undefined {
  createPrivately(file);
  const lock = new Database(file, { timeout: 0 });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return () => void lock.close();
  } catch (error) {
    lock.close();
    if (error instanceof Database.SqliteError && error.code === "SQLITE_BUSY") return undefined;
    throw error;
  }
}
