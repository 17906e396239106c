import type { Body } from "@postern/mcp-wire";
import { EventStream } from "./event-stream.js";
import type { Exchange, HeaderMap } from "./exchange.js";
import type { Limits } from "./limits.js";

const JSON_HEADERS: HeaderMap = { "content-type": "application/json" };

/** A reply, with the status and headers to give it if it travels alone. */
export interface Answer {
  body: Body;
  status?: number | undefined;
  headers?: HeaderMap | undefined;
}

/** Where the messages that belong to one request go. */
export interface Outlet {
  /** Whether nothing more can reach the client this way. */
  readonly gone: boolean;
  /** Dropped if the client is too far behind. */
  notify(message: string): void;
  /** Says whether there is still a stream to carry it. */
  send(message: string): boolean;
  /** Without an answer, the request was cancelled and gets none. */
  finish(answer?: Answer): void;
}

/**
 * The response to a POST. It stays plain JSON, which is cheaper and can still carry an error status, unless
 * something has to go ahead of the reply or the reply is so long in coming that keep-alives are due.
 */
export class PostOutlet implements Outlet {
  readonly #exchange: Exchange;
  readonly #limits: Limits;
  readonly #quiet: NodeJS.Timeout;
  #stream: EventStream | undefined;
  #finished = false;

  constructor(exchange: Exchange, limits: Limits) {
    this.#exchange = exchange;
    this.#limits = limits;
    this.#quiet = setTimeout(() => this.#streaming(), limits.keep_alive);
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

  finish(answer?: Answer): void {
    if (this.#finished) return;
    this.#finished = true;
    clearTimeout(this.#quiet);
    if (answer && !this.#stream) return respond(this.#exchange, answer);
    const stream = this.#streaming();
    if (answer) stream.send(answer.body);
    stream.end();
  }

  #streaming(): EventStream {
    this.#stream ??= new EventStream(this.#exchange, this.#limits);
    return this.#stream;
  }
}

export function respond(exchange: Exchange, { body, status = 200, headers }: Answer): void {
  exchange.respond(status, headers ? { ...JSON_HEADERS, ...headers } : JSON_HEADERS, body);
}

/** For a request whose messages share a stream with others'. */
export function sharedOutlet(stream: EventStream): Outlet {
  return {
    get gone() {
      return !stream.open;
    },
    notify: (message) => stream.congested || stream.send(message),
    send(message) {
      stream.send(message);
      return stream.open;
    },
    finish: (answer) => answer && stream.send(answer.body),
  };
}
