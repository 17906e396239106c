import type { Json } from "./json.js";
import { CLOSE_BRACE, CLOSE_BRACKET, closingQuote, OPEN_BRACE, OPEN_BRACKET, QUOTE, unquote } from "./json-scan.js";

const BETWEEN_TOKENS = /[ \t\r\n,:]*/y;
const LITERAL = /[\w.+-]*/y;

/**
 * The same text for the same value, whatever its key order, spacing and string escapes. Numbers keep their digits.
 * It reads the text once, and joins with + so that no level of nesting copies the levels within it.
 */
export function canonical({ text }: Json): string {
  let at = 0;
  const pass = (token: RegExp): void => {
    token.lastIndex = at;
    token.test(text);
    at = token.lastIndex;
  };
  const peek = (): number => {
    pass(BETWEEN_TOKENS);
    return text.charCodeAt(at);
  };
  const isBefore = (last: number): boolean => peek() !== last && at < text.length;

  const next = (): string => {
    const first = peek();
    const start = at++;
    if (first === QUOTE) {
      at = closingQuote(text, start) + 1;
      return JSON.stringify(unquote(text.slice(start, at)));
    }
    let inner = "";
    if (first === OPEN_BRACKET) {
      while (isBefore(CLOSE_BRACKET)) inner += (inner && ",") + next();
      at++;
      return `[${inner}]`;
    }
    if (first === OPEN_BRACE) {
      const members = new Map<string, string>();
      while (isBefore(CLOSE_BRACE)) members.set(next(), next());
      at++;
      for (const key of [...members.keys()].sort()) inner += `${inner && ","}${key}:${members.get(key)}`;
      return `{${inner}}`;
    }
    pass(LITERAL);
    return text.slice(start, at);
  };
  return next();
}
