import { REDACTED } from "@postern/core";
import { kindOfName, SECRET_NAME_CLUE } from "./secret-names.js";
import {
  AFTER_A_SPACE,
  LIKELY_PATTERNS,
  SECRET_PATTERN_CLUES,
  SECRET_PATTERNS,
  USER_AND_PASSWORD,
} from "./secret-patterns.js";
import { isOrdinaryWord, isPlaceholder, isSecret, opaqueLength } from "./secret-values.js";

/** Where a secret stands in a text. */
export type Range = [start: number, end: number];

export interface FindOptions {
  /** The text configures a program; see `isSecret`. */
  isSetting?: boolean;
  /** Restricts the search to known credentials, which are then also found in ambiguous positions. */
  isKnown?: (value: string) => boolean;
}

const NAME = String.raw`(?<![\w.-])([\w.-]{1,80})`;
const QUOTE = String.raw`(?:\\{0,7}["'])`;
/** Each has a name as its first group, and ends where that name's value begins. */
const NAME_VALUE_FORMS: readonly RegExp[] = [
  // name=value, name: value, "name": "value", env["name"] = value
  new RegExp(String.raw`${NAME}${QUOTE}?\]?[ \t]{0,32}(?:=>|:=|=(?!=)|:(?!//|:))[ \t]{0,32}`, "g"),
  // name: string = "value"
  new RegExp(`${NAME}: ?(?:str|string|String|&str) ?= ?`, "g"),
  // define("name", "value"), and a browser's fill("#name", "value") or getByLabel("name").fill("value")
  new RegExp(
    String.raw`\b(?:define|setenv|setProperty|setHeader|fill|type|locator|getBy[A-Za-z]{1,16})\(${QUOTE}#?([\w.-]{1,80})${QUOTE}(?:, ?|\)\.(?:fill|type)\()(?=${QUOTE})`,
    "g",
  ),
  // --name value, and the same in a list of arguments
  new RegExp(String.raw`(?<![\w-])(--[\w-]{1,80})(?:[ \t]{1,8}|${QUOTE},\s{0,32})(?!${QUOTE}?-)`, "g"),
  // {"name": "X-Api-Key", "value": …}, in JSON, YAML or XML
  new RegExp(
    String.raw`\b(?:name|key)${QUOTE}?[:=] ?${QUOTE}?([\w.-]{1,80})${QUOTE}?,?\s{0,64}${QUOTE}?value${QUOTE}?[:=] ?`,
    "gi",
  ),
  /<([\w.-]{1,80})>/g,
];

