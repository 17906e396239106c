// Scans JSON text without building values. JSON.parse or MessageScan validates it; these functions need only terminate.
import { Char } from "./char.js";

/** Used in place of Infinity, which would make V8 recompile a scan for floats. No text is this long. */
export const UNLIMITED = 2 ** 30 - 1;
export const PRECEDING_CHARS = 128;

/** Gives a string's new text. `preceding` is the JSON just before it, in which only ASCII characters are reliable. */
export type StringChange = (text: string, preceding: string) => string;

/** The index of the quote that closes the string opened at `start`. */
export function closingQuote(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === Char.Backslash) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

interface Outline {
  /** The offsets of the outermost value's own brackets, colons and commas. */
  marks: number[];
  /** Object members at every depth. */
  memberCount: number;
  /** An upper bound on the number of values at all depths: an empty object or array counts twice. */
  valueCount: number;
  tooDeep: boolean;
}

/** Stops early when the nesting passes `maxDepth`, or either count passes `maxValues`. */
export function outline(text: string, maxDepth: number, maxValues: number): Outline {
  const marks: number[] = [];
  let memberCount = 0;
  let valueCount = 1;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === Char.Quote) at = closingQuote(text, at);
    else if (char === Char.Colon || char === Char.Comma) {
      if ((char === Char.Colon ? ++memberCount : ++valueCount) > maxValues) break;
      if (depth === 1) marks.push(at);
    } else if (char === Char.OpenBrace || char === Char.OpenBracket) {
      if (++depth === 1) marks.push(at);
      if (depth > maxDepth) return { marks, memberCount, valueCount, tooDeep: true };
      if (++valueCount > maxValues) break;
    } else if ((char === Char.CloseBrace || char === Char.CloseBracket) && depth-- === 1) marks.push(at);
  }
  return { marks, memberCount, valueCount, tooDeep: false };
}

const PLAIN = /^[\w./ -]*$/;

/** A string as a quoted token. */
export function quote(text: string): string {
  return PLAIN.test(text) ? `"${text}"` : JSON.stringify(text);
}

/** The string that a quoted token spells. */
export function unquote(token: string): string {
  return token.includes("\\") ? JSON.parse(token) : token.slice(1, -1);
}

/** Object members at every depth of a parsed value: fewer than its text has, if a key was repeated. */
export function countMembers(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  let count = 0;
  if (Array.isArray(value)) for (const item of value) count += countMembers(item);
  else for (const key in value) count += 1 + countMembers((value as Record<string, unknown>)[key]);
  return count;
}

/** Calls `visit` with each quoted token of valid JSON, and puts what it returns in the token's place. */
export function replaceStrings(text: string, visit: (token: string, start: number) => string): string {
  let output = "";
  let copied = 0;
  for (let start = text.indexOf('"'); start !== -1; ) {
    const end = closingQuote(text, start) + 1;
    const token = text.slice(start, end);
    const replacement = visit(token, start);
    if (replacement !== token) {
      output += text.slice(copied, start) + replacement;
      copied = end;
    }
    start = text.indexOf('"', end);
  }
  return output + text.slice(copied);
}
