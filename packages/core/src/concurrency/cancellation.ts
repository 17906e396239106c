import type { PosternError } from "../errors.js";

type Listener = (reason: PosternError) => void;

interface Waiter<T> {
  resolve: ((value: T) => void) | undefined;
  reject: ((error: unknown) => void) | undefined;
}

/** A separate function, so that the callbacks on `work` capture only `waiter`. */
function follow<T>(work: Promise<T>, waiter: Waiter<T>): void {
  work.then(
    (value) => waiter.resolve?.(value),
    (error: unknown) => waiter.reject?.(error),
  );
}

/** Does an AbortController's job at a fraction of its cost, and makes a real signal only when asked for one. */
export class Cancellation {
  reason: PosternError | undefined;
  #listeners: Listener[] = [];
  #signal: AbortSignal | undefined;

  cancel(reason: PosternError): void {
    if (this.reason) return;
    this.reason = reason;
    for (const listener of this.#listeners.splice(0)) listener(reason);
  }

  /** Runs at once if already cancelled. */
  onCancel(listener: Listener): void {
    if (this.reason) listener(this.reason);
    else this.#listeners.push(listener);
  }

  /** Settles as `work` does, or rejects as soon as this is cancelled. */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const waiter: Waiter<T> = { resolve, reject };
      follow(work, waiter);
      this.onCancel((reason) => {
        reject(reason);
        // `work` may stay pending for long, and the reason's stack keeps the whole of a cancelled request in memory.
        waiter.resolve = waiter.reject = undefined;
      });
    });
  }

  get signal(): AbortSignal {
    if (!this.#signal) {
      const controller = new AbortController();
      this.onCancel((reason) => controller.abort(reason));
      this.#signal = controller.signal;
    }
    return this.#signal;
  }
}
