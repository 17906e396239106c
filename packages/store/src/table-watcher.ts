import { PosternError, Serial } from "@postern/core";
import type { Locks } from "./locks.js";

/**
 * Receives the `notifyKey` of each row that another replica changed; undefined means any row. Some of the rows may be
 * unchanged. Requests wait for the handler, so it must await nothing but its own queries.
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
  readonly #serial = new Serial();
  #stale: Set<string> | "all" | undefined;
  #queued: Promise<void> | undefined;
  #loading: Promise<void> | undefined;

  constructor(name: string, locks: Locks, onChange: ChangeHandler) {
    this.#name = name;
    this.#locks = locks;
    this.#onChange = onChange;
  }

  /** Marks one row, or with no key all rows, as stale. The handler reloads them before the next request or change. */
  invalidate(key?: string): void {
    this.#stale ??= new Set();
    if (key === undefined || this.#stale === "all" || this.#stale.add(key).size > MAX_KEYS) this.#stale = "all";
  }

  /** Like `invalidate`, and resolves once the handler has run. Awaiting it inside `run` would deadlock. */
  reload(key?: string): Promise<void> {
    this.invalidate(key);
    return this.current() as Promise<void>;
  }

  /** Resolves once every notified change has been loaded. Undefined if none is outstanding. */
  current(): Promise<void> | undefined {
    if (this.#stale) {
      this.#queued ??= this.#serial.run(() => {
        this.#queued = undefined;
        return this.#handleStale();
      });
    }
    return this.#queued ?? this.#loading;
  }

  /** Loads any stale rows and then runs `change`, under a lock shared by all replicas. Not reentrant. */
  run<Result>(change: () => Result | Promise<Result>): Promise<Result> {
    return this.#locks.with(this.#name, () =>
      this.#serial.run(async () => {
        await this.#handleStale();
        try {
          return await change();
        } catch (error) {
          // The write may have been committed even though its response was lost.
          if (error instanceof PosternError && error.code === "unavailable") this.#stale = "all";
          throw error;
        }
      }),
    );
  }

  /** Resolves once the queued loads and changes have ended. Makes no query of its own. */
  idle(): Promise<void> {
    return this.#serial.run(() => {});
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
