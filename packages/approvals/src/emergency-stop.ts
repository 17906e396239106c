import { isoTime, type Peers, PosternError, type Principal } from "@postern/core";
import type { Mirror, Store } from "@postern/store";
import type { Database, Tables } from "./tables.js";

type Stop = Tables["emergency_stop"];

const PULLED = "emergency stop";

/** While it is pulled, nothing runs; administration goes on. It outlasts a restart. */
export class EmergencyStop {
  current: Stop | undefined;
  readonly #db: Database;
  readonly #mirror: Mirror;
  readonly #peers: Peers | undefined;
  readonly #listeners = new Set<(reason: PosternError) => void>();
  #unsaved = false;

  static async open(store: Store, db: Database): Promise<EmergencyStop> {
    const stop = new EmergencyStop(store, db);
    await stop.#mirror.reload();
    return stop;
  }

  private constructor(store: Store, db: Database) {
    this.#db = db;
    this.#mirror = store.mirror(["emergency_stop"], () => this.#load());
    this.#peers = store.peers;
    store.peers?.on(PULLED, () => this.#mirror.reload());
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

  /** Takes effect before it is stored, and holds even if it can't be. Resolves once every replica has stopped. */
  async pull(by: Principal, reason: string | undefined): Promise<void> {
    await this.#mirror.run(async () => {
      const stop = this.current ?? { id: 1, stopped_at: Date.now(), stopped_by: by.name, reason: reason ?? null };
      this.#unsaved = true;
      this.#halt(stop);
      await this.#db
        .insertInto("emergency_stop")
        .values(stop)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      this.#unsaved = false;
    });
    // Else a stop that is ended at once could pass a replica by.
    await this.#peers?.askAll(PULLED);
  }

  release(): Promise<void> {
    return this.#mirror.run(async () => {
      await this.#db.deleteFrom("emergency_stop").execute();
      [this.current, this.#unsaved] = [undefined, false];
    });
  }

  #halt(stop: Stop): void {
    this.current = stop;
    const cancelled = new PosternError("halted", "An emergency stop cancelled the call. It may have had an effect.");
    for (const listener of this.#listeners) listener(cancelled);
  }

  async #load(): Promise<void> {
    const stored = await this.#db.selectFrom("emergency_stop").selectAll().executeTakeFirst();
    this.#unsaved &&= !stored;
    if (stored) this.#halt(stored);
    else if (!this.#unsaved) this.current = undefined;
  }
}
