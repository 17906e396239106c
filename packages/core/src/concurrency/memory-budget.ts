import { PosternError } from "../errors.js";
import type { Limits } from "../limits.js";

/** Limits the total memory of large requests in flight to `limits.large_calls_memory`. */
export class MemoryBudget {
  /** A smaller request is not counted, and so is never refused because of other requests. */
  static readonly LARGE_FROM_BYTES = 262_144;
  readonly #limits: Limits;
  readonly #held = new Map<object, { principalId: string; bytes: number }>();

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Reserves `bytes`, or throws `rate_limited`. A lone holder of any size fits, so a retry can succeed. */
  hold(holder: object, principalId: string, bytes: number): void {
    if (bytes < MemoryBudget.LARGE_FROM_BYTES) return;
    this.#held.delete(holder);
    const most = this.#limits.large_calls_memory;
    let [all, own] = [0, 0];
    for (const other of this.#held.values()) {
      all += other.bytes;
      if (other.principalId === principalId) own += other.bytes;
    }
    if ((all > 0 && all + bytes > most) || (own > 0 && own + bytes > most / 2)) {
      const message = `Too many large calls are in flight (limits.large_calls_memory is ${most} bytes, and half of that for one key).`;
      throw new PosternError("rate_limited", message, { retryAfterSeconds: 1 });
    }
    this.#held.set(holder, { principalId, bytes });
  }

  release(holder: object): void {
    if (this.#held.size > 0) this.#held.delete(holder);
  }
}
