import { PosternError } from "@postern/core";
import type { Json } from "./json.js";

const digitsOf = (value: number): string => value.toLocaleString("en", { useGrouping: false });

/** The path to the first integer that JavaScript would print with other digits, and so hand on as another. */
function roundedIn(json: Json): string[] | undefined {
  if (!json.mentions(/\d{16}/)) return undefined;
  if (!json.isObject && !json.isArray)
    return /^-?\d+$/.test(json.text) && digitsOf(Number(json.text)) !== json.text ? [] : undefined;
  for (const [key, part] of json.isArray ? json.items.entries() : json.members) {
    const path = roundedIn(part);
    if (path) return [String(key), ...path];
  }
  return undefined;
}

/** Throws if arguments that are about to be parsed as JavaScript values hold an integer that would be rounded. */
export function refuseRoundedIntegers(args: Json | undefined, tool: string): void {
  const path = args && roundedIn(args)?.join(".");
  if (path === undefined) return;
  const problem = `${path} has more digits than its JavaScript number can hold. Send it as a string.`;
  throw new PosternError("invalid_input", `Invalid arguments for ${tool}: ${problem}`);
}
