// Passes over white space, numbers and keywords in JSON's bytes.
import { invalidJson } from "../json-errors.js";

const SPACE = 0x20;
const TAB = 0x09;
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const [PLUS, MINUS, POINT, ZERO, NINE, LOWER_E] = [0x2b, 0x2d, 0x2e, 0x30, 0x39, 0x65];
const [LOWER_F, LOWER_T] = [0x66, 0x74];

/** NUL past the end, since one read out of bounds would make V8 recompile the reader into slower code. */
export const byteAt = (bytes: Buffer, at: number): number => (at < bytes.length ? (bytes[at] as number) : 0);

/** Whether the bytes from `start` on begin with `ascii`. */
export function spells(bytes: Buffer, start: number, ascii: string): boolean {
  for (let at = 0; at < ascii.length; at++) if (byteAt(bytes, start + at) !== ascii.charCodeAt(at)) return false;
  return true;
}

/** Where the white space at `start` ends. Its line breaks are overwritten with spaces, to put a message on one line. */
export const skipSpace = (bytes: Buffer, start: number): number =>
  byteAt(bytes, start) > SPACE ? start : endOfSpace(bytes, start);

function endOfSpace(bytes: Buffer, start: number): number {
  for (let at = start; ; at++) {
    const byte = byteAt(bytes, at);
    if (byte === LINE_FEED || byte === RETURN) bytes[at] = SPACE;
    else if (byte !== SPACE && byte !== TAB) return at;
  }
}

function endOfDigits(bytes: Buffer, start: number): number {
  let at = start;
  for (let byte = byteAt(bytes, at); byte >= ZERO && byte <= NINE; ) byte = byteAt(bytes, ++at);
  if (at === start) throw invalidJson(at);
  return at;
}

/** Where the number, `true`, `false` or `null` at `start` ends. Throws if there is none. */
export function endOfLiteral(bytes: Buffer, start: number): number {
  const first = byteAt(bytes, start);
  if (first > NINE) {
    const word = first === LOWER_T ? "true" : first === LOWER_F ? "false" : "null";
    if (!spells(bytes, start, word)) throw invalidJson(start);
    return start + word.length;
  }
  let at = first === MINUS ? start + 1 : start;
  at = byteAt(bytes, at) === ZERO ? at + 1 : endOfDigits(bytes, at);
  if (byteAt(bytes, at) === POINT) at = endOfDigits(bytes, at + 1);
  if ((byteAt(bytes, at) | 0x20) !== LOWER_E) return at;
  const sign = byteAt(bytes, at + 1);
  return endOfDigits(bytes, sign === PLUS || sign === MINUS ? at + 2 : at + 1);
}
