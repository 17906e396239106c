import { setTimeout as sleep } from "node:timers/promises";
import { Cancellation, InFlightMap, PosternError, settlesWithin } from "@postern/core";
import { type Era, type Exchanged, joined } from "@postern/mcp-wire";
import type { HttpClient, HttpRequest } from "./http-client.js";
import { HttpStatusError, SessionExpired, saysSessionIsLost } from "./http-errors.js";
import { isEventStream, type Outbound, type Transport, type TransportEvents } from "./transport.js";

/** An event stream, which in the 2025 era can be resumed from its last event. */
interface Stream {
  /** The request whose reply it will carry. */
  readonly id: number | undefined;
  /** Made anew for each HTTP request, since its listeners would otherwise pile up. */
  cancellation: Cancellation;
  lastEventId?: string | undefined;
  retryMs: number;
}

const MAX_EMPTY_RESUMES = 3;
/** Some servers send no headers until their first event, so a stream is assumed open after this long. */
const HEAD_WAIT_MS = 500;
const DONE = new PosternError("cancelled", "The stream is no longer wanted.");

/** MCP's Streamable HTTP transport, in either era, with sessions and stream resumption in the 2025 one. */
export class HttpTransport implements Transport {
  readonly streamsPerRequest = true;
  isThrottled = false;
  readonly #http: HttpClient;
  readonly #events: TransportEvents;
  readonly #awaited = new InFlightMap<Stream>();
  /** Timers for answered streams that the server has not ended yet. Letting them end keeps their sockets reusable. */
  readonly #lingering = new InFlightMap<NodeJS.Timeout>();
  readonly #standalone: Stream = { id: undefined, cancellation: new Cancellation(), retryMs: 1000 };
  readonly #headers: Record<string, string> = {};
  #era: Era | undefined;

  constructor(http: HttpClient, events: TransportEvents) {
    this.#http = http;
    this.#events = events;
    if (events.acceptsState) http.acceptsCookies = events.acceptsState;
  }

  get hasBackChannel(): boolean {
    return "mcp-session-id" in this.#headers;
  }

  get keepsState(): boolean {
    return this.hasBackChannel || this.#http.hasCookies;
  }

  async send({ body, id, headers }: Outbound): Promise<void> {
    const stream: Stream = { id, cancellation: new Cancellation(), retryMs: 1000 };
    if (id !== undefined) this.#awaited.set(id, stream);
    const accept = "application/json, text/event-stream";
    let failure = await this.#read(
      stream,
      "POST",
      { accept, "content-type": "application/json", ...headers },
      joined(body),
    );
    if (id === undefined) return;

