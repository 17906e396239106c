// Checks JSON from outside. Text is parsed at once, which is quickest for a small message. Large bytes are only scanned.
import { isAscii, isUtf8 } from "node:buffer";
import { channel } from "node:diagnostics_channel";
import { coreLimits, type Limits } from "@postern/core";
import { HOLE, LARGE_BYTES, type LargeValue } from "./bytes/large-value.js";
import { MessageScan } from "./bytes/message-scan.js";
import { invalidJson, nestsTooDeep } from "./json-errors.js";
import { countMembers, outline, UNLIMITED } from "./json-scan.js";
import { parseExactly } from "./parse-exactly.js";

export interface ParseOptions {
  maxDepth: number;
  /** By default, that of `limits.message_values`. */
  maxValues?: number;
  /** Refuse a repeated key, so that what is checked here and what another parser reads can't differ. */
  uniqueKeys?: boolean;
}

/** How a client's request is read. */
export function requestRules({ message_depth, message_values }: Limits): ParseOptions {
  return { maxDepth: message_depth, maxValues: message_values, uniqueKeys: true };
}

/** What a `Json` is made from. */
export interface Reading {
  source: string;
  large: LargeValue | undefined;
  value: unknown;
  marks: number[] | undefined;
  weight: number;
}

/** The name of a diagnostics channel that is told the size in bytes of each large message that is read. */
export const LARGE_MESSAGE_CHANNEL = "postern.message.large";

const largeMessages = channel(LARGE_MESSAGE_CHANNEL);
const DEFAULT_MAX_VALUES = coreLimits.message_values.parse(undefined);
/** Half the memory of a parsed empty object and its array slot, since that counts as two values. */
const BYTES_PER_VALUE = 32;

/** A message's strings may be held twice: as they came, and parsed. V8 stores wide text at two bytes a character. */
const weightOf = (length: number, isWide: boolean, values: number): number =>
  length * (isWide ? 4 : 2) + values * BYTES_PER_VALUE;

export const isLargeInput = (input: string | Buffer): input is Buffer =>
  typeof input !== "string" && input.length >= LARGE_BYTES;

/** Gives a function that reads about `count` more bytes, and gives the reading once it has read them all. */
export function readBytes(input: Buffer, options: ParseOptions): (count: number) => Reading | undefined {
  const { maxDepth, maxValues = DEFAULT_MAX_VALUES, uniqueKeys = false } = options;
  largeMessages.publish(input.length);
  const isPlain = isAscii(input);
  // Bytes that are not UTF-8 become U+FFFD, as in a small message, so that no other reader can take them differently.
  const bytes = isPlain || isUtf8(input) ? input : Buffer.from(input.toString());
  const scan = new MessageScan(bytes, { maxDepth, maxValues, uniqueKeys, relayed: !uniqueKeys });
  return (count) => {
    const large = scan.advance(count);
    const weight = weightOf(bytes.length, !isPlain, scan.values + scan.empties);
    return large && { source: HOLE, large, value: undefined, marks: undefined, weight };
  };
}

export function readText(given: string, options: ParseOptions): Reading {
  const { maxDepth, maxValues = DEFAULT_MAX_VALUES, uniqueKeys = false } = options;
  const whole = given.charCodeAt(0) === 0xfeff ? given.slice(1) : given;
  const text = whole.trim();
  const { marks, memberCount, valueCount, tooDeep } = outline(text, maxDepth, maxValues);
  if (tooDeep) throw nestsTooDeep(maxDepth);
  // The outline's counts are upper bounds, and JSON.parse needs twenty times the text's size for `[{},{},…]`.
  const dense = valueCount > maxValues || memberCount > maxValues;
  if (dense) scanExactly(text, { maxDepth, maxValues, uniqueKeys });
  const value = parseValue(whole);
  if (uniqueKeys && !dense && countMembers(value) !== memberCount)
    scanExactly(text, { maxDepth, maxValues, uniqueKeys });
  const source = text.includes("\n") || text.includes("\r") ? onOneLine(text) : text;
  const weight = weightOf(given.length, given.length >= LARGE_BYTES && isWide(given), valueCount);
  return { source, large: undefined, value, marks: dense ? undefined : marks, weight };
}

/** Throws for the first fault, and names it. */
function scanExactly(text: string, rules: Required<ParseOptions>): void {
  new MessageScan(Buffer.from(text), { ...rules, relayed: false }).advance(UNLIMITED);
}

function parseValue(text: string): unknown {
  try {
    return parseExactly(text);
  } catch (cause) {
    throw invalidJson(/at position (\d+)/.exec(String(cause))?.[1]);
  }
}

const isWide = (text: string): boolean => /[\u0100-\uffff]/.test(text);

/** Turns line breaks (in valid JSON, only white space) into spaces. `replace` takes too much memory on long texts. */
function onOneLine(text: string): string {
  if (text.length < LARGE_BYTES) return text.replace(/[\r\n]/g, " ");
  const [encoding, step] = isWide(text) ? (["utf16le", 2] as const) : (["latin1", 1] as const);
  const bytes = Buffer.from(text, encoding);
  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === 0x0a || char === 0x0d) bytes[at * step] = 0x20;
  }
  return bytes.toString(encoding);
}
