import { MemoryBudget } from "@postern/core";
import type { Piece } from "@postern/mcp-wire";
import { SpillFile } from "./spill-file.js";

/** The bytes written to a connection at a time, and so the unit in which a client's progress is seen. */
export const SLICE_BYTES = 65_536;

/** Tracks a queue while it is large enough to count against the memory budget. */
export interface QueueWatcher {
  watch(queue: SendQueue): void;
  forget(queue: SendQueue): void;
  /** Whether that many more bytes may wait in memory. */
  hasRoom(bytes: number): boolean;
  onSpillFailed(error: unknown): void;
}

interface Entry {
  /** Undefined if it is in the spill file. */
  piece: Piece | undefined;
  size: number;
  next?: Entry;
}

function sliceOf(piece: Piece, start: number, end: number): Piece {
  if (typeof piece === "string" || end - start === piece.length) return piece;
  return piece.subarray(start, end);
}

/**
 * The data waiting to be sent on one connection. It is sent in slices, so nothing is copied whole. What the memory
 * budget has no room for waits on disk.
 */
export class SendQueue {
  /** The bytes that are waiting. A piece counts in full until the last of it has left. */
  held = 0;
  /** The part of `held` that is not on disk. */
  inMemory = 0;
  /** The largest piece since the queue was last empty. */
  largest = 0;
  /** Grows whenever the client takes something. */
  slicesTaken = 0;
  readonly #watcher: QueueWatcher | undefined;
  readonly #disconnect: () => void;
  #first: Entry | undefined;
  #last: Entry | undefined;
  #spill: SpillFile | undefined;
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
    const entry: Entry = { piece, size: piece.length };
    if (entry.size === 0) return;
    if (typeof piece !== "string" && this.#spills(piece, entry.size)) entry.piece = undefined;
    else this.inMemory += entry.size;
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
    const slice = piece === undefined ? this.#takeSpilled(end - start) : sliceOf(piece, start, end);
    if (this.#closed) return undefined;
    if (end === size && piece !== undefined) this.inMemory -= size;
    if (end < size) this.#offset = end;
    else if (!next) this.#empty();
    else [this.#first, this.#offset, this.held] = [next, 0, this.held - size];
    return slice;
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

  /** Moves a large piece to disk if memory has no room for it. If that fails, it stays in memory and is not lost. */
  #spills(piece: Uint8Array, size: number): boolean {
    const isCounted = size > SLICE_BYTES && this.held + size >= MemoryBudget.LARGE_FROM_BYTES;
    if (!isCounted || !this.#watcher || this.#watcher.hasRoom(size)) return false;
    try {
      this.#spill ??= new SpillFile();
      this.#spill.append(piece);
      return true;
    } catch (error) {
      this.#watcher.onSpillFailed(error);
      return false;
    }
  }

  #takeSpilled(size: number): Piece {
    const spill = this.#spill as SpillFile;
    try {
      const bytes = spill.take(size);
      if (spill.unread === 0) this.#closeSpill();
      return bytes;
    } catch (error) {
      this.#watcher?.onSpillFailed(error);
      this.drop();
      return "";
    }
  }

  #closeSpill(): void {
    this.#spill?.close();
    this.#spill = undefined;
  }

  #empty(): void {
    this.#closeSpill();
    this.#first = this.#last = undefined;
    this.held = this.inMemory = this.largest = this.#offset = 0;
    if (this.#watched) this.#watcher?.forget(this);
    this.#watched = false;
  }
}