    for (let empty = 0; this.#mayResume(id, stream, failure) && empty < MAX_EMPTY_RESUMES; empty++) {
      const from = stream.lastEventId;
      const resumed = await this.#resume(stream);
      if (stream.lastEventId !== from) empty = -1;
      // The server accepted the call, so any failure to resume leaves its outcome unknown.
      failure = resumed?.code === "too_large" ? resumed : undefined;
      if (resumed instanceof HttpStatusError || resumed instanceof SessionExpired) break;
    }
    clearTimeout(this.#lingering.take(id));
    if (!this.#awaited.take(id)) return;
    failure ??= new PosternError("outcome_unknown", "its stream ended before the reply");
    this.#events.failed(id, failure);
    if (["outcome_unknown", "unavailable", "login_required"].includes(failure.code)) this.#events.maybeDown();
  }

  release(id: number, abandoned: boolean): void {
    const stream = this.#awaited.take(id);
    if (!stream) return;
    if (abandoned) stream.cancellation.cancel(DONE);
    else this.#lingering.set(id, setTimeout(() => stream.cancellation.cancel(DONE), 1000).unref());
  }

  onNegotiated(era: Era, version: string): void {
    this.#era = era;
    this.#headers["mcp-protocol-version"] = version;
  }

  async listen(): Promise<void> {
    // What the server sends before this stream is open is lost.
    await settlesWithin(new Promise<void>((opened) => void this.#keepListening(opened)), HEAD_WAIT_MS);
  }

  async close(): Promise<void> {
    this.#standalone.cancellation.cancel(DONE);
    for (const id of this.#awaited.ids()) this.release(id, true);
    if (this.hasBackChannel)
      await settlesWithin(this.#http.request({ method: "DELETE", headers: this.#headers }), 1000);
    await this.#http.close();
  }

  #mayResume(id: number, stream: Stream, failure: PosternError | undefined): boolean {
    const broke = failure === undefined || failure.code === "outcome_unknown";
    return broke && this.#awaited.get(id) !== undefined && this.#era === "legacy" && stream.lastEventId !== undefined;
  }

  async #resume(stream: Stream, onHead?: (status: number) => void): Promise<PosternError | undefined> {
    await sleep(stream.retryMs, undefined, { ref: false });
    const from: Record<string, string> = stream.lastEventId ? { "last-event-id": stream.lastEventId } : {};
    if (stream.cancellation.reason) return stream.cancellation.reason;
    stream.cancellation = new Cancellation();
    return this.#read(stream, "GET", { accept: "text/event-stream", ...from }, undefined, onHead);
  }

  async #keepListening(opened: () => void): Promise<void> {
    const stream = this.#standalone;
    let failure = await this.#read(stream, "GET", { accept: "text/event-stream" }, undefined, opened);
    opened();
    // A server need not offer this stream at all.
    if (failure instanceof SessionExpired || (failure instanceof HttpStatusError && failure.isUnsupportedRequest))
      return;
    while (!stream.cancellation.reason) {
      if (failure) this.#events.maybeDown();
      // The server may have dropped that event, and would then refuse every attempt to resume from it.
      if (failure instanceof HttpStatusError) stream.lastEventId = undefined;
      stream.retryMs = Math.max(stream.retryMs, 100);
      failure = await (stream.lastEventId ? this.#resume(stream) : this.#listenAfresh(stream));
    }
  }

  async #listenAfresh(stream: Stream): Promise<PosternError | undefined> {
    const presumedOpen = setTimeout(this.#events.notificationsMissed, stream.retryMs + HEAD_WAIT_MS).unref();
    return this.#resume(stream, (status) => {
      clearTimeout(presumedOpen);
      if (status === 200) this.#events.notificationsMissed();
    }).finally(() => clearTimeout(presumedOpen));
  }

  /** Makes one request and delivers the messages in its response. Gives what went wrong, if anything did. */
  async #read(
    stream: Stream,
    method: HttpRequest["method"],
    headers: Record<string, string>,
    body?: string | Buffer,
    onHead?: (status: number) => void,
  ): Promise<PosternError | undefined> {
    const [inSession, isInitialized] = [this.hasBackChannel, this.#era === "legacy"];
    let response: Exchanged;
    let delivering: unknown;
    if (stream.id !== undefined) this.isThrottled = false;
    try {
      response = await this.#http.request({
        method,
        headers: { ...this.#headers, ...headers },
        body,
        cancellation: stream.cancellation,
        onHead: ({ status, headers: { "mcp-session-id": session } }) => {
          const isHandshake = this.#era === undefined && !("mcp-method" in headers) && status === 200;
          if (isHandshake && typeof session === "string") this.#headers["mcp-session-id"] = session;
          if (stream.id !== undefined) this.isThrottled = status === 429;
          onHead?.(status);
        },
        onEvent: ({ id, event, data }) => {
          if (id) stream.lastEventId = id;
          if (data.length > 0 && event === "message") delivering = this.#events.message(data, stream.id);
        },
        onRetry: (ms) => {
          stream.retryMs = Math.min(ms, 60_000);
        },
      });
    } catch (thrown) {
      return PosternError.from(thrown);
    } finally {
      if (delivering) await delivering;
    }
    const { status, body: bytes } = response;
    if (isEventStream(response)) return undefined;
    if (isInitialized && saysSessionIsLost(status, bytes, inSession)) return new SessionExpired();
    if (isInitialized && status >= 400 && status !== 429 && stream.id !== undefined) this.#events.maybeDown();
    const mayHoldReply = status < 300 || (status !== 401 && status !== 403 && bytes.includes('"jsonrpc"'));
    if (bytes.length > 0 && stream.id !== undefined && mayHoldReply) await this.#events.message(bytes, stream.id);
    return stream.id === undefined || this.#awaited.get(stream.id) ? new HttpStatusError(status) : undefined;
  }
}
