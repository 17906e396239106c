import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { Serial } from "../concurrency/waiting.js";

const MAX_QUEUED_BYTES = 524_288;
/** Estimates of what Node holds for a request beside its head, and of how much it reads of a body that waits. */
const [REQUEST_BYTES, BODY_BYTES] = [4096, 65_536];

export const hasBody = ({ headers }: IncomingMessage): boolean =>
  "transfer-encoding" in headers || Number(headers["content-length"]) > 0;

/**
 * Serves one connection's pipelined HTTP requests one at a time, in their order. Node's server would take any number at
 * once. The connection is destroyed if too many wait, or if serving one fails.
 */
export class RequestQueue {
  readonly #connection: Duplex;
  readonly #turns = new Serial();
  #bytes = 0;

  constructor(connection: Duplex) {
    this.#connection = connection;
  }

  add(request: IncomingMessage, serve: () => Promise<void>): void {
    const head = request.rawHeaders.reduce((sum, text) => sum + text.length, request.url?.length ?? 0);
    const bytes = REQUEST_BYTES + head + (hasBody(request) ? BODY_BYTES : 0);
    this.#bytes += bytes;
    if (this.#bytes > MAX_QUEUED_BYTES)
      return void this.#connection.destroy(new Error("it pipelined too many requests"));
    this.#turns
      .run(() => (this.#connection.destroyed ? undefined : serve()))
      .catch((error: Error) => this.#connection.destroy(error))
      .finally(() => (this.#bytes -= bytes));
  }
}