const OPENING_QUOTE = /\\{0,7}["'`]/y;
const SCHEME = /(?:Bearer|Basic|Token|Bot|ApiKey|Digest|Negotiate|SSWS) +/iy;
const URL_START = /[a-z]{2,16}:\/\//y;
/** After a host, which is then no name. */
const PORT = /\d{1,5}\//y;
const TOKEN = /[\w+/.~%-]*={0,2}/y;
const USER_AND_TOKEN = /[\w.@-]{1,64}:[^\s"'\\,;&]{1,256}|[\w+/.~%-]*={0,2}/y;
const IN_QUERY = /[^\s&#"'\\<>]*/y;
const IN_ELEMENT = /[^<\r\n]{1,4096}(?=<\/)|/y;
const IN_HEADER = /[^\r\n"'\\]*/y;
const IN_BRACES = /\{(?:[^}\r\n]|\}\}){1,512}\}(?=;|\s|"|$)/y;
/** In ADO.NET and ODBC a value runs to the next semicolon, spaces and all. */
const TO_SEMICOLON = /(?:(?! \w{1,32}=)[^;\r\n"]){1,256}(?=;|"|$)/my;
/** Ends where the next `name=` of a list begins. */
const UNQUOTED = /(?:[^\s;"'`\\&,]|\\(?![nrt"'\\])|&(?![&\s]|\w{1,64}=)|,(?![\w.-]{2,64}=)){0,8192}/y;
/** YAML's `|` or `>`, and the indented lines that are the value. */
const BLOCK = /[|>][+-]?\r?\n( +)([^\n]*(?:\n\1[^\n]*){0,256})/dy;
const REST_OF_LINE = /(?: {1,8}[^\s#]{1,256}){0,64}/y;
const MORE_WORDS = / +[A-Za-z]+\b(?![:=])/y;

const NAME_CLUE = new RegExp(SECRET_NAME_CLUE, "i");
const VARIABLE_CLUE = /[A-Z][A-Z\d_]\\*["']?\]?[ \t]{0,32}[:=,>]/;
/** Joined into one regular expression, these take three times as long. */
const CLUES = [NAME_CLUE, VARIABLE_CLUE, ...SECRET_PATTERN_CLUES];

/** A quick prefilter. If it is false, `findSecrets` would find nothing in this text as a call's argument. */
export function mayHoldSecret(text: string): boolean {
  return CLUES.some((clue) => clue.test(text));
}

/** Where a sticky pattern's match at `start` ends; `start` if it has none. */
function endOf(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : start;
}

/** Where a quoted value closes, or else its line ends. A quote inside it is escaped or doubled. */
function closingOf(quote: string, text: string, start: number): number {
  for (let at = start; at < text.length; at++) {
    if (text[at] === "\n") return at;
    if (text.startsWith(quote, at)) {
      if (!text.startsWith(quote, at + quote.length)) return at;
      at += 2 * quote.length - 1;
    } else if (text[at] === "\\") at++;
  }
  return text.length;
}

/** The range of the unquoted value after a secret's name. Where it ends depends on the surrounding syntax. */
function unquotedValue(text: string, naming: RegExpExecArray, start: number): Range {
  const [whole, name = ""] = naming;
  const before = text.slice(Math.max(0, naming.index - 2), naming.index);
  if (whole.startsWith("<")) return [start, endOf(IN_ELEMENT, text, start)];
  if (/[?&]$/.test(before)) return [start, endOf(IN_QUERY, text, start)];
  if (/cookie$/i.test(name) && whole.includes(":")) return [start, endOf(IN_HEADER, text, start)];
  if (whole.includes("=") && /^(?:password|pwd)$/i.test(name)) {
    const braced = endOf(IN_BRACES, text, start);
    if (braced > start) return [start + 1, braced - 1];
    const end = endOf(TO_SEMICOLON, text, start);
    if (end > start && (before.includes(";") || text[end] === ";")) return [start, end];
  }
  BLOCK.lastIndex = start;
  const block = BLOCK.exec(text)?.indices?.[2];
  if (block) return block;
  if (text[start] === "{" || text[start] === "[") return [start, start];
  let end = endOf(UNQUOTED, text, start);
  // A function call in source code is not a secret.
  if (/^[\w.]{1,80}\((?:\)|$|[\w.]{1,80}[,)])/.test(text.slice(start, end))) return [start, start];
  while (end > start && ",:)}]".includes(text[end - 1] as string)) end--;
  return [start, end];
}

/** In code and SQL, `token = other.token` copies a field of the same name. */
function isFieldReference(name: string, value: string): boolean {
  const field = /^(?:[A-Za-z_]\w*\.)+(\w+)$/.exec(value)?.[1];
  return field?.endsWith(name.replace(/.*\./, "")) ?? false;
}

/** The secret values among the name-value pairs that one of `NAME_VALUE_FORMS` finds. */
function* namedSecrets(text: string, pattern: RegExp, { isSetting, isKnown }: FindOptions): Generator<Range> {
  let readTo = 0;
  for (const naming of text.matchAll(pattern)) {
    const name = naming[1] as string;
    if (naming.index < readTo || !(isSetting || NAME_CLUE.test(name) || name === name.toUpperCase())) continue;
    const kind = kindOfName(name);
    const after = naming.index + naming[0].length;
    if (naming[0] === `${name}:` && /[/@]/.test(text[naming.index - 1] ?? "") && endOf(PORT, text, after) > after)
      continue;
    const quote = text.slice(after, endOf(OPENING_QUOTE, text, after));
    const start = endOf(SCHEME, text, after + quote.length);
    if (kind !== "secret") {
      const inRequest = /[?&]/.test(text[naming.index - 1] ?? "") || /^x-/i.test(name);
      const end = endOf(/auth$/i.test(name) ? USER_AND_TOKEN : TOKEN, text, start);
      const value = text.slice(start, end);
      const isCredential = inRequest && kind === "possible";
      if (isSecret(name, value, isSetting || isCredential || undefined) || (isCredential && isKnown?.(value)))
        yield [start, end];
      continue;
    }
    // A URL is no secret as a whole, and its parameters are matched separately.
    if (endOf(URL_START, text, start) > start) continue;
    // The quote that closes `-H "Token: "` opens no value.
    if (quote && /[\s,;)]/.test(text[start] ?? " ") && text[naming.index - 1] === quote && !naming[0].includes(quote))
      continue;
    const isEmpty = quote !== "" && text.startsWith(quote, start);
    const range: Range = quote
      ? [start, isEmpty ? start : closingOf(quote, text, start)]
      : unquotedValue(text, naming, start);
    const value = text.slice(...range).trim();
    readTo = range[1];
    const moreWordsFollow = start === after && /: +$/.test(naming[0]) && endOf(MORE_WORDS, text, readTo) > readTo;
    if (moreWordsFollow && isOrdinaryWord(value) && !isKnown) {
      // Either a passphrase on a line of YAML, or a sentence: "Invalid token: expected a string".
      if (!/pass/i.test(name) || !/(?:^|\n) *$/.test(text.slice(Math.max(0, naming.index - 32), naming.index)))
        continue;
      readTo = endOf(REST_OF_LINE, text, readTo);
      range[1] = readTo;
    }
    const isConfigured = isSetting || isKnown !== undefined;
    if (!quote && !isConfigured && isFieldReference(name, value)) continue;
    if (isSecret(name, value, isConfigured || undefined)) yield range;
  }
}

function* matches(text: string, patterns: readonly RegExp[], accept: (value: string) => boolean): Generator<Range> {
  for (const pattern of patterns) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const range = match.indices?.slice(1).find(Boolean) as Range;
      if (accept(text.slice(...range))) yield range;
    }
  }
}

/** The text with the marker in place of each range. */
export function redactRanges(text: string, ranges: readonly Range[]): string {
  const kept = ranges.map(([start], at) => text.slice(ranges[at - 1]?.[1] ?? 0, start));
  return [...kept, text.slice(ranges.at(-1)?.[1] ?? 0)].join(REDACTED);
}

/** Finds secrets by their form, name or position, in linear time. The ranges are sorted and don't overlap. */
export function findSecrets(text: string, options: FindOptions = {}): Range[] {
  const { isKnown } = options;
  const all = [
    ...matches(text, SECRET_PATTERNS, (value) => !isPlaceholder(value)),
    ...matches(text, LIKELY_PATTERNS, (value) => isOpaque(value) || isKnown?.(value) === true),
    ...(isKnown ? matches(text, [USER_AND_PASSWORD], isKnown) : matches(text, [AFTER_A_SPACE], isOpaque)),
    ...NAME_VALUE_FORMS.flatMap((pattern) => [...namedSecrets(text, pattern, options)]),
  ];
  return mergeRanges(isKnown ? all.filter((range) => isKnown(text.slice(...range))) : all);
}

/** The ranges in order, with those that overlap joined. */
export function mergeRanges(ranges: Range[]): Range[] {
  const merged: Range[] = [];
  for (const [start, end] of ranges.toSorted(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

/** Whether it looks generated, unlike the next word of a sentence. */
function isOpaque(value: string): boolean {
  if (isPlaceholder(value)) return false;
  return (
    opaqueLength(value) >= 8 || /^[A-Za-z\d]{20}/.test(value) || (value.length >= 7 && /[a-z][\W_]?\d/i.test(value))
  );
}
