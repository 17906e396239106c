import type { ServerResponse } from "node:http";
import type { Piece } from "@postern/mcp-wire";
import type { Sink } from "./exchange.js";
import { type QueueWatcher, SendQueue } from "./send-queue.js";
import { ABANDONED_MS } from "./unread-replies.js";

/** Writes a response no faster than its client reads, so that what is left can be counted and freed. */
export class NodeSink implements Sink {
  /** `end` has been called, though some data may still be queued. */
  #ending = false;
  readonly #response: ServerResponse;
  readonly #queue: SendQueue;
  readonly #onEnd: () => void;
  #full = false;

  constructor(response: ServerResponse, watcher: QueueWatcher | undefined, onEnd: () => void) {
    this.#onEnd = onEnd;
    this.#response = response;
    this.#queue = new SendQueue(watcher, () => response.destroy());
    if (response.destroyed) this.#queue.close();
    response.on("close", () => this.#queue.close());
    response.on("drain", () => {
      this.#full = false;
      this.#pump();
    });
  }

  get backlog(): number {
    return this.#queue.unsent + this.#response.writableLength;
  }

  write(piece: Piece): void {
    this.#queue.push(piece);
    this.#pump();
  }

  end(): void {
    this.#ending = true;
    this.#onEnd();
    // Drops a stalled client whose backlog is too small for `UnreadReplies` to track.
    this.#response.setTimeout(ABANDONED_MS);
    this.#pump();
  }

  destroy(): void {
    this.#queue.drop();
  }

  #pump(): void {
    const response = this.#response;
    while (!this.#full && this.#queue.unsent > 0) {
      const piece = this.#queue.take();
      if (piece === undefined) return;
      this.#full = !response.write(piece);
    }
    if (this.#ending && this.#queue.unsent === 0 && !response.writableEnded) response.end();
  }
}
