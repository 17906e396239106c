import { type Cancellation, type Limits, PosternError } from "@postern/core";
import { poolFor } from "@postern/core/http-pool";
import {
  basicAuthOf,
  type Exchanged,
  exchange,
  followRedirects,
  METHOD_PRESERVING_REDIRECTS,
  type HttpRequest as Outgoing,
  replyTooLarge,
} from "@postern/mcp-wire";
import { createParser } from "eventsource-parser";
import type { Dispatcher } from "undici";
import { Cookies } from "./cookies.js";
import { isEventStream } from "./transport.js";

export interface HttpRequest {
  method: "GET" | "POST" | "DELETE";
  /** Defaults to the server's URL. Always on its origin. */
  path?: string;
  headers: Record<string, string>;
  body?: string | Buffer;
  cancellation?: Cancellation;
  onHead?(response: Exchanged): void;
  /** Takes the events of a successful event stream, as they come. */
  onEvent?(event: { id: string | undefined; event: string; data: Buffer }): void;
  onRetry?(ms: number): void;
}

/** Adds a credential to a request and sends it. It may send it again, as after refreshing a token. */
export interface Authorizer {
  send(request: Outgoing, send: (signed: Outgoing) => Promise<Exchanged>): Promise<Exchanged>;
}

/** Keep-alive HTTP to one origin. Requests are built afresh, so nothing of a caller's own request is in them. */
export class HttpClient {
  readonly url: URL;
  /** Asked when the server sets a cookie and none has been kept yet. */
  acceptsCookies: () => boolean = () => true;
  readonly #pool: Dispatcher;
  readonly #headers: Record<string, string>;
  readonly #limits: Limits;
  readonly #authorizer: (() => Authorizer) | undefined;
  #path: string;
  #cookies: Cookies | undefined;

  constructor(url: string, headers: Record<string, string>, limits: Limits, authorizer?: () => Authorizer) {
    this.#authorizer = authorizer;
    this.url = new URL(url);
    const { origin, pathname, search } = this.url;
    this.#pool = poolFor(origin, { headersTimeout: 0, bodyTimeout: 0, connectTimeout: limits.connect_timeout });
    this.#path = pathname + search;
    this.#limits = limits;
    this.#headers = { "user-agent": "postern", ...basicAuthOf(this.url) };
    for (const [name, value] of Object.entries(headers)) this.#headers[name.toLowerCase()] = value;
  }

  /** Whether the server has set a cookie, by which it can keep state for this connection. */
  get hasCookies(): boolean {
    return this.#cookies !== undefined;
  }

  /** Resolves when the response has ended. Rejects with `unavailable` only if nothing was sent. */
  request(request: HttpRequest): Promise<Exchanged> {
    const { method, body, path = this.#path } = request;
    const first = {
      method,
      url: new URL(this.url.origin + path),
      headers: { ...this.#headers, ...request.headers },
      body,
    };
    const send = (hop: Outgoing): Promise<Exchanged> => {
      // Later requests go straight to where the server's URL was redirected.
      if (hop !== first && request.path === undefined) this.#path = hop.url.pathname + hop.url.search;
      return this.#exchange(request, hop);
    };
    return followRedirects(first, send, METHOD_PRESERVING_REDIRECTS);
  }

  /** The path of a URL from the server. Throws for another origin, since our headers hold the server's credentials. */
  pathOf(address: string): string {
    const target = URL.parse(address, this.url.origin + this.#path);
    if (target?.origin === this.url.origin) return target.pathname + target.search;
    throw new PosternError(
      "upstream_failed",
      `it points to another origin (${target?.origin}), which is never followed`,
    );
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  #exchange(request: HttpRequest, hop: Outgoing): Promise<Exchanged> {
    const { cancellation } = request;
    const limits = this.#limits;
    const onHead = (response: Exchanged): ReturnType<typeof eventReader> | undefined => {
      const setCookie = response.headers["set-cookie"];
      if (setCookie && (this.#cookies || this.acceptsCookies())) {
        this.#cookies ??= new Cookies();
        this.#cookies.take(setCookie, hop.url.href);
      }
      request.onHead?.(response);
      return isEventStream(response) ? eventReader(request, limits) : undefined;
    };
    const send = (signed: Outgoing): Promise<Exchanged> => {
      if (this.#cookies?.loading) return this.#cookies.loading.then(() => send(signed));
      const { url, method, body } = signed;
      const headers = this.#cookies?.addTo(signed.headers, url.href) ?? signed.headers;
      const path = url.pathname + url.search;
      return exchange(this.#pool, { path, method, headers, body }, { limits, cancellation, onHead });
    };
    return this.#authorizer ? this.#authorizer().send(hop, send) : send(hop);
  }
}

function eventReader(request: HttpRequest, limits: Limits): (chunk: Buffer) => void {
  const overflow = (): never => {
    throw replyTooLarge(limits);
  };
  const parser = createParser({
    maxBufferSize: limits.message_size,
    onEvent: ({ id, event = "message", data }) =>
      data.length > limits.message_size
        ? overflow()
        : request.onEvent?.({ id, event, data: Buffer.from(data, "latin1") }),
    onRetry: request.onRetry,
    onError: ({ type }) => type === "max-buffer-size-exceeded" && overflow(),
  });
  // SSE framing is ASCII, so chunks are parsed as latin1 and the data is left undecoded.
  return (chunk) => parser.feed(chunk.toString("latin1"));
}
