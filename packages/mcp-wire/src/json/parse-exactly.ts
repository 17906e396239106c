import { replaceStrings, unquote } from "./json-scan.js";

function hasKeyWithBackslash(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (Array.isArray(value)) return value.some(hasKeyWithBackslash);
  for (const key in value) if (key.includes("\\") || hasKeyWithBackslash(value[key as never])) return true;
  return false;
}

/**
 * JSON.parse, working around a bug in Node 24: a key with an escape can be mistaken for an earlier key that equals its
 * undecoded text, which would hide it from validation. The wrong key always contains a backslash.
 */
export function parseExactly<T>(text: string): T {
  const value = JSON.parse(text);
  if (!text.includes("\\") || !hasKeyWithBackslash(value)) return value;
  const strings: string[] = [];
  const numbered = replaceStrings(text, (token) => `"#${strings.push(unquote(token)) - 1}"`);
  const restored = (part: unknown): unknown => {
    if (typeof part === "string") return strings[Number(part.slice(1))];
    if (typeof part !== "object" || part === null) return part;
    if (Array.isArray(part)) return part.map(restored);
    return Object.fromEntries(Object.entries(part).map(([key, member]) => [restored(key), restored(member)]));
  };
  return restored(JSON.parse(numbered)) as T;
}
