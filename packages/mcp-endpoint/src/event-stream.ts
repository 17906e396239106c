import type { Body } from "@postern/mcp-wire";
import { type Exchange, type HeaderMap, piecesOf, type Sink } from "./exchange.js";
import type { Limits } from "./limits.js";

const HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};

/** Server-sent events, with keep-alives and a bound on what may wait for a client that is not reading. */
export class EventStream {
  readonly #sink: Sink;
  readonly #limits: Limits;
  readonly #keepAlive: NodeJS.Timeout;
  #open = true;
  #announcedBehind = 0;

  constructor(exchange: Exchange, limits: Limits, headers?: HeaderMap) {
    this.#sink = exchange.stream({ ...HEADERS, ...headers });
    this.#limits = limits;
    this.#keepAlive = setInterval(
      () => this.#sink.backlog === 0 && this.#sink.write(": keep-alive\n\n"),
      limits.keep_alive,
    ).unref();
    exchange.onHangUp(() => this.#stop());
  }

  get open(): boolean {
    return this.#open;
  }

  /** Whether the client is so far behind that it should be sent nothing that it can do without. */
  get congested(): boolean {
    return this.#sink.backlog > this.#limits.stream_backlog;
  }

  /** For news that has no end. A client too far behind is cut off: it connects again and rereads, where one that was skipped would never know. */
  announce(message: string): void {
    // It may be a large reply that is ahead, which is no reason to cut off a client that is reading it.
    this.#announcedBehind = this.congested ? this.#announcedBehind + message.length : 0;
    if (this.#announcedBehind > this.#limits.stream_backlog) this.destroy();
    else this.send(message);
  }

  /** For what must arrive. `UnreadReplies` bounds how much of it may wait. */
  send(message: Body, event = "message"): void {
    if (!this.#open) return;
    for (const piece of [`event: ${event}\ndata: `, ...piecesOf(message), "\n\n"]) this.#sink.write(piece);
  }

  end(): void {
    if (this.#stop()) this.#sink.end();
  }

  destroy(): void {
    if (this.#stop()) this.#sink.destroy();
  }

  #stop(): boolean {
    const wasOpen = this.#open;
    this.#open = false;
    clearInterval(this.#keepAlive);
    return wasOpen;
  }
}
