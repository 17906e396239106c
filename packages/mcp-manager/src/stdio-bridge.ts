import type { Readable, Writable } from "node:stream";
import { defaultLimits, PosternError } from "@postern/core";
import {
  EMPTY_OBJECT,
  encodeReply,
  errorReply,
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
import { SessionExpired } from "./transports/http-refusal.js";
import { HttpTransport } from "./transports/http-transport.js";

export interface BridgeOptions {
  /** A Streamable HTTP endpoint. */
  url: string;
  headers: Record<string, string>;
  input: Readable;
  output: Writable;
}

interface Awaited {
  request: Json;
  transport: HttpTransport;
  settle(outcome: Json | PosternError | undefined): void;
}

const INITIALIZED = '{"jsonrpc":"2.0","method":"notifications/initialized"}';

/** Carries a stdio client's messages, in either era and as they are, to a server over HTTP. */
class Bridge {
  readonly #options: BridgeOptions;
  readonly #limits = defaultLimits();
  readonly #awaited = new Map<number, Awaited>();
  readonly #mirrored = new Map<unknown, MirroredParam[]>();
  readonly #modern: HttpTransport;
  /** The 2025 session, once its handshake is done. */
  #session: Promise<HttpTransport>;
  #initialize: Json | undefined;
  #lastExchange = 0;

  constructor(options: BridgeOptions) {
    this.#options = options;
    this.#modern = this.#connect();
    this.#session = Promise.resolve(this.#modern);
  }

  async run(): Promise<void> {
    const running = new Set<Promise<void>>();
    const reader = new LineReader({
      maxBytes: () => this.#limits.message_size,
      oversized: () =>
        this.#write(encodeReply("null", errorReply(RpcCode.Server, "The message is larger than 32 MiB."))),
      line: (line) => {
        const work = this.#take(line.toString()).finally(() => running.delete(work));
        running.add(work);
      },
    });
    for await (const chunk of this.#options.input) reader.feed(chunk);
    reader.flush();
    for (const [exchange, { request }] of this.#awaited)
      if (request.get("method")?.value === "subscriptions/listen") this.#settle(exchange);
    await Promise.all(running);
    await Promise.all([...new Set([this.#modern, await this.#session])].map((transport) => transport.close()));
  }

  async #take(line: string): Promise<void> {
    if (line.trim() === "") return;
    let message: Json;
    try {
      message = Json.parse(line, { maxDepth: this.#limits.message_depth });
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
    if (!method || !id) return this.#initialize && (await this.#session).send({ text: message.text });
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

  async #request(request: Json, method: string): Promise<Json | PosternError | undefined> {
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
    if (method === "initialize") return this.#beginSession(request);
    const session = this.#session;
    const outcome = await this.#exchange(await session, request);
    if (!(outcome instanceof SessionExpired) || !this.#initialize) return outcome;
    // The gateway was restarted. The client can't know, so the handshake is made again on its behalf.
    if (this.#session === session) void this.#beginSession(this.#initialize, true);
    return this.#exchange(await this.#session, request);
  }

  #beginSession(initialize: Json, again = false): Promise<Json | PosternError | undefined> {
    this.#initialize = initialize;
    void this.#session.then((old) => (old === this.#modern ? undefined : old.close()));
    const transport = this.#connect();
    const outcome = this.#exchange(transport, initialize);
    this.#session = outcome.then(async (reply) => {
      const version = reply instanceof Json ? reply.get("result")?.get("protocolVersion")?.value : undefined;
      if (typeof version !== "string") return transport;
      transport.agreed("legacy", version);
      if (again) await transport.send({ text: INITIALIZED });
      await transport.listen();
      return transport;
    });
    return outcome;
  }

  #exchange(
    transport: HttpTransport,
    request: Json,
    headers?: Record<string, string>,
  ): Promise<Json | PosternError | undefined> {
    const exchange = ++this.#lastExchange;
    return new Promise((settle) => {
      this.#awaited.set(exchange, { request, transport, settle });
      void transport.send({ text: request.text, id: exchange, headers });
    });
  }

  #settle(exchange: number, outcome?: Json | PosternError): void {
    const awaited = this.#awaited.get(exchange);
    this.#awaited.delete(exchange);
    awaited?.transport.release(exchange, !(outcome instanceof Json));
    awaited?.settle(outcome);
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
      suspect() {},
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
