import { setTimeout as sleep } from "node:timers/promises";
import { ChatError, isFailure } from "./chat-api.js";

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 10_000;
/** Asking again won't mend a token, and Discord blocks an address that keeps sending a wrong one. */
const BAD_TOKEN_RETRY_MS = 60_000;

/** Waits for `ms`, or until `signal` is aborted. Never rejects. */
export const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(Math.min(ms, 2 ** 31 - 1), undefined, { signal }).catch(() => {});

/** How long to wait after this many failures in a row, of which `thrown` is the last. */
export function retryDelay(failures: number, thrown?: unknown): number {
  const backoff = Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), MAX_RETRY_MS);
  if (!(thrown instanceof ChatError)) return backoff;
  return Math.max(backoff, thrown.retryAfterMs, thrown.kind === "bad_token" ? BAD_TOKEN_RETRY_MS : 0);
}

/** Repeats `attempt` until it succeeds, and reports its first failure. Throws a refusal, or when `signal` is aborted. */
export async function untilDone<Result>(
  attempt: () => Promise<Result>,
  signal: AbortSignal,
  onFirstFailure: (thrown: unknown) => unknown,
): Promise<Result> {
  for (let failures = 1; ; failures++) {
    signal.throwIfAborted();
    try {
      return await attempt();
    } catch (thrown) {
      if (isFailure(thrown, "forbidden", "unknown_chat")) throw thrown;
      if (failures === 1) onFirstFailure(thrown);
      await pause(retryDelay(failures, thrown), signal);
    }
  }
}
