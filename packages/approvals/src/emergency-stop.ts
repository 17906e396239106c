import { isoTime, type Peers, PosternError, type Principal } from "@postern/core";
import { type Store, TableCache } from "@postern/store";
import { APPROVAL_SCHEMA, type Tables } from "./tables.js";

type Stop = Tables["emergency_stop"];

const ONLY_ROW = "1";
const PULLED = "emergency stop";

/** The kill switch. While it is on, no tool call or turn runs, but administration works. It survives a restart. */
export class EmergencyStop {
  readonly #table: TableCache<Stop, Stop>;
  readonly #peers: Peers | undefined;
  readonly #listeners = new Set<(reason: PosternError) => void>();

  static async open(store: Store): Promise<EmergencyStop> {
    const stop = new EmergencyStop(store);
    await stop.#table.reload();
    return stop;
  }

  private constructor(store: Store) {
    this.#table = new TableCache({
      store,
      schema: APPROVAL_SCHEMA,
      table: "emergency_stop",
      key: "id",
      decode: (row) => row,
      onChange: () => this.current && this.#cancelRunning(),
    });
    this.#peers = store.peers;
    store.peers?.on(PULLED, () => this.#table.reload());
  }

  get current(): Stop | undefined {
    return this.#table.get(ONLY_ROW);
  }

  /** Calls `listener` when the stop is pulled, here or on another replica, so that it cancels its running work. */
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
    await this.#table.run(() => {
      const stop = this.current ?? {
        id: Number(ONLY_ROW),
        stopped_at: Date.now(),
        stopped_by: by.name,
        reason: reason ?? null,
      };
      this.#table.set(ONLY_ROW, stop);
      return this.#table.save(stop, stop);
    });
    // Wait for the other replicas: they could miss a stop that is released straight away.
    await this.#peers?.askAll(PULLED);
  }

  release(): Promise<void> {
    return this.#table.run(() => this.#table.remove(ONLY_ROW));
  }

  #cancelRunning(): void {
    const cancelled = new PosternError("halted", "An emergency stop cancelled the call. It may have had an effect.");
    for (const listener of this.#listeners) listener(cancelled);
  }
}
