import { setImmediate as nextTurn } from "node:timers/promises";
import { unquote } from "@postern/mcp-wire";

/** An object's key, or an array's index. */
export type Key = string | number;

/** `path` leads to the value, and is valid only during the call. */
export interface Visitor {
  enter?(path: readonly Key[], start: number): void;
  /** Returning true ends the walk. */
  leave?(path: readonly Key[], start: number, end: number): unknown;
}

/** How much text is worked through before other calls get a turn. */
export const CHARACTERS_PER_TURN = 65_536;
const ITEMS_PER_TURN = 500;
/** More than `limits.message_depth` can allow. */
const MAX_DEPTH = 2048;
/** Matches part of a JSON string's contents. The bound keeps the regex engine's stack small. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids them in a string
export const JSON_STRING_PART = /[^"\\\0-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\0-\x1f]*){0,512}/y;
const JSON_LITERAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
const CLOSERS: Record<string, string | undefined> = { "{": "}", "[": "]" };

/** Whether a loop over many items lets other calls have a turn before this one. */
export const endsTurn = (index: number): boolean => index > 0 && index % ITEMS_PER_TURN === 0;

/** Whether text begins as a JSON object or array does. */
export const mayBeJson = (text: string): boolean => /^\s{0,100}[[{]/.test(text);

export const isJson = async (text: string): Promise<boolean> => mayBeJson(text) && walkJson(text);

/**
 * Visits each value of JSON text, and gives false at the first fault in it. It builds no values, so digits stay exact
 * and memory stays flat, and it yields to the event loop as it goes.
 */
export async function walkJson(text: string, { enter, leave }: Visitor = {}): Promise<boolean> {
  const path: Key[] = [];
  const starts: number[] = [];
  let at = 0;
  const peek = (): string => {
    let char = text.charCodeAt(at);
    while (char === 0x20 || char === 0x0a || char === 0x0d || char === 0x09) char = text.charCodeAt(++at);
    return text.charAt(at);
  };
  const pass = (token: RegExp): boolean => {
    token.lastIndex = at;
    if (!token.test(text) || token.lastIndex === at) return false;
    at = token.lastIndex;
    return true;
  };
  const passString = (): boolean => {
    for (at++; text[at] !== '"'; ) if (!pass(JSON_STRING_PART)) return false;
    at++;
    return true;
  };
  const passKey = (): boolean => {
    const [first, start] = [peek(), at];
    if (first !== '"' || !passString()) return false;
    path[path.length - 1] = unquote(text.slice(start, at));
    return peek() === ":" && at++ > 0;
  };

  for (let pausedAt = 0; ; ) {
    if (at - pausedAt > CHARACTERS_PER_TURN) pausedAt = await nextTurn(at);
    if (typeof path.at(-1) === "string" && !passKey()) return false;
    const first = peek();
    let start = at;
    enter?.(path, start);
    if (first === "{" || first === "[") {
      at++;
      if (peek() !== CLOSERS[first]) {
        path.push(first === "[" ? 0 : "");
        if (starts.push(start) > MAX_DEPTH) return false;
        continue;
      }
      at++;
    } else if (!(first === '"' ? passString() : pass(JSON_LITERAL))) return false;

    for (;;) {
      if (leave?.(path, start, at) === true) return true;
      const [next, key] = [peek(), path.at(-1)];
      if (key === undefined) return next === "";
      at++;
      if (next === ",") {
        if (typeof key === "number") path[path.length - 1] = key + 1;
        break;
      }
      if (next !== (typeof key === "number" ? "]" : "}")) return false;
      path.pop();
      start = starts.pop() as number;
    }
  }
}
