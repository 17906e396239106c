import { hash } from "node:crypto";
import { Cancellation, InFlightSet, PosternError } from "@postern/core";

export interface RunningRequest {
  /** The key of its JSON-RPC id. Two running requests may have the same. */
  readonly key: string;
  readonly cancellation: Cancellation;
  /** The client cancelled it, and so expects no reply. */
  cancelledByClient: boolean;
}

/** A cancellation that came before its request, with the time (since the epoch) at which it lapses. */
export type EarlyCancellation = [key: string, expiresAt: number];

/** As long as Node's HTTP server, by default, lets a request take to arrive. */
const EARLY_CANCELLATION_MS = 300_000;
const MAX_EARLY_CANCELLATIONS = 1000;
const MAX_FINISHED_IDS = 256;
/** V8 keeps a longer substring as a slice, which would hold the whole request in memory. */
const MAX_UNHASHED_ID_CHARS = 12;

/** A short key for the JSON text of a request id. */
export function requestKey(id: string): string {
  return id.length <= MAX_UNHASHED_ID_CHARS ? id : hash("sha256", id, "base64");
}

/** The list with a cancellation of `key` added, less those that have lapsed or no longer fit. */
export function withEarlyCancellation(list: Iterable<EarlyCancellation>, key: string): EarlyCancellation[] {
  const now = Date.now();
  const live = [...list].filter(([other, expiresAt]) => other !== key && expiresAt > now);
  return [...live.slice(1 - MAX_EARLY_CANCELLATIONS), [key, now + EARLY_CANCELLATION_MS]];
}

/**
 * Matches a session's `notifications/cancelled` to its requests. The two travel in separate POSTs, so a cancellation
 * can overtake a large request that is still uploading, or come just after its request has finished.
 */
export class RequestTracker {
  readonly running = new InFlightSet<RunningRequest>();
  /** Cancellations of requests that have not arrived: the time at which each lapses, by key. */
  early = new Map<string, number>();
  /** A ring of the latest requests to finish. */
  readonly #finished: string[] = [];
  #nextFinished = 0;

  /** Undefined if the request has been cancelled already, and must not run. */
  start(key: string): RunningRequest | undefined {
    const expiresAt = this.early.get(key);
    if (expiresAt !== undefined && this.early.delete(key) && expiresAt > Date.now()) {
      this.#noteFinished(key);
      return undefined;
    }
    const request = { key, cancellation: new Cancellation(), cancelledByClient: false };
    this.running.add(request);
    return request;
  }

  finish(request: RunningRequest): void {
    this.running.delete(request);
    this.#noteFinished(request.key);
  }

  /** Cancels the newest request with that key. If none has been seen, returns false and drops it on arrival. */
  cancel(key: string): boolean {
    const matching = [...this.running].filter((request) => request.key === key);
    const request = matching.findLast(({ cancelledByClient }) => !cancelledByClient);
    if (request) {
      request.cancelledByClient = true;
      request.cancellation.cancel(new PosternError("cancelled", "The client cancelled the request."));
    }
    const seen = matching.length > 0 || this.#finished.includes(key);
    if (!seen) this.early = new Map(withEarlyCancellation(this.early, key));
    return seen;
  }

  #noteFinished(key: string): void {
    this.#finished[this.#nextFinished] = key;
    this.#nextFinished = (this.#nextFinished + 1) % MAX_FINISHED_IDS;
  }
}
