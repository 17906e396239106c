import { Char } from "../char.js";
import { invalidJson, nestsTooDeep, tooManyValues } from "../json-errors.js";
import { LARGE_BYTES, LargeValue, type Span } from "./large-value.js";
import { PAUSED, StringScanner } from "./string-scanner.js";
import { byteAt, endOfLiteral, skipSpace, spells, startOfValue } from "./tokens.js";
import { UniqueKeys } from "./unique-keys.js";

export interface ScanRules {
  maxDepth: number;
  maxValues: number;
  uniqueKeys: boolean;
  /** Leaves what is in a result's `structuredContent` out of the count: it is passed on, and never built. */
  relayed: boolean;
}

/** The closing bracket or brace for an opening one. */
function closing(opening: number): number {
  return opening + (Char.CloseBrace - Char.OpenBrace);
}

/**
 * The one pass over a message's bytes, which must be UTF-8. It checks the grammar, the limits and the keys, and notes
 * where each large value is. It builds no values, and can pause between any two, or inside a string.
 */
export class MessageScan {
  /** How many values it has counted, and how many of those are objects or arrays with nothing in them. */
  values = 0;
  empties = 0;
  readonly #bytes: Buffer;
  readonly #rules: ScanRules;
  readonly #strings: StringScanner;
  readonly #keys: UniqueKeys | undefined;
  /** Where each object or array that is still open began. */
  readonly #starts: number[] = [];
  /** The large values so far that no finished one contains. */
  readonly #spans: Span[] = [];
  readonly #start: number;
  #at: number;
  #depth = 0;
  /** Whether `#at` is the start of a value that is a string, of which a part has been read. */
  #isPausedInString = false;
  #inResult = false;
  #inUncounted = false;

  constructor(bytes: Buffer, rules: ScanRules) {
    this.#bytes = bytes;
    this.#rules = rules;
    this.#strings = new StringScanner(bytes);
    this.#keys = rules.uniqueKeys ? new UniqueKeys(bytes) : undefined;
    this.#start = this.#at = startOfValue(bytes);
  }

  /** Reads about `count` more bytes, and gives the message's value once it has read them all. Throws at a fault. */
  advance(count: number): LargeValue | undefined {
    const bytes = this.#bytes;
    const strings = this.#strings;
    const keys = this.#keys;
    const starts = this.#starts;
    const { maxDepth, maxValues } = this.#rules;
    let at = this.#at;
    let depth = this.#depth;
    /** The bracket or brace that the next value is inside. */
    let opening = depth > 0 ? byteAt(bytes, starts[depth - 1] as number) : 0;
    let isPaused = this.#isPausedInString;

    for (const until = at + count; at < until; ) {
      at = skipSpace(bytes, at);
      if (!isPaused && opening === Char.OpenBrace) {
        if (byteAt(bytes, at) !== Char.Quote) throw invalidJson(at);
        const end = strings.endOf(at);
        keys?.add(depth - 1, at, end);
        if (depth <= 2) this.#noteKey(depth, at);
        at = skipSpace(bytes, end);
        if (byteAt(bytes, at) !== Char.Colon) throw invalidJson(at);
        at = skipSpace(bytes, at + 1);
      }

      // The uncounted member itself counts, or a message could repeat it without end.
      const counts = !isPaused && (depth <= 2 || !this.#inUncounted);
      if (counts && ++this.values > maxValues) throw tooManyValues(maxValues);
      const byte = byteAt(bytes, at);
      if (byte === Char.Quote) {
        const end = isPaused ? strings.resume(count) : strings.endOrPause(at, until);
        isPaused = end === PAUSED;
        if (isPaused) break;
        if (end - at >= LARGE_BYTES) this.#noteLarge(at, end);
        at = end;
      } else if (byte === Char.OpenBrace || byte === Char.OpenBracket) {
        if (depth >= maxDepth) throw nestsTooDeep(maxDepth);
        keys?.open(depth);
        starts[depth++] = at++;
        opening = byte;
        at = skipSpace(bytes, at);
        if (byteAt(bytes, at) !== closing(opening)) continue;
        if (counts) this.empties++;
      } else at = endOfLiteral(bytes, at);

      for (;;) {
        if (depth === 0) return this.#finish(at);
        at = skipSpace(bytes, at);
        const next = byteAt(bytes, at++);
        if (next === Char.Comma) break;
        if (next !== closing(opening)) throw invalidJson(at - 1);
        const start = starts[--depth] as number;
        if (at - start >= LARGE_BYTES) this.#noteLarge(start, at);
        opening = depth > 0 ? byteAt(bytes, starts[depth - 1] as number) : 0;
      }
    }
    this.#at = at;
    this.#depth = depth;
    this.#isPausedInString = isPaused;
    return undefined;
  }

  #noteKey(depth: number, start: number): void {
    if (depth === 1) this.#inResult = this.#rules.relayed && spells(this.#bytes, start, '"result"');
    this.#inUncounted = depth === 2 && this.#inResult && spells(this.#bytes, start, '"structuredContent"');
  }

  #noteLarge(start: number, end: number): void {
    const spans = this.#spans;
    spans.push({ start, end, inner: spans.splice(spans.findLastIndex((span) => span.start < start) + 1) });
  }

  #finish(end: number): LargeValue {
    const rest = skipSpace(this.#bytes, end);
    if (rest < this.#bytes.length) throw invalidJson(rest);
    const span = this.#spans[0] ?? { start: this.#start, end, inner: [] };
    return new LargeValue(this.#bytes, span, this.#strings.sawUnicodeEscape);
  }
}
