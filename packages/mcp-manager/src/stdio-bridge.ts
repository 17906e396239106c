import type { Readable, Writable } from "node:stream";
import { defaultLimits, PosternError } from "@postern/core";
import {
  EMPTY_OBJECT,
  encodeReply,
  errorReply,
  FEATURES,
  Json,
  type JsonObject,
  LineReader,
  Meta,
  type MirroredParam,
  mirroredHeaders,
  mirroredParams,
  RpcCode,
} from "@postern/mcp-wire";
import { HttpClient } from "./transports/http-client.js";
import { SessionExpired } from "./transports/http-errors.js";
import { HttpTransport } from "./transports/http-transport.js";

export interface BridgeOptions {
  /** A Streamable HTTP endpoint. */
  url: string;
  headers: Record<string, string>;
  input: Readable;
  output: Writable;
}

/** A reply, why there is none, or nothing for a request that was cancelled. */
type Outcome = Json | PosternError | undefined;

interface Awaited {
  request: Json;
  transport: HttpTransport;
  settle(outcome: Outcome): void;
}

const INITIALIZED = '{"jsonrpc":"2.0","method":"notifications/initialized"}';
const PING = Json.trusted('{"jsonrpc":"2.0","id":"bridge","method":"ping"}');

const resultOf = (outcome: Outcome): Json | undefined => (outcome instanceof Json ? outcome.get("result") : undefined);

/** Relays a stdio client's messages unchanged, in either era, to a Streamable HTTP server. */
class Bridge {
  readonly #options: BridgeOptions;
  readonly #limits = defaultLimits();
  readonly #awaited = new Map<number, Awaited>();
  readonly #mirrored = new Map<unknown, MirroredParam[]>();
  /** The log-level and subscribe requests to replay in a new session, keyed by method or resource URI. */
  readonly #replayed = new Map<string, Json>();
  /** Sessions that were replaced. Each is closed once its last request has been answered. */
  readonly #retired = new Set<HttpTransport>();
  readonly #running = new Set<Promise<unknown>>();
  readonly #modern: HttpTransport;
  /** The 2025 session, once its handshake is done. */
  #session: Promise<HttpTransport>;
  #initialize: Json | undefined;
  #offered: Json | undefined;
  #lastExchange = 0;
  #probing = false;
  #ended = false;

  constructor(options: BridgeOptions) {
    this.#options = options;
    this.#modern = this.#connect();
    this.#session = Promise.resolve(this.#modern);
  }

