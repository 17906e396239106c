const { rawJSON } = JSON as JSON & { rawJSON?: (text: string) => unknown };

/** As `JSON.parse`, but a number that would lose digits is kept as it was written, where the browser can do that. */
export function parseExactly(text: string): unknown {
  if (!rawJSON || !/[\d.]{16}|\d[eE][+-]?\d{3}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value, { source = "" }: { source?: string } = {}) =>
    typeof value === "number" && String(value) !== source ? rawJSON(source) : value,
  );
}

/** Characters that hide, or reorder what is around them, are written out: a person may be approving this. */
export function pretty(value: unknown): string {
  const spelled = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value, null, 2).replace(
    /[\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\x7f-\x9f]/gu,
    (char) => char.split("").map(spelled).join(""),
  );
}

/** Text that may or may not be JSON. */
export function prettyText(text: string): string {
  try {
    return pretty(parseExactly(text));
  } catch {
    return text;
  }
}
