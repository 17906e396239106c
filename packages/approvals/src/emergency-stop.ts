import { isoTime, PosternError, type Principal, Serial } from "@postern/core";
import type { Database, Tables } from "./tables.js";

type Stop = Tables["emergency_stop"];

/** While it is pulled, nothing runs; administration goes on. It outlasts a restart. */
export class EmergencyStop {
  current: Stop | undefined;
  readonly #db: Database;
  readonly #writes = new Serial();
  readonly #listeners = new Set<(reason: PosternError) => void>();

  static async open(db: Database): Promise<EmergencyStop> {
    const stop = new EmergencyStop(db);
    stop.current = await db.selectFrom("emergency_stop").selectAll().executeTakeFirst();
    return stop;
  }

  private constructor(db: Database) {
    this.#db = db;
  }

  /** Tells `listener` to cancel whatever it has running. */
  onPull(listener: (reason: PosternError) => void): void {
    this.#listeners.add(listener);
  }

  check(): void {
    if (!this.current) return;
    const since = isoTime(this.current.stopped_at);
    throw new PosternError(
      "stopped",
      `Postern has been under an emergency stop since ${since}, so nothing was run. An administrator can end it with: postern resume`,
    );
  }

  /** Takes effect before it is stored, and holds even if it can't be. */
  pull(by: Principal, reason: string | undefined): Promise<void> {
    return this.#writes.run(async () => {
      this.current ??= { id: 1, stopped_at: Date.now(), stopped_by: by.name, reason: reason ?? null };
      const cancelled = new PosternError("halted", "An emergency stop cancelled the call. It may have had an effect.");
      for (const listener of this.#listeners) listener(cancelled);
      await this.#db
        .insertInto("emergency_stop")
        .values(this.current)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    });
  }

  release(): Promise<void> {
    return this.#writes.run(async () => {
      await this.#db.deleteFrom("emergency_stop").execute();
      this.current = undefined;
    });
  }
}
