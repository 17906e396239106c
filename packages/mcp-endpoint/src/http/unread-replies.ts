import { type Limits, type Logger, PosternError, type Principal } from "@postern/core";
import type { QueueWatcher, SendQueue } from "./send-queue.js";

/** Time is counted in sweeps, so that a pause of the gateway's own is not held against its clients. */
const SWEEP_MS = 100;
/** Progress this early may only be the kernel's socket buffers filling, and not the client reading. */
const BUFFERING_MS = 500;
/** A client that has taken nothing for this long is behind, and its key may be refused. */
const BEHIND_MS = 1000;
/** A reply that has waited this long is behind, however steadily it is being read. */
const OVERDUE_MS = 10_000;
/**
 * How long a client may take nothing before its connection is dropped to make room. TCP shows a reader's progress only
 * in bursts, of over a megabyte on loopback, so it takes seconds to tell a slow client from one that has stopped.
 */
const STALLED_MS = { seenReading: 20_000, over: 6000, farOver: 3000 };
/** A key that holds so many times its share is far over it. */
const FAR_OVER = 3;
/** A connection that has taken nothing for this long is dropped even if there is room. */
export const ABANDONED_MS = 60_000;

interface WatchedQueue {
  readonly queue: SendQueue;
  slicesTaken: number;
  ageMs: number;
  quietMs: number;
  seenReading: boolean;
}

const bytesHeld = (all: Iterable<WatchedQueue>): number => [...all].reduce((sum, { queue }) => sum + queue.held, 0);

/**
 * Bounds the large replies that wait for their clients, by `limits.large_calls_memory`. A reply's size is not known
 * when its call is admitted, so a key that is over its share both loses its stalled connections and has new calls refused.
 */
export class UnreadReplies {
  readonly #limits: Limits;
  readonly #logger: Logger;
  readonly #byPrincipal = new Map<string, Map<SendQueue, WatchedQueue>>();
  #sweeper: NodeJS.Timeout | undefined;

  constructor({ limits, logger }: { limits: Limits; logger: Logger }) {
    this.#limits = limits;
    this.#logger = logger;
  }

  /** Counts queues against that principal's share. */
  watcherFor({ id }: Principal): QueueWatcher {
    return { watch: (queue) => this.#watch(id, queue), forget: (queue) => this.#forget(id, queue) };
  }

  /** Throws `rate_limited` if the replies that a principal is behind with fill its share. */
  checkRoom({ id, name }: Principal): void {
    const own = this.#byPrincipal.get(id);
    if (!own) return;
    const behind = bytesHeld([...own.values()].filter((each) => each.quietMs >= BEHIND_MS || each.ageMs >= OVERDUE_MS));
    if (behind < this.#share()) return;
    throw new PosternError(
      "rate_limited",
      `The key "${name}" has ${behind} bytes of replies that its clients have not read, which is over its share of limits.large_calls_memory. Read them or close those connections, then call again.`,
      { retryAfterSeconds: 1 },
    );
  }

  #watch(id: string, queue: SendQueue): void {
    const watched = { queue, slicesTaken: queue.slicesTaken, ageMs: 0, quietMs: 0, seenReading: false };
    this.#byPrincipal.set(id, (this.#byPrincipal.get(id) ?? new Map()).set(queue, watched));
    this.#sweeper ??= setInterval(() => this.#sweep(), SWEEP_MS).unref();
  }

  #forget(id: string, queue: SendQueue): void {
    const own = this.#byPrincipal.get(id);
    if (own?.delete(queue) && own.size === 0) this.#byPrincipal.delete(id);
  }

  /** Half of the limit or, where the keys together want more than all of it, the max-min fair share. */
  #share(): number {
    const half = this.#limits.large_calls_memory / 2;
    const wanted = [...this.#byPrincipal.values()].map((own) => Math.min(half, bytesHeld(own.values())));
    let left = 2 * half;
    for (const [served, bytes] of wanted.sort((one, other) => one - other).entries()) {
      const equalPart = left / (wanted.length - served);
      if (bytes > equalPart) return equalPart;
      left -= bytes;
    }
    return half;
  }

  #sweep(): void {
    const share = this.#share();
    for (const [id, own] of this.#byPrincipal) {
      for (const watched of own.values()) {
        const moved = watched.slicesTaken !== watched.queue.slicesTaken;
        watched.slicesTaken = watched.queue.slicesTaken;
        watched.seenReading ||= moved && watched.ageMs >= BUFFERING_MS;
        watched.ageMs += SWEEP_MS;
        watched.quietMs = moved ? 0 : watched.quietMs + SWEEP_MS;
      }
      this.#dropStalled(id, [...own.values()], share);
    }
    if (this.#byPrincipal.size > 0) return;
    clearInterval(this.#sweeper);
    this.#sweeper = undefined;
  }

  #dropStalled(principalId: string, own: WatchedQueue[], share: number): void {
    // While the total is within the limit, a key keeps the reply that takes it past its share, and so stays refused.
    const hasRoom = share === this.#limits.large_calls_memory / 2;
    let held = bytesHeld(own);
    let dropped = 0;
    for (const { queue, quietMs, seenReading } of own.sort((one, other) => other.quietMs - one.quietMs)) {
      const isOver = hasRoom ? held - queue.largest >= share : held > share;
      const stalledMs = STALLED_MS[seenReading ? "seenReading" : held > FAR_OVER * share ? "farOver" : "over"];
      if (quietMs < (isOver ? stalledMs : ABANDONED_MS)) continue;
      held -= queue.held;
      dropped++;
      queue.drop();
    }
    if (dropped > 0)
      this.#logger.warn({ principalId, dropped }, "Dropped connections whose replies were not being read");
  }
}
