import type { Body } from "@postern/mcp-wire";
import type { Limits } from "../limits.js";
import { type Exchange, type HeaderMap, piecesOf, type Sink } from "./exchange.js";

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
  #bytesWhileCongested = 0;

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

  /** Whether the client is so far behind that optional messages should be dropped. */
  get congested(): boolean {
    return this.#sink.backlog > this.#limits.stream_backlog;
  }

  /** Sends a change notification. A lagging client would not notice a skipped one, so is disconnected to resync. */
  announce(message: string): void {
    // Only notifications count: the backlog may be one large reply, which the client is still reading.
    this.#bytesWhileCongested = this.congested ? this.#bytesWhileCongested + message.length : 0;
    if (this.#bytesWhileCongested > this.#limits.stream_backlog) this.destroy();
    else this.send(message);
  }

  /** Sends a message that must not be dropped. `UnreadReplies` bounds how much of it may wait. */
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
