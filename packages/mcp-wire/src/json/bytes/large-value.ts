import { Char } from "../char.js";
import type { Clue } from "../clue.js";
import { outline, PRECEDING_CHARS, type StringChange, UNLIMITED } from "../json-scan.js";
import { StringScanner } from "./string-scanner.js";

/** From this size, a string, object or array is held as bytes. */
export const LARGE_BYTES = 16_384;
/** Stands for a large value in the text around it. JSON has no other use for a NUL. */
export const HOLE = "\0";

/** Where a value is in its message, with the large values directly inside it. */
export interface Span {
  readonly start: number;
  readonly end: number;
  readonly inner: readonly Span[];
}

type Opened = [text: string, holes: LargeValue[]];

const CUT = '"…"';

interface Edit {
  start: number;
  end: number;
  bytes: Buffer;
}

/** Whether a string can be cut before `at`, which is then in no escape or character. It can be cut at `floor`. */
function canCut(bytes: Buffer, at: number, floor: number): boolean {
  if (bytes[at] === Char.Backslash) {
    let first = at;
    while (first > floor && bytes[first - 1] === Char.Backslash) first--;
    return (at - first) % 2 === 0;
  }
  const isContinuation = ((bytes[at] as number) & 0xc0) === 0x80;
  return !isContinuation && !bytes.subarray(Math.max(floor, at - 5), at).includes(Char.Backslash);
}

/** The last place up to `at` where a string can be cut, between two places where it can. */
function cutNear(bytes: Buffer, at: number, floor: number, ceiling: number): number {
  if (at >= ceiling) return ceiling;
  let cut = Math.max(at, floor);
  while (cut > floor && !canCut(bytes, cut, floor)) cut--;
  return cut;
}

/** One value in a message that `MessageScan` has checked. It is searched, edited and sent without being decoded. */
export class LargeValue {
  readonly #message: Buffer;
  readonly #span: Span;
  readonly #hasUnicodeEscape: boolean;

  constructor(message: Buffer, span: Span, hasUnicodeEscape: boolean) {
    this.#message = message;
    this.#span = span;
    this.#hasUnicodeEscape = hasUnicodeEscape;
  }

  get bytes(): Buffer {
    return this.#message.subarray(this.#span.start, this.#span.end);
  }

  get firstByte(): number {
    return this.#message[this.#span.start] as number;
  }

  get smallBytes(): number {
    const { start, end, inner } = this.#span;
    return inner.reduce((rest, span) => rest - (span.end - span.start), end - start);
  }

  /** Its text, with a hole for each large value directly inside it, and those values. */
  open(): Opened {
    return this.#stretch(this.#span.start, UNLIMITED);
  }

  /** An object or array as several, opened, each with the next of its members: about `maxBytes` of the small ones. */
  *batches(maxBytes: number): Generator<Opened> {
    const [opening, closing] = this.firstByte === Char.OpenBrace ? "{}" : "[]";
    for (let from = this.#span.start + 1, size = maxBytes; from < this.#span.end; ) {
      const [stretch, holes] = this.#stretch(from, size);
      const { marks } = outline(opening + stretch, UNLIMITED, UNLIMITED);
      const last = marks.findLast((mark) => stretch[mark - 1] !== ":") as number;
      size = last > 0 ? maxBytes : 2 * size;
      if (last === 0) continue;
      const text = stretch.slice(0, last - 1);
      const inside = holes.slice(0, text.split(HOLE).length - 1);
      from += inside.reduce((sum, { bytes }) => sum + bytes.length - 1, Buffer.byteLength(text) + 1);
      yield [opening + text + closing, inside];
    }
  }

