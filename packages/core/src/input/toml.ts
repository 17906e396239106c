import { parse, TomlError } from "smol-toml";
import { type ErrorCode, PosternError } from "../errors.js";

/** What an editor does not show: a no-break or zero-width space, or a control character that is no tab or line end. */
const INVISIBLE = /(?![ \t])[\p{Z}\p{Cc}\u200b]/u;

export function parseToml(text: string, subject: string, code: ErrorCode): Record<string, unknown> {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Only the first line: the rest of the parser's message quotes the file, which may hold secrets.
    const fault = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const unseen = INVISIBLE.exec(text.split(/\r?\n/)[error.line - 1] ?? "")?.[0]
      .charCodeAt(0)
      .toString(16);
    const hint = unseen ? ` That line holds the invisible character U+${unseen.toUpperCase().padStart(4, "0")}.` : "";
    throw new PosternError(
      code,
      `${subject} is not valid TOML, at line ${error.line}, column ${error.column}: ${fault}.${hint}`,
    );
  }
}

/** Copies a parsed document, passing each string value and its path through `change`. */
export function mapStrings(
  value: unknown,
  change: (text: string, path: string[]) => string | undefined,
  path: string[] = [],
): unknown {
  if (typeof value === "string") return change(value, path);
  if (Array.isArray(value))
    return value
      .map((item, index) => mapStrings(item, change, [...path, String(index)]))
      .filter((item) => item !== undefined);
  if (typeof value !== "object" || value === null || value instanceof Date) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapStrings(item, change, [...path, key])]),
  );
}
