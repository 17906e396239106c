import { isUtf8 } from "node:buffer";
import { PosternError } from "@postern/core";
import { countMembers, outline, quote, repeatedKey, replaceStrings, unquote } from "./json-scan.js";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export interface ParseOptions {
  maxDepth: number;
  /** Refuse a repeated key, so that what is checked here and what another parser reads can't differ. */
  uniqueKeys?: boolean;
}

/** Text, or pieces to be sent one after another so that a large one is neither decoded nor copied. */
export type Body = string | readonly (string | Uint8Array)[];

/** From this size, bytes are relayed without being decoded. */
const PACK_FROM_BYTES = 16_384;

const pack = (text: string): string => Buffer.from(text).toString("latin1");
const unpack = (packed: string): string => Buffer.from(packed, "latin1").toString();

/**
 * A JSON value held as its text, so that relaying it keeps every digit and unknown field. The text is one line.
 * Immutable; its value and its members are worked out when first asked for.
 *
 * A large message is held "packed", one character for each byte of its UTF-8. JSON's structure is all ASCII, so it
 * can be checked, taken apart and sent on in that form, and only the parts that are looked at get decoded.
 */
export class Json<T = unknown> {
  readonly #source: string;
  readonly #packed: boolean;
  #value: T | undefined;
  #marks: number[] | undefined;
  #members: Map<string, Json> | undefined;
  /** For a packed value, the bytes that it was read from; or, if it was made by `with`, the pieces that it is made of. */
  #wire: Buffer | readonly (string | Uint8Array)[] | undefined;

  private constructor(source: string, packed = false, value?: T) {
    this.#source = source;
    this.#packed = packed;
    this.#value = value;
  }

  /** Reads JSON from outside. Throws `too_large` past the depth limit, and `invalid_input` for any other fault. */
  static parse<T = unknown>(input: string | Buffer, { maxDepth, uniqueKeys }: ParseOptions): Json<T> {
    const packed =
      typeof input !== "string" && input.length >= PACK_FROM_BYTES && !uniqueKeys && input[0] === 0x7b && isUtf8(input);
    const text = input.toString(packed ? "latin1" : "utf8").trim();
    const { marks, memberCount, tooDeep } = outline(text, maxDepth);
    if (tooDeep) {
      throw new PosternError("too_large", `The message nests deeper than limits.message_depth (${maxDepth}).`);
    }
    let value: T;
    try {
      value = JSON.parse(text);
    } catch (cause) {
      // The parser's own message quotes the text, which may hold a secret.
      const position = /at position \d+/.exec(String(cause))?.[0];
      throw new PosternError("invalid_input", `Invalid JSON${position ? ` ${position}` : ""}.`);
    }
    if (uniqueKeys && countMembers(value) !== memberCount) {
      throw new PosternError("invalid_input", `Invalid JSON: the key "${repeatedKey(text)}" appears twice.`);
    }
    // In valid JSON a raw line break can only be white space.
    const line = text.includes("\n") || text.includes("\r") ? text.replace(/[\r\n]/g, " ") : text;
    const json = new Json(line, packed, packed ? undefined : value);
    json.#marks = marks;
    if (packed && line === text) json.#wire = input.subarray(0, text.length);
    return json;
  }

  /** Wraps text that is known to be valid JSON on one line. */
  static trusted<T = unknown>(text: string): Json<T> {
    return new Json(text);
  }

  /** Serialises a value. Any `Json` inside it is written as its own text. */
  static of<T = unknown>(value: unknown): Json<T> {
    return value instanceof Json ? value : new Json(stringify(value) ?? "null");
  }

  get text(): string {
    return this.#packed ? unpack(this.#source) : this.#source;
  }

