import { type Body, ByteCollector, bytesOf } from "@postern/mcp-wire";
import { type Exchange, type HeaderMap, type OnGrowth, piecesOf, requestTooLarge, type Sink } from "./exchange.js";

export async function readBytes(request: Request, maxBytes: number, onGrowth?: OnGrowth): Promise<Buffer> {
  if (Number(request.headers.get("content-length")) > maxBytes) throw requestTooLarge(maxBytes);
  const body = new ByteCollector();
  for await (const chunk of request.body ?? []) {
    body.add(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
    if (body.size > maxBytes) throw requestTooLarge(maxBytes);
    onGrowth?.(body.size);
  }
  return body.take();
}

export class WebExchange implements Exchange {
  readonly method: string;
  readonly url: string;
  /** Resolves as soon as the response's head is known. */
  readonly response: Promise<Response>;
  readonly #request: Request;
  readonly #hangUpListeners: (() => void)[] = [];
  #resolve: (response: Response) => void = () => {};
  #state: "open" | "ended" | "gone" = "open";

  constructor(request: Request) {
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

  async text(maxBytes: number, onGrowth?: OnGrowth): Promise<string> {
    return (await readBytes(this.#request, maxBytes, onGrowth)).toString();
  }

  respond(status: number, headers: HeaderMap, body?: Body): void {
    this.#state = "ended";
    this.#resolve(new Response(body ? Buffer.concat(piecesOf(body).map(bytesOf)) : null, { status, headers }));
  }

  stream(headers: HeaderMap): Sink {
    let queue: ReadableStreamDefaultController<Uint8Array>;
    const source = {
      start(controller: typeof queue) {
        queue = controller;
      },
      cancel: () => this.#hangUp(),
    };
    this.#resolve(
      new Response(new ReadableStream(source, new ByteLengthQueuingStrategy({ highWaterMark: 0 })), { headers }),
    );
    return {
      get backlog() {
        return -(queue.desiredSize ?? 0);
      },
      write: (piece) => this.#state === "open" && queue.enqueue(bytesOf(piece)),
      end: () => {
        if (this.#state === "open") queue.close();
        this.#state = "ended";
      },
      destroy: () => {
        queue.error(new Error("The client is not reading its stream."));
        this.#hangUp();
      },
    };
  }

  onHangUp(listener: () => void): void {
    if (this.#state === "gone") listener();
    else this.#hangUpListeners.push(listener);
  }

  #hangUp(): void {
    if (this.#state !== "open") return;
    this.#state = "gone";
    this.#resolve(new Response(null, { status: 499 }));
    for (const listener of this.#hangUpListeners) listener();
  }
}