  /**
   * Its text, with each string and array in it cut to about `maxBytes`, and each object to ten times that. What was cut
   * of either ends with "…", which also stands for the large values that come after `room` has been used up.
   */
  abridged(maxBytes: number, room: { left: number }): string {
    const { start, end } = this.#span;
    if (room.left <= 0) return CUT;
    if (this.firstByte === Char.Quote) {
      const cut = cutNear(this.#message, start + maxBytes, start + 1, end - 1);
      room.left -= cut - start;
      return `${this.#message.toString("utf8", start, cut)}"`;
    }
    const isObject = this.firstByte === Char.OpenBrace;
    const size = isObject ? 10 * maxBytes : maxBytes;
    const isCut = this.smallBytes > size && (isObject || this.firstByte === Char.OpenBracket);
    const [text, holes] = isCut ? (this.batches(size).next().value as Opened) : this.open();
    room.left -= text.length;
    const marked =
      isCut && /[^\s[\]{}]/.test(text) ? `${text.slice(0, -1)},${isObject ? `${CUT}:${CUT}}` : `${CUT}]`}` : text;
    let next = 0;
    return marked.replaceAll(HOLE, () => (holes[next++] as LargeValue).abridged(maxBytes, room));
  }

  has(clue: Clue): boolean {
    return this.#find(clue, this.#span.start) !== -1;
  }

  /** As `has`, but passes over large strings. */
  hasOutsideStrings(clue: Clue, { start, end, inner }: Span = this.#span): boolean {
    if (this.#message[start] === Char.Quote) return false;
    const isInGap = (at: number): boolean =>
      this.#find(clue, inner[at - 1]?.end ?? start, inner[at]?.start ?? end) >= 0;
    return isInGap(inner.length) || inner.some((span, at) => isInGap(at) || this.hasOutsideStrings(clue, span));
  }

  /** Passes the parts of strings that are within the clue's reach through `change`. `before` is the text before it. */
  mapStrings(clue: Clue, change: StringChange, before: string): LargeValue {
    const message = this.#message;
    const edits: Edit[] = [];
    for (const [token, start, end] of this.#excerpts(clue)) {
      const text: string = JSON.parse(`"${message.toString("utf8", start, end)}"`);
      const preceding = before + message.toString("latin1", Math.max(this.#span.start, token - PRECEDING_CHARS), token);
      const changed = change(text, preceding.slice(-PRECEDING_CHARS));
      if (changed !== text) edits.push({ start, end, bytes: Buffer.from(JSON.stringify(changed).slice(1, -1)) });
    }
    return edits.length > 0 ? this.#edited(edits) : this;
  }

  /** The text from an offset outside its large members on, until it has `maxBytes` beside those. */
  #stretch(from: number, maxBytes: number): Opened {
    const holes: LargeValue[] = [];
    let [text, at, left] = ["", from, maxBytes];
    for (const span of this.#span.inner) {
      if (span.start < from) continue;
      if (span.start - at > left) break;
      text += this.#message.toString("utf8", at, span.start) + HOLE;
      holes.push(new LargeValue(this.#message, span, this.#hasUnicodeEscape));
      left -= span.start - at;
      at = span.end;
    }
    return [text + this.#message.toString("utf8", at, Math.min(this.#span.end, at + left)), holes];
  }

  #find(clue: Clue, from: number, end: number = this.#span.end): number {
    return clue.indexIn(this.#message, from, end, this.#hasUnicodeEscape);
  }

  /** The stretches of strings around the clue's matches, in order, each with the offset of its opening quote. */
  *#excerpts(clue: Clue): Generator<[token: number, start: number, end: number]> {
    const message = this.#message;
    const strings = new StringScanner(message);
    let [token, tokenEnd, shownTo] = [0, this.#span.start, 0];
    for (let match = this.#find(clue, tokenEnd); match !== -1; ) {
      while (tokenEnd <= match) {
        for (token = tokenEnd; message[token] !== Char.Quote; token++) if (token + 1 >= this.#span.end) return;
        tokenEnd = strings.endOf(token);
      }
      if (match < token) {
        match = this.#find(clue, token);
        continue;
      }
      const start = cutNear(message, match - clue.reach, Math.max(token + 1, shownTo), tokenEnd - 1);
      shownTo = start;
      do {
        // Twice the reach, so that the matches close after this one need not be found.
        shownTo = cutNear(message, match + 2 * clue.reach, shownTo, tokenEnd - 1);
        match = this.#find(clue, shownTo === tokenEnd - 1 ? tokenEnd : shownTo - clue.reach);
      } while (match !== -1 && match < tokenEnd && match - clue.reach < shownTo);
      yield [token, start, shownTo];
    }
  }

  #edited(edits: readonly Edit[]): LargeValue {
    const { start, end } = this.#span;
    const kept = (at: number): Buffer => this.#message.subarray(edits[at - 1]?.end ?? start, edits[at]?.start ?? end);
    const bytes = Buffer.concat([...edits.flatMap((edit, at) => [kept(at), edit.bytes]), kept(edits.length)]);
    let [passed, shift] = [0, -start];
    // Called with offsets in rising order.
    const moved = (offset: number): number => {
      for (let edit = edits[passed]; edit && edit.end < offset; edit = edits[++passed])
        shift += edit.bytes.length - (edit.end - edit.start);
      return offset + shift;
    };
    const move = (span: Span): Span => ({
      start: moved(span.start),
      inner: span.inner.map(move),
      end: moved(span.end),
    });
    return new LargeValue(bytes, move(this.#span), this.#hasUnicodeEscape);
  }
}
