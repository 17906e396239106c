import type { IncomingMessage, ServerResponse } from "node:http";
import { PosternError } from "@postern/core";
import { type Body, ByteCollector, type Piece } from "@postern/mcp-wire";
import { type Exchange, type HeaderMap, type OnGrowth, piecesOf, requestTooLarge, type Sink } from "./exchange.js";

/** A reply that a client takes none of for this long is dropped, so that it does not hold memory for ever. */
const UNREAD_MS = 60_000;
const SMALL_BODY = 16_384;

/** Node frees its own copy of a text as soon as that is sent. A Buffer would wait for a collection, and bring on full ones. */
function write(response: ServerResponse, piece: Piece): void {
  if (typeof piece !== "string" && "latin1" in piece) response.write(piece.latin1, "latin1");
  else response.write(piece);
}

export class NodeExchange implements Exchange {
  readonly method: string;
  readonly url: string;
  readonly #request: IncomingMessage;
  readonly #response: ServerResponse;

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

  text(maxBytes: number, onGrowth?: OnGrowth): Promise<string> {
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
      this.#request.on("end", () => body && resolve(body.take().toString()));
      this.#request.on("error", () => reject(new PosternError("cancelled", "The client hung up.")));
    });
  }

  respond(status: number, headers: HeaderMap, body: Body = ""): void {
    const response = this.#response;
    if (typeof body === "string" && body.length <= SMALL_BODY) {
      response.writeHead(status, { ...headers, "content-length": Buffer.byteLength(body) }).end(body);
      return;
    }
    const pieces = piecesOf(body).map((piece) => (typeof piece === "string" ? Buffer.from(piece) : piece));
    const length = pieces.reduce((sum, piece) => sum + ("latin1" in piece ? piece.latin1 : piece).length, 0);
    response.writeHead(status, { ...headers, "content-length": length });
    response.setTimeout(UNREAD_MS);
    for (const piece of pieces) write(response, piece);
    response.end();
  }

  stream(headers: HeaderMap): Sink {
    const response = this.#response;
    response.socket?.setTimeout(0);
    response.writeHead(200, headers).flushHeaders();
    return {
      get backlog() {
        return response.writableLength;
      },
      write: (piece) => write(response, piece),
      end: () => void response.setTimeout(UNREAD_MS).end(),
      destroy: () => void response.destroy(),
    };
  }

  onHangUp(listener: () => void): void {
    const response = this.#response;
    if (response.destroyed) listener();
    else response.on("close", () => response.writableEnded || listener());
  }
}
