import { type Cancellation, InFlightSet, MemoryBudget, PosternError, type Principal } from "@postern/core";
import type { Limits } from "../limits.js";

/** The calls that are running, so that they can be limited, cancelled and waited for. */
export class CallsInFlight {
  readonly #limits: Limits;
  readonly #byPrincipal = new Map<string, InFlightSet<Cancellation>>();
  readonly #memory: MemoryBudget;
  #count = 0;
  #onDrained: (() => void) | undefined;

  constructor(limits: Limits) {
    this.#limits = limits;
    this.#memory = new MemoryBudget(limits);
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
    this.#memory.hold(call, id, weight);
    calls.add(call);
    this.#count++;
  }

  /** Does nothing for a call that never entered. */
  leave({ id }: Principal, call: Cancellation): void {
    this.#memory.release(call);
    if (this.#byPrincipal.get(id)?.delete(call) && --this.#count === 0) this.#onDrained?.();
  }

  /** Cancels one principal's calls, or else everyone's. */
  cancel(reason: PosternError, principalId?: string): void {
    const groups = principalId ? [this.#byPrincipal.get(principalId) ?? []] : this.#byPrincipal.values();
    for (const calls of groups) for (const call of calls) call.cancel(reason);
  }

  /** Refuses new calls, and resolves when the last running call has ended. */
  drain(): Promise<void> {
    return new Promise((resolve) => {
      this.#onDrained = resolve;
      if (this.#count === 0) resolve();
    });
  }
}
