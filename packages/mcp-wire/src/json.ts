import { PosternError } from "@postern/core";
import { countMembers, outline, repeatedKey, replaceStrings, unquote } from "./json-scan.js";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export interface ParseOptions {
  maxDepth: number;
  /** Refuse a repeated key, so that what is checked here and what another parser reads can't differ. */
  uniqueKeys?: boolean;
}

/**
 * A JSON value held as its text, so that relaying it keeps every digit and unknown field. The text is one line.
 * Immutable; its value and its members are worked out when first asked for.
 */
export class Json<T = unknown> {
  readonly text: string;
  #value: T | undefined;
  #marks: number[] | undefined;
  #members: Map<string, Json> | undefined;

  private constructor(text: string, value?: T) {
    this.text = text;
    this.#value = value;
  }

  /** Reads text from outside. Throws `too_large` past the depth limit, and `invalid_input` for any other fault. */
  static parse<T = unknown>(source: string, { maxDepth, uniqueKeys }: ParseOptions): Json<T> {
    const text = source.trim();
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
    const json = new Json(text.includes("\n") || text.includes("\r") ? text.replace(/[\r\n]/g, " ") : text, value);
    json.#marks = marks;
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

  get value(): T {
    if (this.#value === undefined) this.#value = JSON.parse(this.text);
    return this.#value as T;
  }

  get isObject(): boolean {
    return this.text.charCodeAt(0) === 0x7b;
  }

  get isArray(): boolean {
    return this.text.charCodeAt(0) === 0x5b;
  }

  /** An object's members in order; none for any other value. */
  get members(): ReadonlyMap<string, Json> {
    if (this.#members) return this.#members;
    this.#members = new Map();
    const parsed = this.#value as JsonObject | undefined;
    const marks = this.isObject ? this.#outline() : [];
    for (let at = 0; at + 2 < marks.length; at += 2) {
      const key = unquote(this.#between(marks, at));
      this.#members.set(key, new Json(this.#between(marks, at + 1), parsed?.[key]));
    }
    return this.#members;
  }

  /** An array's items; none for any other value. */
  get items(): Json[] {
    const parsed = this.#value as unknown[] | undefined;
    const marks = this.isArray ? this.#outline() : [];
    const items = marks.slice(1).map((_, at) => new Json(this.#between(marks, at), parsed?.[at]));
    return items[0]?.text === "" ? [] : items;
  }

  get<Member = unknown>(key: string): Json<Member> | undefined {
    return this.members.get(key) as Json<Member> | undefined;
  }

  /** This object with members replaced in place, added at the end or, where undefined, removed. */
  with(changes: JsonObject): Json<T> {
    let members: Map<string, Json> | undefined;
    for (const key of Object.keys(changes)) {
      const next = changes[key] === undefined ? undefined : Json.of(changes[key]);
      if (next?.text === this.get(key)?.text) continue;
      members ??= new Map(this.members);
      if (next) members.set(key, next);
      else members.delete(key);
    }
    if (!members) return this;
    let text = "";
    for (const [key, member] of members) text += `${text && ","}${JSON.stringify(key)}:${member.text}`;
    const changed = new Json<T>(`{${text}}`);
    changed.#members = members;
    return changed;
  }

  /** This value with the strings that `mayChange` picks by their JSON text, keys included, passed through `change`. */
  mapStrings(mayChange: (token: string) => boolean, change: (text: string) => string): Json<T> {
    const text = replaceStrings(this.text, (token) => {
      if (!mayChange(token)) return token;
      const before = unquote(token);
      const after = change(before);
      return after === before ? token : JSON.stringify(after);
    });
    return text === this.text ? this : new Json(text);
  }

  toJSON(): T {
    return this.value;
  }

  #outline(): number[] {
    this.#marks ??= outline(this.text, Number.POSITIVE_INFINITY).marks;
    return this.#marks;
  }

  #between(marks: number[], at: number): string {
    return this.text.slice((marks[at] as number) + 1, marks[at + 1]).trim();
  }
}

export const EMPTY_OBJECT: Json<JsonObject> = Json.trusted("{}");

function stringify(value: unknown): string | undefined {
  if (value instanceof Json) return value.text;
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map((item) => stringify(item) ?? "null").join(",")}]`;
  if (!isObject(value) || typeof value.toJSON === "function") return JSON.stringify(value);
  let text = "";
  for (const key of Object.keys(value)) {
    const member = stringify(value[key]);
    if (member !== undefined) text += `${text && ","}${JSON.stringify(key)}:${member}`;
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
