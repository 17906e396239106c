import { Cancellation } from "./cancellation.js";
import { PosternError } from "./errors.js";
import type { Limits } from "./limits.js";
import { formatDuration } from "./quantities.js";

/** Runs `work` with a cancellation that fires when the named limit passes. `work` must heed it. */
export async function withTimeout<T>(
  limits: Limits,
  limit: "connect_timeout" | "start_timeout" | "question_timeout",
  work: (deadline: Cancellation) => Promise<T>,
): Promise<T> {
  const deadline = new Cancellation();
  const expire = (): void =>
    deadline.cancel(new PosternError("timeout", `no answer within ${formatDuration(limits[limit])} (limits.${limit})`));
  const timer = setTimeout(expire, limits[limit]);
  try {
    return await work(deadline);
  } finally {
    clearTimeout(timer);
  }
}

/** Waits for `work` to settle, but no longer than `ms`. Says whether it did. */
export function settlesWithin(work: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    const settled = (): void => {
      clearTimeout(timer);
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
