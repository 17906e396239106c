// Passes over white space, numbers and keywords in JSON's bytes.
import { Char } from "../char.js";
import { invalidJson } from "../json-errors.js";

/** NUL past the end, since one read out of bounds would make V8 recompile the reader into slower code. */
export function byteAt(bytes: Buffer, at: number): number {
  return at < bytes.length ? (bytes[at] as number) : 0;
}

/** Whether the bytes from `start` on begin with `ascii`. */
export function spells(bytes: Buffer, start: number, ascii: string): boolean {
  for (let at = 0; at < ascii.length; at++) if (byteAt(bytes, start + at) !== ascii.charCodeAt(at)) return false;
  return true;
}

/** Where the white space at `start` ends. Its line breaks are overwritten with spaces, to put a message on one line. */
export function skipSpace(bytes: Buffer, start: number): number {
  return byteAt(bytes, start) > Char.Space ? start : endOfSpace(bytes, start);
}

function endOfSpace(bytes: Buffer, start: number): number {
  for (let at = start; ; at++) {
    const byte = byteAt(bytes, at);
    if (byte === Char.LineFeed || byte === Char.Return) bytes[at] = Char.Space;
    else if (byte !== Char.Space && byte !== Char.Tab) return at;
  }
}

/** Passes a byte order mark and white space. It changes nothing, since the bytes may turn out not to be JSON at all. */
export function startOfValue(bytes: Buffer): number {
  for (let at = spells(bytes, 0, "\xef\xbb\xbf") ? 3 : 0; ; at++) {
    const byte = byteAt(bytes, at);
    if (byte !== Char.Space && byte !== Char.Tab && byte !== Char.LineFeed && byte !== Char.Return) return at;
  }
}

function endOfDigits(bytes: Buffer, start: number): number {
  let at = start;
  for (let byte = byteAt(bytes, at); byte >= Char.Zero && byte <= Char.Nine; ) byte = byteAt(bytes, ++at);
  if (at === start) throw invalidJson(at);
  return at;
}

/** Where the number, `true`, `false` or `null` at `start` ends. Throws if there is none. */
export function endOfLiteral(bytes: Buffer, start: number): number {
  const first = byteAt(bytes, start);
  if (first > Char.Nine) {
    const word = first === Char.LowerT ? "true" : first === Char.LowerF ? "false" : "null";
    if (!spells(bytes, start, word)) throw invalidJson(start);
    return start + word.length;
  }
  let at = first === Char.Minus ? start + 1 : start;
  at = byteAt(bytes, at) === Char.Zero ? at + 1 : endOfDigits(bytes, at);
  if (byteAt(bytes, at) === Char.Point) at = endOfDigits(bytes, at + 1);
  if ((byteAt(bytes, at) | 0x20) !== Char.LowerE) return at;
  const sign = byteAt(bytes, at + 1);
  return endOfDigits(bytes, sign === Char.Plus || sign === Char.Minus ? at + 2 : at + 1);
}