  /** The text in whichever form is cheaper to send. */
  get wire(): Body {
    if (!this.#packed) return this.#source;
    const wire = this.#wire ?? Buffer.from(this.#source, "latin1");
    return wire instanceof Buffer ? [wire] : (wire as Body);
  }

  /** Whether the text has this in it, which must be all ASCII. */
  mentions(ascii: string | RegExp): boolean {
    return typeof ascii === "string" ? this.#source.includes(ascii) : ascii.test(this.#source);
  }

  get value(): T {
    if (this.#value === undefined) this.#value = JSON.parse(this.text);
    return this.#value as T;
  }

  get isObject(): boolean {
    // To look at a text that `with` has joined would copy it.
    return Array.isArray(this.#wire) || this.#source.charCodeAt(0) === 0x7b;
  }

  get isArray(): boolean {
    return this.#source.charCodeAt(0) === 0x5b;
  }

  /** An object's members in order; none for any other value. */
  get members(): ReadonlyMap<string, Json> {
    if (this.#members) return this.#members;
    this.#members = new Map();
    const parsed = this.#value as JsonObject | undefined;
    const marks = this.isObject ? this.#outline() : [];
    for (let at = 0; at + 2 < marks.length; at += 2) {
      const token = this.#between(marks, at);
      const key = unquote(this.#packed ? unpack(token) : token);
      this.#members.set(key, this.#partAt(marks, at + 1, parsed?.[key]));
    }
    return this.#members;
  }

  /** An array's items; none for any other value. */
  get items(): Json[] {
    const parsed = this.#value as unknown[] | undefined;
    const marks = this.isArray ? this.#outline() : [];
    const items = marks.slice(1).map((_, at) => this.#partAt(marks, at, parsed?.[at]));
    return items[0] && items[0].#source === "" ? [] : items;
  }

  get<Member = unknown>(key: string): Json<Member> | undefined {
    return this.members.get(key) as Json<Member> | undefined;
  }

  /** This object with members replaced in place, added at the end or, where undefined, removed. */
  with(changes: JsonObject): Json<T> {
    let members: Map<string, Json> | undefined;
    for (const key of Object.keys(changes)) {
      const before = this.get(key);
      const next = changes[key] === undefined ? undefined : Json.of(changes[key]);
      if (next === before || (next && before && next.#sameAs(before))) continue;
      members ??= new Map(this.members);
      if (next) members.set(key, next);
      else members.delete(key);
    }
    if (!members) return this;
    const packed = this.#packed;
    let source = "";
    for (const [key, member] of members) {
      const name = quote(key);
      source += `${source && ","}${packed ? pack(name) : name}:${packed ? member.#asPacked() : member.text}`;
    }
    const changed = new Json<T>(`{${source}}`, packed);
    changed.#members = members;
    if (packed) changed.#wire = piecesOf(members);
    return changed;
  }

  /** This value with the strings that `mayChange` picks by the ASCII in their JSON text, keys included, passed through `change`. */
  mapStrings(mayChange: (token: string) => boolean, change: (text: string) => string): Json<T> {
    const source = replaceStrings(this.#source, (token) => {
      if (!mayChange(token)) return token;
      const before = unquote(this.#packed ? unpack(token) : token);
      const after = change(before);
      return after === before ? token : this.#packed ? pack(JSON.stringify(after)) : JSON.stringify(after);
    });
    return source === this.#source ? this : new Json(source, this.#packed);
  }

  toJSON(): T {
    return this.value;
  }

  #sameAs(other: Json): boolean {
    return this.#packed === other.#packed && this.#source === other.#source;
  }

  #asPacked(): string {
    return this.#packed ? this.#source : pack(this.#source);
  }

  #outline(): number[] {
    this.#marks ??= outline(this.#source, Number.POSITIVE_INFINITY).marks;
    return this.#marks;
  }

  #partAt(marks: number[], at: number, value: unknown): Json {
    const part = new Json(this.#between(marks, at), this.#packed, value);
    if (this.#wire instanceof Buffer && part.#source.length >= PACK_FROM_BYTES) {
      const start = this.#source.indexOf(part.#source.charAt(0), (marks[at] as number) + 1);
      part.#wire = this.#wire.subarray(start, start + part.#source.length);
    }
    return part;
  }

  #between(marks: number[], at: number): string {
    return this.#source.slice((marks[at] as number) + 1, marks[at + 1]).trim();
  }
}

export const EMPTY_OBJECT: Json<JsonObject> = Json.trusted("{}");

/** An object as text, with its large members between. */
function piecesOf(members: ReadonlyMap<string, Json>): (string | Uint8Array)[] {
  const pieces: (string | Uint8Array)[] = [];
  let text = "{";
  let comma = "";
  for (const [key, { wire }] of members) {
    text += `${comma}${quote(key)}:`;
    comma = ",";
    for (const piece of typeof wire === "string" ? [wire] : wire) {
      if (typeof piece === "string" || piece.length < PACK_FROM_BYTES) text += piece.toString();
      else {
        pieces.push(text, piece);
        text = "";
      }
    }
  }
  return [...pieces, `${text}}`];
}

/** Whether JSON.stringify, which is several times faster, would write it as `stringify` must. */
function isPlain(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value !== "bigint";
  if (value instanceof Json) return false;
  if (Array.isArray(value)) return value.every(isPlain);
  for (const key in value) if (!isPlain((value as JsonObject)[key])) return false;
  return true;
}

function stringify(value: unknown): string | undefined {
  if (value instanceof Json) return value.text;
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value) && isPlain(value)) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${Array.from(value, (item) => stringify(item) ?? "null").join(",")}]`;
  if (!isObject(value) || typeof value.toJSON === "function") return JSON.stringify(value);
  let text = "";
  for (const key of Object.keys(value)) {
    const member = stringify(value[key]);
    if (member !== undefined) text += `${text && ","}${quote(key)}:${member}`;
  }
  return `{${text}}`;
}

/** The same text for the same value, whatever its key order, spacing and string escapes. Numbers keep their digits. */
export function canonical(json: Json): string {
  if (json.isArray) return `[${json.items.map(canonical).join(",")}]`;
  if (!json.isObject) return json.text.startsWith('"') ? JSON.stringify(json.value) : json.text;
  const members = [...json.members].map(([key, member]) => `${JSON.stringify(key)}:${canonical(member)}`);
  return `{${members.sort().join(",")}}`;
}
