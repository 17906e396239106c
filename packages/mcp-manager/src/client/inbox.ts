import { type Limits, messageOf, PosternError } from "@postern/core";
import { Json, type Parsed, parseInTurns, replyIdAtEdges } from "@postern/mcp-wire";
import type { ServerLog } from "./server-log.js";

interface InboxOptions {
  limits: Limits;
  log: ServerLog;
  /** Dispatches one message. False if it is not JSON-RPC. */
  route(message: Json, relatedId: number | undefined): boolean;
  /** A message was past a limit. `id` is the request that it answers, if that is known. */
  drop(id: number | undefined, error: PosternError): void;
}

const EDGE_BYTES = 256;

/** Parses what a server sends. While a long message takes turns with other work, the rest of its stream waits. */
export class Inbox {
  readonly #options: InboxOptions;
  /** The delivery of the latest message on each stream that has some waiting, by the stream's request. */
  readonly #waiting = new Map<number | undefined, Promise<void>>();

  constructor(options: InboxOptions) {
    this.#options = options;
  }

  /** If it gives a promise, the message has been delivered once that resolves. */
  receive(bytes: Buffer, relatedId?: number): Promise<void> | undefined {
    const { message_depth: maxDepth, message_values: maxValues } = this.#options.limits;
    const parsed = parseInTurns(bytes, { maxDepth, maxValues });
    const earlier = this.#waiting.get(relatedId);
    if (!earlier && typeof parsed === "function") return void this.#deliver(parsed, bytes, relatedId);
    const delivered = Promise.all([parsed, earlier]).then(([ready]) => {
      if (this.#waiting.get(relatedId) === delivered) this.#waiting.delete(relatedId);
      this.#deliver(ready, bytes, relatedId);
    });
    this.#waiting.set(relatedId, delivered);
    return delivered;
  }

  /** Runs `work` once all that has come on a stream so far is delivered. */
  after(relatedId: number | undefined, work: () => void): void {
    const earlier = this.#waiting.get(relatedId);
    if (earlier) void earlier.then(work);
    else work();
  }

  #deliver(parsed: Parsed, bytes: Buffer, relatedId: number | undefined): void {
    const { log, route } = this.#options;
    let message: Json;
    try {
      message = parsed();
    } catch (thrown) {
      return this.#salvage(PosternError.from(thrown), bytes, relatedId);
    }
    const messages = message.isArray ? message.items : [message];
    try {
      if (messages.length > 0 && messages.every((one) => route(one, relatedId))) return;
    } catch (thrown) {
      // This runs in a stream's listener, where a throw would end the process.
      log.add("gateway", `Skipped a malformed message: ${messageOf(thrown)}`);
    }
    log.add("stdout", message.text);
  }

  #salvage(error: PosternError, bytes: Buffer, relatedId: number | undefined): void {
    const { log, drop, limits } = this.#options;
    if (error.code === "too_large") {
      const id = replyIdAtEdges(bytes.toString("utf8", 0, EDGE_BYTES), bytes.subarray(-EDGE_BYTES).toString());
      return drop(id ?? relatedId, error);
    }
    const text = bytes.toString();
    // A banner printed without its line break runs into the message after it.
    const start = text.slice(1).search(/\{\s*"(?:jsonrpc|result|id|method)"/) + 1;
    const recoverable = start > 0 && !text.startsWith("{");
    log.add("stdout", recoverable ? text.slice(0, start) : text);
    if (!recoverable) return;
    const rest = Buffer.from(text.slice(start));
    const rules = { maxDepth: limits.message_depth, maxValues: limits.message_values };
    this.#deliver(() => Json.parse(rest, rules), rest, relatedId);
  }
}
