import { PosternError } from "../errors.js";
import { formatDuration } from "../input/quantities.js";
import { Cancellation } from "./cancellation.js";

/** A timer this late means that the process was paused or stalled. */
const PAUSED_MS = 100;
const MIN_GRACE_MS = 1000;

/**
 * A timeout that tolerates process pauses. After a pause, timers fire before input is read, though the answer may
 * already be waiting. So a timer that fires late is extended once, to make up for the lost time.
 */
export class Deadline {
  #timer: NodeJS.Timeout;

  constructor(ms: number, expire: () => void) {
    const dueAt = performance.now() + ms;
    this.#timer = setTimeout(() => {
      const lateBy = performance.now() - dueAt;
      if (lateBy < PAUSED_MS) expire();
      else this.#timer = setTimeout(expire, Math.min(lateBy, Math.max(ms, MIN_GRACE_MS)));
    }, ms);
  }

  clear(): void {
    clearTimeout(this.#timer);
  }

  /** Lets the process exit while the timer is pending. */
  unref(): void {
    this.#timer.unref();
  }
}

/** `AbortSignal.timeout`, on a `Deadline`. */
export function timeoutSignal(ms: number): AbortSignal {
  const controller = new AbortController();
  new Deadline(ms, () => controller.abort(new DOMException("It timed out", "TimeoutError"))).unref();
  return controller.signal;
}

/** Runs `work` with a cancellation that fires when the named limit passes. `work` must heed it. */
export async function withTimeout<T, Name extends string>(
  limits: Record<NoInfer<Name>, number>,
  limit: Name,
  work: (deadline: Cancellation) => Promise<T>,
): Promise<T> {
  const deadline = new Cancellation();
  const expire = (): void =>
    deadline.cancel(new PosternError("timeout", `no answer within ${formatDuration(limits[limit])} (limits.${limit})`));
  const timer = new Deadline(limits[limit], expire);
  try {
    return await work(deadline);
  } finally {
    timer.clear();
  }
}

/** Waits for `work` to settle, but no longer than `ms`. Says whether it did. */
export function settlesWithin(work: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = new Deadline(ms, () => resolve(false));
    const settled = (): void => {
      timer.clear();
      resolve(true);
    };
    work.then(settled, settled);
  });
}

/** Runs the jobs given to it one after another, whether or not they fail. */
export class Serial {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(job: () => T | Promise<T>): Promise<T> {
    const result = this.#last.then(job);
    this.#last = result.catch(() => {});
    return result;
  }
}
