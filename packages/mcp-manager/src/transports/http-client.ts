import { type Cancellation, type Limits, PosternError } from "@postern/core";
import { poolFor } from "@postern/core/http-pool";
import type { Authorizer } from "@postern/credentials";
import { basicAuthOf, type Exchanged, exchange, replyTooLarge } from "@postern/mcp-wire";
import { createParser } from "eventsource-parser";
import type { Dispatcher } from "undici";
import { Cookies } from "./cookies.js";
import { isEventStream } from "./transport.js";

export interface HttpRequest {
  method: "GET" | "POST" | "DELETE";
  /** Defaults to the server's URL. Always on its origin. */
  path?: string;
  headers: Record<string, string>;
  body?: string;
  cancellation?: Cancellation;
  onHead?(response: Exchanged): void;
  /** Takes the events of a successful event stream, as they come. */
  onEvent?(event: { id: string | undefined; event: string; data: Buffer }): void;
  onRetry?(ms: number): void;
}

const MAX_REDIRECTS = 3;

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
  async request(request: HttpRequest): Promise<Exchanged> {
    let path = request.path ?? this.#path;
    for (let redirects = 0; ; redirects++) {
      const response = await this.#exchange(request, path);
      const location = response.status === 307 || response.status === 308 ? response.headers.location : undefined;
      if (typeof location !== "string" || redirects === MAX_REDIRECTS) return response;
      path = this.pathOf(location, path);
      if (request.path === undefined) this.#path = path;
    }
  }

  /** The path of an address that the server gave, which must be its own: our headers hold its credentials. */
  pathOf(address: string, from: string = this.#path): string {
    const target = URL.parse(address, this.url.origin + from);
    if (target?.origin === this.url.origin) return target.pathname + target.search;
    throw new PosternError(
      "upstream_failed",
      `it points to another origin (${target?.origin}), which is never followed`,
    );
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  #exchange(request: HttpRequest, path: string): Promise<Exchanged> {
    const { method, body, cancellation } = request;
    const limits = this.#limits;
    const onHead = (response: Exchanged): ReturnType<typeof eventReader> | undefined => {
      const setCookie = response.headers["set-cookie"];
      if (setCookie && (this.#cookies || this.acceptsCookies())) {
        this.#cookies ??= new Cookies();
        this.#cookies.take(setCookie, this.url.origin + path);
      }
      request.onHead?.(response);
      return isEventStream(response) ? eventReader(request, limits) : undefined;
    };
    const send = (path: string, given: Record<string, string>): Promise<Exchanged> => {
      if (this.#cookies?.loading) return this.#cookies.loading.then(() => send(path, given));
      const headers = this.#cookies?.addTo(given, this.url.origin + path) ?? given;
      return exchange(this.#pool, { path, method, headers, body }, { limits, cancellation, onHead });
    };
    const headers = { ...this.#headers, ...request.headers };
    if (!this.#authorizer) return send(path, headers);
    const unsigned = { method, url: new URL(this.url.origin + path), headers, body };
    return this.#authorizer().send(unsigned, (signed) => send(signed.url.pathname + signed.url.search, signed.headers));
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
  // The framing is ASCII, so it is parsed a byte to a character and the data is left undecoded.
  return (chunk) => parser.feed(chunk.toString("latin1"));
}
