import { type AuditEntry, type Auditor, type Limits, type Logger, PosternError, type Principal } from "@postern/core";
import type { QueueWatcher, SendQueue } from "./send-queue.js";

/** Time is counted in sweeps, so that a pause in the gateway does not make its clients look stalled. */
const SWEEP_MS = 100;
/** Progress this early may only be the kernel's socket buffers filling, and not the client reading. */
const BUFFERING_MS = 500;
/** A client that has read nothing for this long counts as behind, and its key's new calls may be refused. */
const BEHIND_MS = 1000;
/** A reply that is still unsent after this long counts as behind, however steadily it is being read. */
const OVERDUE_MS = 10_000;
/**
 * How long a client may take nothing before its connection is dropped to make room. TCP shows a reader's progress only
 * in bursts, of over a megabyte on loopback, so it takes seconds to tell a slow client from one that has stopped.
 */
const STALLED_MS = { seenReading: 20_000, over: 6000, farOver: 3000 };
/** A key that holds more than this multiple of its share gets the `farOver` timeout. */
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
const bytesInMemory = (all: Iterable<SendQueue>): number => [...all].reduce((sum, { inMemory }) => sum + inMemory, 0);

interface UnreadRepliesOptions {
  limits: Limits;
  logger: Logger;
  /** Records the calls that are refused. */
  audit?: Pick<Auditor, "recordRefusal"> | undefined;
}

/**
 * Limits the memory of large unread replies to `limits.large_calls_memory`. A reply's size is unknown when its call is
 * admitted, so what does not fit waits on disk. To keep that small, a key that is over its share has its stalled
 * connections dropped and its new calls refused.
 */
export class UnreadReplies {
  readonly #limits: Limits;
  readonly #logger: Logger;
  readonly #audit: UnreadRepliesOptions["audit"];
  readonly #byPrincipal = new Map<string, Map<SendQueue, WatchedQueue>>();
  #sweeper: NodeJS.Timeout | undefined;

  constructor({ limits, logger, audit }: UnreadRepliesOptions) {
    this.#audit = audit;
    this.#limits = limits;
    this.#logger = logger;
  }

  /** Counts queues against that principal's share. */
  watcherFor({ id }: Principal): QueueWatcher {
    return {
      watch: (queue) => this.#watch(id, queue),
      forget: (queue) => this.#forget(id, queue),
      hasRoom: (bytes) => this.#hasRoom(id, bytes),
      onSpillFailed: (err) => this.#logger.warn({ err }, "An unread reply could not be kept in a temporary file"),
    };
  }

  /** Throws `rate_limited` if a principal's stalled or overdue replies fill its share, and audits `request`. */
  checkRoom(principal: Principal, request?: () => Pick<AuditEntry, "category" | "name" | "via">): void {
    const { id, name } = principal;
    const own = this.#byPrincipal.get(id);
    if (!own) return;
    const behind = bytesHeld([...own.values()].filter((each) => each.quietMs >= BEHIND_MS || each.ageMs >= OVERDUE_MS));
    if (behind < this.#share()) return;
    const detail = `The key "${name}" has ${behind} bytes of replies that its clients have not read, which is over its share of limits.large_calls_memory. Read them or close those connections, then call again.`;
    if (request) void this.#audit?.recordRefusal({ ...request(), principal, status: "denied", detail });
    throw new PosternError("rate_limited", detail, { retryAfterSeconds: 1 });
  }

  #hasRoom(id: string, bytes: number): boolean {
    const limit = this.#limits.large_calls_memory;
    const all = [...this.#byPrincipal.values()].flatMap((queues) => [...queues.keys()]);
    const own = this.#byPrincipal.get(id)?.keys() ?? [];
    return bytesInMemory(own) + bytes <= limit / 2 && bytesInMemory(all) + bytes <= limit;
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

  /** One key's share: half the limit, or the max-min fair share if all keys together want more than the limit. */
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
    // While there is room overall, keep the reply that puts a key over its share, so its new calls stay refused.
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