  async run(): Promise<void> {
    const reader = new LineReader({
      maxBytes: () => this.#limits.message_size,
      oversized: () =>
        this.#write(encodeReply("null", errorReply(RpcCode.Server, "The message is larger than 32 MiB."))),
      line: (line) => this.#track(this.#take(line.toString())),
    });
    for await (const chunk of this.#options.input) reader.feed(chunk);
    reader.flush();
    this.#ended = true;
    for (const [exchange, { request }] of this.#awaited)
      if (request.get("method")?.value === "subscriptions/listen") this.#settle(exchange);
    while (this.#running.size > 0) await Promise.all(this.#running);
    await Promise.all([...new Set([this.#modern, await this.#session])].map((transport) => transport.close()));
  }

  #track(work: Promise<unknown>): void {
    const tracked = work.finally(() => this.#running.delete(tracked));
    this.#running.add(tracked);
  }

  async #take(line: string): Promise<void> {
    if (line.trim() === "") return;
    let message: Json;
    try {
      message = Json.parse(line, { maxDepth: this.#limits.message_depth, maxValues: this.#limits.message_values });
    } catch (error) {
      return this.#write(encodeReply("null", errorReply(RpcCode.Parse, PosternError.from(error).message)));
    }
    const method = message.get("method")?.value;
    const id = message.get("id");
    if (method === "notifications/cancelled") {
      const cancelled = message.get("params")?.get("requestId")?.text;
      for (const [exchange, { request }] of this.#awaited)
        if (request.get("id")?.text === cancelled) this.#settle(exchange);
    }
    if (!method || !id) return this.#initialize && (await this.#session).send({ body: message.text });
    const outcome = await this.#request(message, String(method));
    if (outcome instanceof Json) this.#write(outcome.text);
    else if (outcome)
      this.#write(
        encodeReply(
          id.text,
          errorReply(RpcCode.Internal, `The gateway at ${this.#options.url} failed: ${outcome.message}`),
        ),
      );
  }

  async #request(request: Json, method: string): Promise<Outcome> {
    const params = request.get("params") ?? EMPTY_OBJECT;
    const version = params.get("_meta")?.get(Meta.version)?.value;
    if (typeof version === "string") {
      const mirrored = method === "tools/call" ? (this.#mirrored.get(params.get("name")?.value) ?? []) : [];
      const reply = await this.#exchange(this.#modern, request, {
        "mcp-protocol-version": version,
        ...mirroredHeaders(method, params, mirrored),
      });
      if (method === "tools/list" && reply instanceof Json) this.#noteMirroredParams(reply);
      return reply;
    }
    if (method === "initialize") return this.#begin(request);
    const outcome = await this.#inSession(request);
    if (resultOf(outcome)) {
      const setting = params.get("uri")?.text ?? method;
      if (method === "resources/unsubscribe") this.#replayed.delete(setting);
      if (method === "resources/subscribe" || method === "logging/setLevel") this.#replayed.set(setting, request);
    }
    return outcome;
  }

  async #inSession(request: Json): Promise<Outcome> {
    const session = this.#session;
    const outcome = await this.#exchange(await session, request);
    if (!(outcome instanceof SessionExpired) || !this.#initialize) return outcome;
    // The gateway was restarted. The client can't know, so the handshake is made again on its behalf.
    if (this.#session === session) void this.#begin(this.#initialize, true);
    return this.#exchange(await this.#session, request);
  }

  /** Starts a session. If the handshake fails the old session is kept, and its next expiry error triggers a retry. */
  #begin(initialize: Json, again = false): Promise<Outcome> {
    this.#initialize = initialize;
    const transport = this.#connect();
    const outcome = this.#exchange(transport, initialize);
    this.#session = Promise.all([this.#session, outcome.then(resultOf)]).then(async ([old, result]) => {
      const version = result?.get("protocolVersion")?.value;
      this.#retire(typeof version === "string" ? old : transport);
      if (typeof version !== "string") return old;
      this.#offered = result?.get("capabilities");
      transport.onNegotiated("legacy", version);
      if (again) await transport.send({ body: INITIALIZED });
      await transport.listen();
      if (again) this.#track(this.#catchUp(transport));
      return transport;
    });
    return outcome;
  }

  /** Restores the log level and subscriptions in a new session, and tells the client to reread its lists. */
  async #catchUp(transport: HttpTransport): Promise<void> {
    await Promise.all([...this.#replayed.values()].map((request) => this.#exchange(transport, request)));
    this.#announceLists();
  }

  #announceLists(): void {
    for (const feature of FEATURES.filter((name) => this.#offered?.get(name)?.get("listChanged")?.value))
      this.#write(`{"jsonrpc":"2.0","method":"notifications/${feature}/list_changed"}`);
  }

  /** Pings the server, since a client that sends no requests would never learn that its session is gone. */
  #probe(): void {
    if (this.#probing || this.#ended || !this.#initialize) return;
    this.#probing = true;
    this.#track(
      this.#inSession(PING).then(() => {
        this.#probing = false;
      }),
    );
  }

  #retire(transport: HttpTransport): void {
    if (transport === this.#modern) return;
    this.#retired.add(transport);
    if ([...this.#awaited.values()].some((awaited) => awaited.transport === transport)) return;
    this.#retired.delete(transport);
    void transport.close();
  }

  #exchange(transport: HttpTransport, request: Json, headers?: Record<string, string>): Promise<Outcome> {
    const exchange = ++this.#lastExchange;
    return new Promise((settle) => {
      this.#awaited.set(exchange, { request, transport, settle });
      void transport.send({ body: request.text, id: exchange, headers });
    });
  }

  #settle(exchange: number, outcome?: Outcome): void {
    const awaited = this.#awaited.get(exchange);
    if (!awaited) return;
    this.#awaited.delete(exchange);
    awaited.transport.release(exchange, !(outcome instanceof Json));
    awaited.settle(outcome);
    if (this.#retired.has(awaited.transport)) this.#retire(awaited.transport);
  }

  #connect(): HttpTransport {
    return new HttpTransport(new HttpClient(this.#options.url, this.#options.headers, this.#limits), {
      message: (bytes, exchange) => {
        const text = bytes.toString();
        if (!text.startsWith("{")) return;
        const message = Json.trusted(text.replace(/[\r\n]/g, " "));
        const awaited = exchange === undefined || message.get("method") ? undefined : this.#awaited.get(exchange);
        if (awaited) this.#settle(exchange as number, message.with({ id: awaited.request.get("id") }));
        else this.#write(message.text);
      },
      failed: (exchange, error) => this.#settle(exchange, error),
      oversized() {},
      maybeDown: () => this.#probe(),
      notificationsMissed: () => this.#announceLists(),
      closed() {},
    });
  }

  /** Over stdio a client sends no headers, so the ones that a tool's schema asks for are ours to add. */
  #noteMirroredParams(list: Json): void {
    for (const tool of list.get("result")?.get("tools")?.items ?? []) {
      const params = mirroredParams(tool.get<JsonObject>("inputSchema")?.value ?? {});
      if (typeof params !== "string") this.#mirrored.set(tool.get("name")?.value, params);
    }
  }

  #write(message: string): void {
    this.#options.output.write(`${message}\n`);
  }
}

/** Resolves when the input has ended and every request has been answered. */
export function bridgeStdio(options: BridgeOptions): Promise<void> {
  return new Bridge(options).run();
}
