import { formatDuration } from "@postern/core";
import { isInputRequired, type Relayed, type Reply } from "@postern/mcp-wire";
import type { Limits } from "../limits.js";
import type { ConnectionRouter } from "./connection-router.js";
import type { ReconnectingConnection } from "./reconnecting-connection.js";
import { UsageTracker } from "./usage-tracker.js";

/** The longest that a server which was started only to be read is kept, for any call that was waiting for its lists. */
const MAX_UNCALLED_MS = 250;
const MAX_CHECK_INTERVAL_MS = 250;
const MIN_CHECK_INTERVAL_MS = 10;

export interface IdleStopperOptions {
  limits: Limits;
  router: ConnectionRouter;
  isReadingLists(): boolean;
  /** Called when its last connection has been closed. */
  onStopped(): void;
}

/**
 * Closes a server's connections once they have gone unused for its `idle_timeout`: a key's own when that key has not
 * used it, and the shared ones when nobody has. A call counts from before it has a connection, so none is ever closed
 * under it.
 */
export class IdleStopper {
  /** Undefined if the server has no `idle_timeout`. */
  timeoutMs: number | undefined;
  readonly #options: IdleStopperOptions;
  readonly #usage = new UsageTracker();
  /** When a server that was already running was given a timeout. Its earlier use was not tracked. */
  #trackedSince = Number.NEGATIVE_INFINITY;
  #timer: NodeJS.Timeout | undefined;

  constructor(options: IdleStopperOptions) {
    this.#options = options;
  }

  setTimeout(ms: number | undefined): void {
    if (ms === this.timeoutMs) return;
    const { isRunning } = this.#options.router;
    if (this.timeoutMs === undefined && isRunning) this.#trackedSince = performance.now();
    this.timeoutMs = ms;
    this.close();
    if (isRunning) this.watch();
  }

  /** Starts checking, and goes on until the server has stopped. */
  watch(): void {
    const { timeoutMs } = this;
    if (timeoutMs === undefined) return;
    const interval = Math.max(MIN_CHECK_INTERVAL_MS, Math.min(timeoutMs / 4, MAX_CHECK_INTERVAL_MS));
    this.#timer ??= setInterval(() => this.#check(timeoutMs), interval).unref();
  }

  /** Keeps a principal's connections open until the returned function is called. */
  hold(principalId: string): () => void {
    return this.#usage.begin(principalId);
  }

  /** Keeps a principal's connections open during a call, and while the client answers a question that ended it. */
  async during(principalId: string, { params }: Relayed, call: () => Promise<Reply>): Promise<Reply> {
    const release = this.hold(principalId);
    if (params.get("requestState") ?? params.get("inputResponses")) this.#usage.retryArrived(principalId);
    try {
      const reply = await call();
      const { question_timeout, session_timeout } = this.#options.limits;
      if (isInputRequired(reply)) this.#usage.expectRetry(principalId, question_timeout ?? session_timeout);
      return reply;
    } finally {
      release();
    }
  }

  close(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #check(timeoutMs: number): void {
    const { router, isReadingLists, onStopped } = this.#options;
    const now = performance.now();
    const users = this.#usage.usersWithin(timeoutMs);
    const isUnused = (connection: ReconnectingConnection, ownerId?: string): boolean => {
      if (!connection.idle || now - this.#trackedSince < timeoutMs) return false;
      if (ownerId === undefined ? users.size > 0 || isReadingLists() : users.has(ownerId)) return false;
      const { current } = connection;
      if (!current) return true;
      const wasCalled = current.attribution.onlyUser !== undefined;
      if (wasCalled) return now - current.usedAt >= timeoutMs;
      return now - current.answeredAt >= Math.min(timeoutMs, MAX_UNCALLED_MS);
    };
    router.stopUnused(isUnused, `it was not used for ${formatDuration(timeoutMs)}, its idle_timeout`);
    if (router.isRunning || users.size > 0) return;
    this.close();
    onStopped();
  }
}
