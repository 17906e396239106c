import { type Cancellation, type Limits, messageOf, PosternError } from "@postern/core";
import { createParser } from "eventsource-parser";
import { type Dispatcher, Pool } from "undici";
import { messageTooLarge } from "./transport.js";

export interface HttpRequest {
  method: "GET" | "POST" | "DELETE";
  /** Defaults to the server's URL. Always on its origin. */
  path?: string;
  headers: Record<string, string>;
  body?: string;
  cancellation?: Cancellation;
  onHead?(response: HttpResponse): void;
  /** Takes the events of a successful event stream, as they come. */
  onEvent?(event: { id: string | undefined; event: string; data: Buffer }): void;
  onRetry?(ms: number): void;
}

export interface HttpResponse {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  streamed: boolean;
  /** Empty where it was streamed. */
  body: Buffer;
}

const MOST_REDIRECTS = 3;
const NOTHING = Buffer.alloc(0);

/** Keep-alive HTTP to one origin. Requests are built afresh, so nothing of a caller's own request is in them. */
export class HttpClient {
  readonly url: URL;
  readonly #pool: Pool;
  readonly #headers: Record<string, string>;
  readonly #limits: Limits;
  #path: string;

  constructor(url: string, headers: Record<string, string>, limits: Limits) {
    this.url = new URL(url);
    const { origin, pathname, search, username, password } = this.url;
    this.#pool = new Pool(origin, { headersTimeout: 0, bodyTimeout: 0, connectTimeout: limits.connect_timeout });
    this.#path = pathname + search;
    this.#limits = limits;
    this.#headers = { "user-agent": "postern" };
    if (username || password) this.#headers.authorization = `Basic ${btoa(unescape(`${username}:${password}`))}`;
    for (const [name, value] of Object.entries(headers)) this.#headers[name.toLowerCase()] = value;
  }

  /** Resolves when the response has ended. Rejects with `unavailable` only if nothing was sent. */
  async request(request: HttpRequest): Promise<HttpResponse> {
    let path = request.path ?? this.#path;
    for (let redirects = 0; ; redirects++) {
      const response = await this.#exchange(request, path);
      const location = response.status === 307 || response.status === 308 ? response.headers.location : undefined;
      if (typeof location !== "string" || redirects === MOST_REDIRECTS) return response;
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

  #exchange(request: HttpRequest, path: string): Promise<HttpResponse> {
    const limits = this.#limits;
    return new Promise((resolve, reject) => {
      let sent = false;
      let response: HttpResponse;
      let feed: ((chunk: Buffer) => void) | undefined;
      const chunks: Buffer[] = [];
      let size = 0;
      const handler: Dispatcher.DispatchHandler = {
        onRequestStart(controller) {
          sent = true;
          request.cancellation?.onCancel((reason) => controller.abort(reason));
        },
        onResponseStart(controller, status, headers) {
          const streamed = status === 200 && /^text\/event-stream/i.test(String(headers["content-type"]));
          response = { status, headers, streamed, body: NOTHING };
          if (streamed) feed = eventReader(request, limits, () => controller.abort(messageTooLarge(limits)));
          request.onHead?.(response);
        },
        onResponseData(controller, chunk) {
          if (feed) return feed(chunk);
          size += chunk.length;
          if (size > limits.message_size) controller.abort(messageTooLarge(limits));
          else chunks.push(chunk);
        },
        onResponseEnd() {
          response.body = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
          resolve(response);
        },
        onResponseError(_, cause) {
          const code = sent ? "outcome_unknown" : "unavailable";
          reject(cause instanceof PosternError ? cause : new PosternError(code, messageOf(cause)));
        },
      };
      const headers = { ...this.#headers, ...request.headers };
      this.#pool.dispatch({ path, method: request.method, headers, body: request.body ?? null }, handler);
    });
  }
}

function eventReader(request: HttpRequest, limits: Limits, overflow: () => void): (chunk: Buffer) => void {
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
