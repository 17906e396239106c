import Database from "better-sqlite3";
import { createPrivately } from "./private-file.js";

/**
 * Takes an exclusive lock and returns its release function, or undefined if the lock is held. The OS releases the lock
 * when the process dies, so it can't go stale. Node has no file locks, so this uses SQLite's.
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
