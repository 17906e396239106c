import { Char } from "./char.js";
import type { Json } from "./json.js";
import { closingQuote, unquote } from "./json-scan.js";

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
    if (first === Char.Quote) {
      at = closingQuote(text, start) + 1;
      return JSON.stringify(unquote(text.slice(start, at)));
    }
    let inner = "";
    if (first === Char.OpenBracket) {
      while (isBefore(Char.CloseBracket)) inner += (inner && ",") + next();
      at++;
      return `[${inner}]`;
    }
    if (first === Char.OpenBrace) {
      const members = new Map<string, string>();
      while (isBefore(Char.CloseBrace)) members.set(next(), next());
      at++;
      for (const key of [...members.keys()].sort()) inner += `${inner && ","}${key}:${members.get(key)}`;
      return `{${inner}}`;
    }
    pass(LITERAL);
    return text.slice(start, at);
  };
  return next();
}
