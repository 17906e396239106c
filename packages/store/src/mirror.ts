import { PosternError, Serial } from "@postern/core";
import type { SelectQueryBuilder } from "kysely";
import type { Locks } from "./locks.js";

/**
 * Makes what is in memory match the rows with these keys, or else all rows. It may be given rows that have not
 * changed. Requests wait for it, so it awaits nothing but its queries.
 */
export type Load = (keys: readonly string[] | undefined) => Promise<void>;

const MAX_KEYS = 2000;

/** Narrows a query to what a `Load` was asked for. */
export function among<Tables, Table extends keyof Tables, Output>(
  query: SelectQueryBuilder<Tables, Table, Output>,
  column: keyof Tables[Table] & string,
  keys: readonly string[] | undefined,
): SelectQueryBuilder<Tables, Table, Output> {
  return keys ? query.where(column as never, "in", keys as never) : query;
}

/** Keeps a copy in memory in step with what other replicas write. Its owner applies its own changes itself. */
export class Mirror {
  readonly #name: string;
  readonly #locks: Locks;
  readonly #load: Load;
  readonly #turns = new Serial();
  #stale: Set<string> | "all" | undefined;
  #queued: Promise<void> | undefined;
  #loading: Promise<void> | undefined;

  constructor(name: string, locks: Locks, load: Load) {
    this.#name = name;
    this.#locks = locks;
    this.#load = load;
  }

  /** Loads the row with that key, or else all, and resolves once that is done. */
  reload(key?: string): Promise<void> {
    this.#stale ??= new Set();
    if (key === undefined || this.#stale === "all" || this.#stale.add(key).size > MAX_KEYS) this.#stale = "all";
    return this.current() as Promise<void>;
  }

  /** Resolves once every change that has been heard of is loaded. Undefined if that is so already. */
  current(): Promise<void> | undefined {
    if (this.#stale) {
      this.#queued ??= this.#turns.run(() => {
        this.#queued = undefined;
        return this.#loadStale();
      });
    }
    return this.#queued ?? this.#loading;
  }

  /** Runs `change` with the copy up to date, while no replica makes another. */
  run<Result>(change: () => Result | Promise<Result>): Promise<Result> {
    return this.#locks.with(this.#name, () =>
      this.#turns.run(async () => {
        await this.#loadStale();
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

  async #loadStale(): Promise<void> {
    const stale = this.#stale;
    if (!stale) return;
    this.#stale = undefined;
    this.#loading = this.#load(stale === "all" ? undefined : [...stale]);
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
