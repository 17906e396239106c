import { PosternError, Serial } from "@postern/core";
import type { Locks } from "./locks.js";

/**
 * Told which rows another replica changed, by their `notifyKey`; undefined means that any may have. It may be given
 * rows that have not changed. Requests wait for it, so it must await nothing but its own queries.
 */
export type ChangeHandler = (keys: readonly string[] | undefined) => Promise<void>;

const MAX_KEYS = 2000;

/**
 * Reports other replicas' writes to some tables, and lets replicas take turns at changing them. This replica's own
 * writes are not reported. To hold a table's rows in memory, use `TableCache`, which is built on this.
 */
export class TableWatcher {
  readonly #name: string;
  readonly #locks: Locks;
  readonly #onChange: ChangeHandler;
  readonly #turns = new Serial();
  #stale: Set<string> | "all" | undefined;
  #queued: Promise<void> | undefined;
  #loading: Promise<void> | undefined;

  constructor(name: string, locks: Locks, onChange: ChangeHandler) {
    this.#name = name;
    this.#locks = locks;
    this.#onChange = onChange;
  }

  /** Has the handler told of the row with that key, or else of all rows, before the next request or change. */
  invalidate(key?: string): void {
    this.#stale ??= new Set();
    if (key === undefined || this.#stale === "all" || this.#stale.add(key).size > MAX_KEYS) this.#stale = "all";
  }

  /** Like `invalidate`, and resolves once the handler has run. Awaiting it inside `run` would deadlock. */
  reload(key?: string): Promise<void> {
    this.invalidate(key);
    return this.current() as Promise<void>;
  }

  /** Resolves once every change that has been heard of is loaded. Undefined if that is so already. */
  current(): Promise<void> | undefined {
    if (this.#stale) {
      this.#queued ??= this.#turns.run(() => {
        this.#queued = undefined;
        return this.#handleStale();
      });
    }
    return this.#queued ?? this.#loading;
  }

  /** Runs `change` once every reported change is handled, while no replica runs another. Not reentrant. */
  run<Result>(change: () => Result | Promise<Result>): Promise<Result> {
    return this.#locks.with(this.#name, () =>
      this.#turns.run(async () => {
        await this.#handleStale();
        try {
          return await change();
        } catch (error) {
          // A write whose answer was lost may have been made.
          if (error instanceof PosternError && error.code === "unavailable") this.#stale = "all";
          throw error;
        }
      }),
    );
  }

  /** Resolves once what is under way has ended. It needs no database. */
  idle(): Promise<void> {
    return this.#turns.run(() => {});
  }

  async #handleStale(): Promise<void> {
    const stale = this.#stale;
    if (!stale) return;
    this.#stale = undefined;
    this.#loading = this.#onChange(stale === "all" ? undefined : [...stale]);
    try {
      await this.#loading;
    } catch (error) {
      this.#stale = "all";
      throw error;
    } finally {
      this.#loading = undefined;
    }
  }
}
