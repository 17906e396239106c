import type { Body } from "@postern/mcp-wire";
import type { Limits } from "../limits.js";
import { EventStream } from "./event-stream.js";
import type { Exchange, HeaderMap } from "./exchange.js";

const JSON_HEADERS: HeaderMap = { "content-type": "application/json" };

/** A JSON-RPC reply, with the HTTP status and headers to use if it is sent as plain JSON and not on a stream. */
export interface RpcResponse {
  body: Body;
  status?: number | undefined;
  headers?: HeaderMap | undefined;
}

/** Where the messages that belong to one request go. */
export interface ResponseWriter {
  /** Whether nothing more can reach the client this way. */
  readonly gone: boolean;
  /** Dropped if the client is too far behind. */
  notify(message: string): void;
  /** Returns whether the stream is still open. */
  send(message: string): boolean;
  /** Ends the request. One that the client cancelled gets no response. */
  finish(response?: RpcResponse): void;
}

/**
 * Writes the response to a POST. It is plain JSON, which is cheaper and can carry an error status. It becomes an event
 * stream if a message must precede the reply, or if the reply takes long enough to need keep-alives.
 */
export class PostResponseWriter implements ResponseWriter {
  readonly #exchange: Exchange;
  readonly #limits: Limits;
  readonly #keepAliveDue: NodeJS.Timeout;
  #stream: EventStream | undefined;
  #finished = false;

  constructor(exchange: Exchange, limits: Limits) {
    this.#exchange = exchange;
    this.#limits = limits;
    this.#keepAliveDue = setTimeout(() => this.#streaming(), limits.keep_alive);
  }

  get gone(): boolean {
    return this.#exchange.gone;
  }

  notify(message: string): void {
    if (!this.#stream?.congested) this.send(message);
  }

  send(message: string): boolean {
    if (this.#finished) return false;
    const stream = this.#streaming();
    stream.send(message);
    return stream.open;
  }

  finish(response?: RpcResponse): void {
    if (this.#finished) return;
    this.#finished = true;
    clearTimeout(this.#keepAliveDue);
    if (response && !this.#stream) return respond(this.#exchange, response);
    const stream = this.#streaming();
    if (response) stream.send(response.body);
    stream.end();
  }

  #streaming(): EventStream {
    this.#stream ??= new EventStream(this.#exchange, this.#limits);
    return this.#stream;
  }
}

export function respond(exchange: Exchange, { body, status = 200, headers }: RpcResponse): void {
  exchange.respond(status, headers ? { ...JSON_HEADERS, ...headers } : JSON_HEADERS, body);
}

/** The writer for requests that share one stream: those of a batch, or of an HTTP+SSE session. */
export function sharedStreamWriter(stream: EventStream): ResponseWriter {
  return {
    get gone() {
      return !stream.open;
    },
    notify: (message) => stream.congested || stream.send(message),
    send(message) {
      stream.send(message);
      return stream.open;
    },
    finish: (response) => response && stream.send(response.body),
  };
}
