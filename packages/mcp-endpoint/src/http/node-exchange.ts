import type { IncomingMessage, ServerResponse } from "node:http";
import { PosternError } from "@postern/core";
import { type Body, ByteCollector } from "@postern/mcp-wire";
import { type Exchange, type HeaderMap, type OnGrowth, requestTooLarge, type Sink, sizedPieces } from "./exchange.js";
import { NodeSink } from "./node-sink.js";

const MAX_UNQUEUED_CHARS = 16_384;

/** An `Exchange` over Node's `IncomingMessage` and `ServerResponse`. */
export class NodeExchange implements Exchange {
  readonly method: string;
  readonly url: string;
  account: Exchange["account"];
  readonly #request: IncomingMessage;
  readonly #response: ServerResponse;
  readonly #hangUpListeners: (() => void)[] = [];
  #hasEnded = false;

  constructor(request: IncomingMessage, response: ServerResponse) {
    this.method = request.method ?? "GET";
    this.url = request.url ?? "/";
    this.#request = request;
    this.#response = response;
  }

  get gone(): boolean {
    return this.#response.destroyed;
  }

  header(name: string): string | undefined {
    return this.#request.headers[name] as string | undefined;
  }

  headers(): HeaderMap {
    return this.#request.headers as HeaderMap;
  }

  body(maxBytes: number, onGrowth?: OnGrowth): Promise<Buffer> {
    if (Number(this.header("content-length")) > maxBytes) return Promise.reject(requestTooLarge(maxBytes));
    return new Promise((resolve, reject) => {
      let body: ByteCollector | undefined = new ByteCollector();
      this.#request.on("data", (chunk: Buffer) => {
        if (!body) return;
        try {
          body.add(chunk);
          if (body.size > maxBytes) throw requestTooLarge(maxBytes);
          onGrowth?.(body.size);
        } catch (refusal) {
          body = undefined;
          reject(refusal);
        }
      });
      this.#request.on("end", () => body && resolve(body.take()));
      this.#request.on("error", () => reject(new PosternError("cancelled", "The client hung up.")));
    });
  }

  respond(status: number, headers: HeaderMap, body: Body = ""): void {
    const response = this.#response;
    if (typeof body === "string" && body.length <= MAX_UNQUEUED_CHARS) {
      response.writeHead(status, { ...headers, "content-length": Buffer.byteLength(body) }).end(body);
      return;
    }
    const [pieces, length] = sizedPieces(body);
    response.writeHead(status, { ...headers, "content-length": length });
    const sink = this.#newSink();
    for (const piece of pieces) sink.write(piece);
    sink.end();
  }

  stream(headers: HeaderMap): Sink {
    this.#response.socket?.setTimeout(0);
    this.#response.writeHead(200, headers).flushHeaders();
    return this.#newSink();
  }

  onHangUp(listener: () => void): void {
    const response = this.#response;
    if (response.destroyed) listener();
    else if (!this.#hasEnded && this.#hangUpListeners.push(listener) === 1) response.on("close", this.#hangUp);
  }

  readonly #hangUp = (): void => {
    if (!this.#response.writableEnded) for (const listener of this.#hangUpListeners) listener();
  };

  /** The listeners hold their call and its whole reply, which must not stay in memory until a slow client has read it. */
  #end(): void {
    this.#hasEnded = true;
    this.#hangUpListeners.length = 0;
  }

  #newSink(): Sink {
    return new NodeSink(this.#response, this.account?.unread.watcherFor(this.account.principal), () => this.#end());
  }
}
