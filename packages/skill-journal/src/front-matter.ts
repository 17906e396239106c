import { isDeepStrictEqual } from "node:util";
import { PosternError, parseToml } from "@postern/core";
import { isObject, type JsonObject } from "@postern/mcp-wire";
import { parse as parseTomlOrThrow, stringify as stringifyToml } from "smol-toml";
import { type Document, isNode, isScalar, parseDocument, stringify as stringifyYaml } from "yaml";

/** A Markdown file taken apart, so that putting it together again gives the same text. */
export interface Sections {
  /** A byte order mark, blank lines, and the opening fence. With no front matter, the mark alone. */
  opening: string;
  fence: "+++" | "---" | undefined;
  matter: string;
  closing: string;
  body: string;
}

const invalid = (message: string): PosternError => new PosternError("invalid_input", message);

export function sectionsOf(text: string): Sections {
  const [opening, fence] = /^\uFEFF?\s*?(\+\+\+|---)[ \t]*(?:\r\n|\n|\r)/.exec(text) ?? [];
  if (!opening) {
    const mark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
    return { opening: mark, fence: undefined, matter: "", closing: "", body: text.slice(mark.length) };
  }
  const rest = text.slice(opening.length);
  const closing = (
    fence === "+++" ? /^\+\+\+[ \t]*$(?:[ \t]*(?:\r\n|\n|\r))*/m : /^---[ \t]*$(?:[ \t]*(?:\r\n|\n|\r))*/m
  ).exec(rest);
  if (!closing) throw invalid(`its front matter opens with ${fence} and is never closed`);
  const body = rest.slice(closing.index + closing[0].length);
  return {
    opening,
    fence: fence as Sections["fence"],
    matter: rest.slice(0, closing.index),
    closing: closing[0],
    body,
  };
}

export const withLf = (text: string): string => text.replace(/\r\n?/g, "\n");

/** The front matter's values. A version is kept as it was written: 1.10 is not 1.1. */
export function valuesOf({ fence, matter }: Sections): JsonObject {
  const text = withLf(matter);
  if (fence !== "---") {
    const values = parseToml(text, "its front matter", "invalid_input");
    const [, key = "", written] = /^[ \t]*(version)[ \t]*=[ \t]*([\d.]+)/im.exec(text) ?? [];
    return typeof values[key] === "number" ? { ...values, [key]: written } : values;
  }
  // YAML forbids these, but its parser would take one as part of a key, and that key would then go unseen.
  if (/(?![\t\n\x85])\p{Cc}/u.test(text)) throw invalid("its front matter holds a control character");
  const document = parseDocument(text);
  const [error] = document.errors;
  if (error) throw invalid(`its front matter is not valid YAML: ${error.message.split("\n")[0]?.replace(/:$/, "")}`);
  const values: unknown = document.toJS() ?? {};
  if (!isObject(values)) throw invalid("its front matter is not a list of keys and values");
  const key = keyIn(values, "version");
  const version = document.get(key, true);
  return isScalar(version) && typeof version.value === "number" ? { ...values, [key]: version.source } : values;
}

/** The spelling that `values` has for a key, in whatever letter case and with - for _. */
export function keyIn(values: unknown, key: string): string {
  return (
    Object.keys(isObject(values) ? values : {}).find((own) => own.toLowerCase().replaceAll("-", "_") === key) ?? key
  );
}

/** Sets the value at a path, or removes it if undefined. */
export type Edit = [path: [string] | [string, string], value: unknown];

function parses(lines: string[]): JsonObject | undefined {
  try {
    return parseTomlOrThrow(lines.join("\n"));
  } catch {
    return undefined;
  }
}

/** The comment that follows a key and its value, with the space before it. */
function remarkAfter(entry: string): string {
  const mark = [...entry.matchAll(/(?<![ \t])[ \t]*#/g)].find(({ index }) => parses([entry.slice(0, index)]));
  return mark ? entry.slice(mark.index) : "";
}

/** Rewrites one key's own lines, which keeps comments. If the layout defeats that, the values are written afresh. */
function editToml(text: string, [path, value]: Edit): string {
  const wanted: JsonObject = parseTomlOrThrow(text);
  const [table, key] = path.length === 2 ? path : [undefined, path[0]];
  if (table && value !== undefined) wanted[table] ??= parseTomlOrThrow("");
  const holder = (table ? (wanted[table] ?? {}) : wanted) as JsonObject;
  if (isDeepStrictEqual(holder[key], value)) return text;
  if (value === undefined) delete holder[key];
  else holder[key] = value;

  const lines = text
    .replace(/\n$/, "")
    .split("\n")
    .filter((line) => text !== "" || line);
  const header = table ? lines.findIndex((line) => line.trim().startsWith(`[${table}]`)) : -1;
  const spelled = table && header === -1 ? `${table}.${key}` : key;
  const nextTable = lines.findIndex((line, at) => at > header && line.trimStart().startsWith("["));
  const end = nextTable === -1 ? lines.length : nextTable;
  const start = lines.findIndex((line, at) => at > header && at < end && line.split("=")[0]?.trim() === spelled);
  const length =
    start === -1 ? 0 : lines.slice(start).findIndex((_, at) => parses(lines.slice(start, start + at + 1))) + 1;
  const remark = remarkAfter(lines.slice(start, start + length).join("\n"));
  const written =
    value === undefined ? [] : [spelled + stringifyToml({ key: value }).trimEnd().slice("key".length) + remark];
  lines.splice(start === -1 ? end : start, length, ...written);
  return JSON.stringify(parses(lines), sortedKeys) === JSON.stringify(wanted, sortedKeys)
    ? `${lines.join("\n")}\n`
    : stringifyToml(wanted).replace(/\n*$/, "\n");
}

function sortedKeys(_: string, value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/** Reads every value as text, so that it is written back as it was: 007 is not 7, and a long number keeps its digits. */
const asWritten = (text: string): Document => parseDocument(text, { schema: "failsafe" });

function editYaml(text: string, edits: Edit[]): string {
  const document = asWritten(text);
  for (const [path, value] of edits) {
    const old = document.getIn(path, true);
    const comments = isNode(old) && { comment: old.comment, commentBefore: old.commentBefore };
    if (value !== undefined)
      document.setIn(path, Object.assign(asWritten(stringifyYaml(value)).contents ?? {}, comments));
    else if (document.hasIn(path)) document.deleteIn(path);
  }
  return document.toString({ lineWidth: 0 });
}

/** A file with some values, or its body, changed. All else stays: other keys, comments, line ends, a byte order mark. */
export function edited(sections: Sections, edits: Edit[], body: string | undefined): string {
  const crlf = (sections.fence ? sections.opening : sections.body).includes("\r\n");
  const inStyle = (text: string): string => (crlf ? text.replace(/\r?\n/g, "\r\n") : text);
  const { fence, opening, closing } = sections.fence
    ? sections
    : { fence: "+++", opening: inStyle(`${sections.opening}+++\n`), closing: inStyle("+++\n\n") };
  const plain = withLf(sections.matter);
  const matter =
    edits.length === 0
      ? sections.matter
      : inStyle(fence === "---" ? editYaml(plain, edits) : edits.reduce(editToml, plain));
  const ended = body && !/[\r\n]$/.test(closing) ? inStyle(`${closing}\n`) : closing;
  return opening + matter + ended + (body === undefined ? sections.body : inStyle(body));
}
