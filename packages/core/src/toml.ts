import { parse, TomlError } from "smol-toml";
import { type ErrorCode, PosternError } from "./errors.js";

export function parseToml(text: string, subject: string, code: ErrorCode): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of its message quotes the file, which may hold secrets.
    const fault = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw new PosternError(
      code,
      `${subject} is not valid TOML, at line ${error.line}, column ${error.column}: ${fault}.`,
    );
  }
}

/** A parsed document with each string value passed through `change`, which is told where it stands. */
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
