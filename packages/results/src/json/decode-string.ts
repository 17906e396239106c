import { setImmediate as nextTurn } from "node:timers/promises";
import type { Json } from "@postern/mcp-wire";
import { CHARACTERS_PER_TURN, JSON_STRING_PART } from "./walk-json.js";

/** The value of a JSON string, decoded a part at a time so that other calls get turns. Undefined for any other value. */
export async function decodeString(json: Json | undefined): Promise<string | undefined> {
  if (!json?.isString) return undefined;
  const { wire } = json;
  const [piece] = typeof wire === "string" ? [] : wire;
  const packed = Buffer.isBuffer(piece) ? piece.toString("latin1") : undefined;
  const token = packed ?? json.text;
  const parts: string[] = [];
  // A match ends before an escape or the closing quote, and so never inside an escape or a character's bytes.
  for (let [from, to] = [1, 1]; from < token.length - 1; from = to) {
    if (from > 1) await nextTurn();
    while (to < token.length - 1 && to - from < CHARACTERS_PER_TURN) {
      JSON_STRING_PART.lastIndex = to;
      JSON_STRING_PART.test(token);
      to = Math.max(to + 1, JSON_STRING_PART.lastIndex);
    }
    const part = token.slice(from, to);
    parts.push(JSON.parse(`"${packed ? Buffer.from(part, "latin1").toString() : part}"`));
  }
  return parts.join("");
}
