import { ByteCollector } from "./byte-collector.js";

const NEWLINE = 0x0a;
const EDGE_BYTES = 256;

interface LineHandlers {
  maxBytes(): number;
  line(bytes: Buffer): void;
  /** A line past the limit was dropped; only its two ends were kept. */
  oversized(head: string, tail: string): void;
}

/** Splits a byte stream into lines, in time linear in its length and in memory bounded by the limit. */
export class LineReader {
  /** How many lines `feed` has ended. */
  lines = 0;
  readonly #handlers: LineHandlers;
  readonly #kept = new ByteCollector();
  /** Set while the rest of an oversized line is skipped. */
  #head: string | undefined;

  constructor(handlers: LineHandlers) {
    this.#handlers = handlers;
  }

  /** Stops once `lines` reaches `until`, and returns the unread rest of the chunk. */
  feed(chunk: Buffer, until: number = Number.POSITIVE_INFINITY): Buffer | undefined {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      if (this.#kept.size === 0 && end - start <= this.#handlers.maxBytes()) {
        this.#handlers.line(chunk.subarray(start, end));
      } else {
        this.#keep(chunk.subarray(start, end));
        this.flush();
      }
      start = end + 1;
      if (++this.lines >= until && start < chunk.length) return chunk.subarray(start);
    }
    if (start < chunk.length) this.#keep(chunk.subarray(start));
    return undefined;
  }

  /** Delivers the buffered partial line, if there is one. */
  flush(): void {
    if (this.#kept.size === 0) return;
    const bytes = this.#kept.take();
    const head = this.#head;
    this.#head = undefined;
    if (head === undefined) this.#handlers.line(bytes);
    else this.#handlers.oversized(head, bytes.toString());
  }

  #keep(part: Buffer): void {
    this.#kept.add(part);
    if (this.#head === undefined && this.#kept.size <= this.#handlers.maxBytes()) return;
    const kept = this.#kept.take();
    this.#head ??= kept.toString("utf8", 0, EDGE_BYTES);
    this.#kept.add(Buffer.from(kept.subarray(-EDGE_BYTES)));
  }
}

const VERSION_MEMBER = String.raw`"jsonrpc"\s*:\s*"2\.0"\s*`;
const ID_MEMBER = String.raw`"id"\s*:\s*(\d+)\s*`;
const REPLY_HEAD = new RegExp(
  String.raw`^\s*\{\s*(?:${VERSION_MEMBER},\s*)?(?:${ID_MEMBER},\s*)?(?:${VERSION_MEMBER},\s*)?"(?:result|error)"`,
);
const REPLY_TAIL = new RegExp(String.raw`,\s*${ID_MEMBER}(?:,\s*${VERSION_MEMBER})?\}\s*$`);

/** The numeric id of a response too big to parse. Only one of its members is large, so the id is at one end. */
export function replyIdAtEdges(head: string, tail: string): number | undefined {
  const opening = REPLY_HEAD.exec(head.slice(0, EDGE_BYTES));
  const id = opening && (opening[1] ?? REPLY_TAIL.exec(tail.slice(-EDGE_BYTES))?.[1]);
  return id ? Number(id) : undefined;
}
