import { type Cancellation, InFlightSet, type Limits, PosternError, type Principal } from "@postern/core";

/** Below this weight a call is bounded by `calls_per_key` alone, and is never refused for what others hold. */
const LARGE_FROM_BYTES = 262_144;

/** The calls that are running, so that they can be limited, cancelled and waited for. */
export class CallsInFlight {
  readonly #limits: Limits;
  readonly #byPrincipal = new Map<string, InFlightSet<Cancellation>>();
  readonly #large = new Map<Cancellation, { id: string; weight: number }>();
  #count = 0;
  #onDrained: (() => void) | undefined;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** `weight` is the memory that its request holds. */
  enter({ id, name }: Principal, call: Cancellation, weight: number): void {
    if (this.#onDrained)
      throw new PosternError("unavailable", "The gateway is shutting down.", { retryAfterSeconds: 1 });
    let calls = this.#byPrincipal.get(id);
    if (!calls) {
      calls = new InFlightSet();
      this.#byPrincipal.set(id, calls);
    }
    if (calls.size >= this.#limits.calls_per_key) {
      const message = `The key "${name}" already has ${calls.size} calls in flight (limits.calls_per_key).`;
      throw new PosternError("rate_limited", message, { retryAfterSeconds: 1 });
    }
    if (weight >= LARGE_FROM_BYTES) this.#weigh(id, call, weight);
    calls.add(call);
    this.#count++;
  }

  /** Does nothing for a call that never entered. */
  leave({ id }: Principal, call: Cancellation): void {
    if (this.#large.size > 0) this.#large.delete(call);
    if (this.#byPrincipal.get(id)?.delete(call) && --this.#count === 0) this.#onDrained?.();
  }

  /** Cancels one principal's calls, or else everyone's. */
  cancel(reason: PosternError, principalId?: string): void {
    const groups = principalId ? [this.#byPrincipal.get(principalId) ?? []] : this.#byPrincipal.values();
    for (const calls of groups) for (const call of calls) call.cancel(reason);
  }

  /** Admits no more, and resolves when the last has left. */
  drain(): Promise<void> {
    return new Promise((resolve) => {
      this.#onDrained = resolve;
      if (this.#count === 0) resolve();
    });
  }

  /** A call that is alone always has room, so that a retry can succeed whatever `message_size` allows. */
  #weigh(id: string, call: Cancellation, weight: number): void {
    const most = this.#limits.large_calls_memory;
    let [all, own] = [0, 0];
    for (const other of this.#large.values()) {
      all += other.weight;
      if (other.id === id) own += other.weight;
    }
    if ((all > 0 && all + weight > most) || (own > 0 && own + weight > most / 2)) {
      const message = `Too many large calls are in flight (limits.large_calls_memory is ${most} bytes, and half of that for one key).`;
      throw new PosternError("rate_limited", message, { retryAfterSeconds: 1 });
    }
    this.#large.set(call, { id, weight });
  }
}
