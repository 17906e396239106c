const LONG_NUMBER = /[\d.]{16}|\d[eE][+-]?\d{3}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** For a browser without `JSON.rawJSON`: refuses a number that parsing would round. */
function parseIfExact(text: string): unknown {
  const value: unknown = JSON.parse(text);
  for (const [token] of text.matchAll(STRING_OR_NUMBER)) {
    if (token.startsWith('"') || !LONG_NUMBER.test(token) || String(Number(token)) === token) continue;
    throw new RangeError(`This browser would round the number ${token.slice(0, 40)}. Use a newer browser, or the CLI.`);
  }
  return value;
}

/** As `JSON.parse`, but a number that would lose digits is kept as it was written, or else refused. */
export function parseExactly(text: string): unknown {
  if (!LONG_NUMBER.test(text)) return JSON.parse(text);
  const { rawJSON } = JSON as JSON & { rawJSON?: (text: string) => unknown };
  if (!rawJSON) return parseIfExact(text);
  return JSON.parse(text, (_, value, { source = "" }: { source?: string } = {}) =>
    typeof value === "number" && String(value) !== source ? rawJSON(source) : value,
  );
}

/** Text with invisible and bidirectional characters escaped, since a person may be approving it. */
export function visible(text: string): string {
  const spelled = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\x7f-\x9f]/gu, (char) =>
    char.split("").map(spelled).join(""),
  );
}

/** Indented JSON, in which every character is visible. */
export const pretty = (value: unknown): string => visible(JSON.stringify(value, null, 2));

/** Like `pretty`, for text that may or may not be JSON. */
export function prettyText(text: string): string {
  try {
    return pretty(parseExactly(text));
  } catch {
    return text;
  }
}
