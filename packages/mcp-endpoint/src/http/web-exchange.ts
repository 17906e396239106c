import { OutgoingMessage } from "node:http";
import { type Body, ByteCollector, bytesOf } from "@postern/mcp-wire";
import {
  bodyTaken,
  type Exchange,
  type HeaderMap,
  type OnGrowth,
  requestTooLarge,
  type Sink,
  sizedPieces,
} from "./exchange.js";
import { SendQueue, SLICE_BYTES } from "./send-queue.js";

export const BODY_GONE = "has read the request's body, and passed on no copy";

/** Reads a request's body. Rejects with `too_large` as soon as the limit is passed. */
export async function readBytes(request: Request, maxBytes: number, onGrowth?: OnGrowth): Promise<Buffer> {
  const declared = Number(request.headers.get("content-length"));
  if (declared > maxBytes) throw requestTooLarge(maxBytes);
  if (request.bodyUsed) throw bodyTaken(BODY_GONE);
  const body = new ByteCollector();
  for await (const chunk of request.body ?? []) {
    body.add(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
    if (body.size > maxBytes) throw requestTooLarge(maxBytes);
    onGrowth?.(body.size);
  }
  if (declared > 0 && body.size === 0 && request.body) throw bodyTaken(BODY_GONE);
  return body.take();
}

/** An `Exchange` over a `Request` and `Response` of the Fetch API. */
export class WebExchange implements Exchange {
  readonly method: string;
  readonly url: string;
  /** Resolves as soon as the response's head is known. */
  readonly response: Promise<Response>;
  account: Exchange["account"];
  readonly #request: Request;
  readonly #hangUpListeners: (() => void)[] = [];
  readonly #outgoing: unknown;
  #queue: SendQueue | undefined;
  #resolve: (response: Response) => void = () => {};
  #state: "open" | "ended" | "gone" = "open";

  /** `bindings` comes from Hono's Node adapter. It lets us drop a connection without the adapter logging an error. */
  constructor(request: Request, bindings?: unknown) {
    this.#outgoing = Object(bindings).outgoing;
    this.method = request.method;
    this.url = request.url;
    this.#request = request;
    this.response = new Promise((resolve) => {
      this.#resolve = resolve;
    });
    if (request.signal.aborted) this.#hangUp();
    else request.signal.addEventListener("abort", () => this.#hangUp());
  }

  get gone(): boolean {
    return this.#state === "gone";
  }

  header(name: string): string | undefined {
    return this.#request.headers.get(name) ?? (name === "host" ? new URL(this.url).host : undefined);
  }

  headers(): HeaderMap {
    return Object.fromEntries(this.#request.headers);
  }

  body(maxBytes: number, onGrowth?: OnGrowth): Promise<Buffer> {
    return readBytes(this.#request, maxBytes, onGrowth);
  }

  respond(status: number, headers: HeaderMap, body: Body = ""): void {
    const [pieces, length] = sizedPieces(body);
    if (length <= SLICE_BYTES) {
      this.#state = "ended";
      this.#resolve(new Response(length > 0 ? Buffer.concat(pieces) : null, { status, headers }));
      return;
    }
    const sink = this.stream({ ...headers, "content-length": String(length) }, status);
    for (const piece of pieces) sink.write(piece);
    sink.end();
  }

  /** Nothing enters the response's body until it is read, so that what is left can be counted and freed. */
  stream(headers: HeaderMap, status = 200): Sink {
    let controller: ReadableStreamDefaultController<Uint8Array>;
    let wanted = false;
    const queue = new SendQueue(this.account?.unread.watcherFor(this.account.principal), () => {
      wanted = false;
      if (this.#outgoing instanceof OutgoingMessage) this.#outgoing.destroy();
      else controller.error(new Error("The client is not reading its response."));
      this.#hangUp();
    });
    const pump = (): void => {
      if (!wanted) return;
      const piece = queue.take();
      // Taking from a spill file that can't be read drops the connection.
      if (!wanted) return;
      wanted = piece === undefined && this.#state === "open";
      if (piece !== undefined) controller.enqueue(bytesOf(piece));
      else if (!wanted) controller.close();
    };
    const source = {
      start(given: typeof controller) {
        controller = given;
      },
      pull() {
        wanted = true;
        pump();
      },
      cancel: () => {
        wanted = false;
        this.#hangUp();
      },
    };
    this.#queue = queue;
    this.#resolve(new Response(new ReadableStream(source, { highWaterMark: 0 }), { status, headers }));
    return {
      get backlog() {
        return queue.unsent;
      },
      write: (piece) => {
        if (this.#state === "open") queue.push(piece);
        pump();
      },
      end: () => {
        if (this.#state === "open") this.#state = "ended";
        // The listeners hold their call and its whole reply.
        this.#hangUpListeners.length = 0;
        pump();
      },
      destroy: () => queue.drop(),
    };
  }

  onHangUp(listener: () => void): void {
    if (this.#state === "gone") listener();
    else this.#hangUpListeners.push(listener);
  }

  #hangUp(): void {
    // `drop`, not `close`: a truncated body must not look complete to its reader.
    const queue = this.#queue;
    this.#queue = undefined;
    if (queue?.unsent) queue.drop();
    if (this.#state !== "open") return;
    this.#state = "gone";
    this.#resolve(new Response(null, { status: 499 }));
    for (const listener of this.#hangUpListeners.splice(0)) listener();
  }
}
