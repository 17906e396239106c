import type { Kysely } from "kysely";
import type { KeyRow, KeyTables } from "./key-table.js";

const SAVE_EVERY_MS = 30_000;

/** Notes when each key is used, and saves the times now and then, so that a request writes nothing. */
export class LastUse {
  readonly #db: Kysely<KeyTables>;
  /** Rows whose `last_used_at` is newer than the stored one. */
  readonly #unsaved = new Set<KeyRow>();
  // After a failure the rows stay unsaved, for the next try.
  readonly #timer = setInterval(() => this.#save().catch(() => {}), SAVE_EVERY_MS).unref();

  constructor(db: Kysely<KeyTables>) {
    this.#db = db;
  }

  note(row: KeyRow, now: number): void {
    row.last_used_at = now;
    this.#unsaved.add(row);
  }

  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#save();
  }

  async #save(): Promise<void> {
    // Every replica updates rows in the order of their ids, so that two can't deadlock.
    const rows = [...this.#unsaved].sort((a, b) => (a.id < b.id ? -1 : 1));
    if (rows.length === 0) return;
    const saved = new Map(rows.map((row) => [row, row.last_used_at]));
    await this.#db.transaction().execute(async (db) => {
      for (const { id, last_used_at } of rows) {
        await db
          .updateTable("api_keys")
          .set({ last_used_at })
          .where("id", "=", id)
          .where((is) => is("last_used_at", "is", null).or("last_used_at", "<", last_used_at))
          .execute();
      }
    });
    // A key that was used again meanwhile stays, for the next save.
    for (const [row, time] of saved) if (row.last_used_at === time) this.#unsaved.delete(row);
  }
}
