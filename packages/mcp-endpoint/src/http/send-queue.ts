import { MemoryBudget } from "@postern/core";
import type { Piece } from "@postern/mcp-wire";

/** The bytes written to a connection at a time, and so the unit in which a client's progress is seen. */
export const SLICE_BYTES = 65_536;

/** Tracks a queue while it is large enough to count against the memory budget. */
export interface QueueWatcher {
  watch(queue: SendQueue): void;
  forget(queue: SendQueue): void;
}

interface Entry {
  piece: Piece;
  size: number;
  next?: Entry;
}

export const sizeOf = (piece: Piece): number =>
  (typeof piece !== "string" && "latin1" in piece ? piece.latin1 : piece).length;

/** The data waiting to be sent on one connection. It is sent in slices, so nothing is copied whole. */
export class SendQueue {
  /** The bytes in memory. A piece counts in full until the last of it has left. */
  held = 0;
  /** The largest piece since the queue was last empty. */
  largest = 0;
  /** Grows whenever the client takes something. */
  slicesTaken = 0;
  readonly #watcher: QueueWatcher | undefined;
  readonly #disconnect: () => void;
  #first: Entry | undefined;
  #last: Entry | undefined;
  #offset = 0;
  #watched = false;
  #closed = false;

  constructor(watcher: QueueWatcher | undefined, disconnect: () => void) {
    this.#watcher = watcher;
    this.#disconnect = disconnect;
  }

  get unsent(): number {
    return this.held - this.#offset;
  }

  push(given: Piece): void {
    if (this.#closed) return;
    // Text can't be cut just anywhere: a character may take two code units.
    const piece = typeof given === "string" && given.length > SLICE_BYTES ? Buffer.from(given) : given;
    const entry: Entry = { piece, size: sizeOf(piece) };
    if (entry.size === 0) return;
    if (this.#last) this.#last.next = entry;
    else this.#first = entry;
    this.#last = entry;
    this.held += entry.size;
    this.largest = Math.max(this.largest, entry.size);
    if (this.#watched || this.held < MemoryBudget.LARGE_FROM_BYTES) return;
    this.#watched = true;
    this.#watcher?.watch(this);
  }

  take(): Piece | undefined {
    if (!this.#first) return undefined;
    const { piece, size, next } = this.#first;
    const [start, end] = [this.#offset, Math.min(size, this.#offset + SLICE_BYTES)];
    this.slicesTaken++;
    if (end < size) this.#offset = end;
    else if (!next) this.#empty();
    else [this.#first, this.#offset, this.held] = [next, 0, this.held - size];
    if (typeof piece === "string" || end - start === size) return piece;
    return "latin1" in piece ? { latin1: piece.latin1.slice(start, end) } : piece.subarray(start, end);
  }

  /** The connection has gone. */
  close(): void {
    this.#closed = true;
    this.#empty();
  }

  /** Ends the connection, and frees all that is queued. */
  drop(): void {
    this.close();
    this.#disconnect();
  }

  #empty(): void {
    this.#first = this.#last = undefined;
    this.held = this.largest = this.#offset = 0;
    if (this.#watched) this.#watcher?.forget(this);
    this.#watched = false;
  }
}
