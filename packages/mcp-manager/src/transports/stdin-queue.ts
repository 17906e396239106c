import type { Writable } from "node:stream";
import { type Body, joined } from "@postern/mcp-wire";
import type { Outbound } from "./transport.js";

/** Messages are joined into one write up to this many characters. A longer one is written alone. */
const BATCH_CHARS = 65_536;
/** A write that took this long was waiting for a server that had stopped reading. */
const STALLED_MS = 250;

const fitsBatch = (body: Body, used: number): boolean => typeof body === "string" && used + body.length <= BATCH_CHARS;

/**
 * Writes messages to a child no faster than it reads them. Unsent messages stay in this queue, so that a call that is
 * cancelled meanwhile frees its memory and is never delivered.
 */
export class StdinQueue {
  #stdin: Writable | undefined;
  #waiting: Outbound[] = [];
  /** Whether a write is scheduled or unfinished. */
  #busy = false;
  /** The request that has been written but for its last character. */
  #unfinished: { id: number | undefined; abandoned: boolean } | undefined;

  /** Starts writing, once the child has been launched. */
  attach(stdin: Writable): void {
    this.#stdin = stdin;
    if (!this.#busy) this.#write();
  }

  get length(): number {
    return this.#waiting.length;
  }

  push(message: Outbound): void {
    this.#waiting.push(message);
    if (this.#busy) return;
    this.#busy = true;
    // One write for all that is sent in a turn of the event loop.
    setImmediate(this.#write);
  }

  /** Withdraws a request. True if none of it had been written, so the server will never see it. */
  withdraw(id: number): boolean {
    if (this.#unfinished?.id === id) this.#unfinished.abandoned = true;
    const at = this.#waiting.findIndex((message) => message.id === id);
    if (at !== -1) this.#waiting.splice(at, 1);
    return at !== -1;
  }

  /** Writes what is left, which by now is only notifications and replies, and closes the child's input. */
  end(): void {
    const rest = this.#waiting.splice(0).map(({ body }) => `${joined(body)}\n`);
    this.#stdin?.end(this.#unfinished ? "" : rest.join(""));
  }

  readonly #write = (): void => {
    const [first] = this.#waiting;
    this.#busy = first !== undefined && this.#stdin?.writable === true;
    if (!first || !this.#busy) return;
    if (!fitsBatch(first.body, 0)) return this.#writeLong(this.#waiting.shift() as Outbound);
    let batch = "";
    let count = 0;
    for (const { body } of this.#waiting) {
      if (!fitsBatch(body, batch.length)) break;
      batch += `${body}\n`;
      count++;
    }
    this.#waiting = this.#waiting.slice(count);
    this.#stdin?.write(batch, this.#write);
  };

  /** Holds back the closing brace until the rest is read, so that an abandoned request can be left as invalid JSON. */
  #writeLong({ body, id }: Outbound): void {
    const message = { id, abandoned: false };
    const startedAt = performance.now();
    this.#unfinished = message;
    const pieces = [body].flat();
    const last = pieces.pop() as string;
    for (const piece of pieces) this.#stdin?.write(piece);
    this.#stdin?.write(last.slice(0, -1), () => {
      this.#unfinished = undefined;
      // A server that is reading gets the whole request, and then its cancellation: some exit on a broken line.
      const isCut = message.abandoned && performance.now() - startedAt > STALLED_MS;
      if (this.#stdin?.writable) this.#stdin.write(isCut ? "\n" : "}\n", this.#write);
    });
  }
}
