import { HOLE, type LargeValue } from "./bytes/large-value.js";
import { Char } from "./char.js";
import { Clue } from "./clue.js";
import { outline, PRECEDING_CHARS, quote, replaceStrings, type StringChange, UNLIMITED, unquote } from "./json-scan.js";
import { parseExactly } from "./parse-exactly.js";
import { isLargeInput, type ParseOptions, type Reading, readBytes, readText } from "./read-json.js";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export type Piece = string | Uint8Array;

/** Text, or pieces to be sent one after another so that a large one is neither decoded nor copied. */
export type Body = string | readonly Piece[];

export const bytesOf = (piece: Piece): Uint8Array => (typeof piece === "string" ? Buffer.from(piece) : piece);

export const joined = (body: Body): string | Buffer =>
  typeof body === "string" ? body : Buffer.concat(body.map(bytesOf));

const STARTS_WITH_DIGIT = /^\d/;
/** Up to this many keys, a linear search is quicker than building a Map. */
const MAX_KEYS_SEARCHED = 16;
const BATCH_BYTES = 32_768;
const NONE: readonly never[] = [];
const NO_MEMBERS: ReadonlyMap<string, Json> = new Map();

/**
 * A JSON value held as its text, so that relaying it keeps every digit and unknown field. The text is one line.
 * Immutable; its value and its members are worked out when first asked for.
 *
 * The large values of a message that came as bytes stay bytes, and the text has a hole for each. Opening one decodes
 * only its small members. `text` and `value` decode everything.
 */
export class Json<T = unknown> {
  readonly #source: string;
  /** What belongs in the holes of `#source`, in order. */
  readonly #holes: readonly LargeValue[];
  #holeOffsets: number[] | undefined;
  /** If it is all one hole, the same value with holes only for its members. */
  #opened: Json | undefined;
  #value: T | undefined;
  #marks: number[] | undefined;
  #keys: readonly string[] | undefined;
  /** The members read so far, at the same indexes as their keys. */
  #parts: (Json | undefined)[] | undefined;
  #members: Map<string, Json> | undefined;
  #weight = 0;
  /** Its first character's code, once known. Reading any of a concatenated string makes V8 copy all of it. */
  #first = 0;

  private constructor(source: string, holes: readonly LargeValue[] = NONE, value?: T) {
    this.#source = source;
    this.#holes = holes;
    this.#value = value;
  }

  /**
   * Reads JSON from outside: what JSON.parse accepts, and the same after a byte order mark. Throws `too_large` past a
   * limit, and `invalid_input` for any other fault. It may keep a Buffer, and turn its line breaks into spaces.
   */
  static parse<T = unknown>(input: string | Buffer, options: ParseOptions): Json<T> {
    if (!isLargeInput(input)) return Json.#from(readText(input.toString(), options));
    return Json.#from(readBytes(input, options)(UNLIMITED) as Reading);
  }

  /** `parse` in steps. Each call of the result reads about `count` bytes, and the last one gives the value. */
  static parseInSteps<T = unknown>(input: Buffer, options: ParseOptions): (count: number) => Json<T> | undefined {
    if (!isLargeInput(input)) return () => Json.parse(input, options);
    const advance = readBytes(input, options);
    return (count) => {
      const reading = advance(count);
      return reading && Json.#from(reading);
    };
  }

  /** Wraps text that is known to be valid JSON on one line. */
  static trusted<T = unknown>(text: string): Json<T> {
    return new Json(text);
  }

  /** Serialises a value. Any `Json` inside it is written as its own text. */
  static of<T = unknown>(value: unknown): Json<T> {
    if (value instanceof Json) return value;
    if (typeof value !== "object") return new Json(stringify(value, String) ?? "null");
    const holes: LargeValue[] = [];
    const embed = (json: Json): string => {
      for (const hole of json.#holes) holes.push(hole);
      return json.#source;
    };
    return new Json(stringify(value, embed) ?? "null", holes);
  }

  static #from<T>({ source, large, value, marks, weight }: Reading): Json<T> {
    const json = new Json(source, large && [large], value as T);
    json.#marks = marks;
    json.#weight = weight;
    return json;
  }

  /** Whether some of it is held as bytes, so that `text` and `value` are costly. */
  get isLarge(): boolean {
    return this.#holes.length > 0;
  }

  get text(): string {
    return this.isLarge ? this.#filled((hole) => hole.bytes.toString()) : this.#source;
  }

  /** Its text, in which any string or array that is held as bytes is cut to about `maxBytes`. Its size is bounded. */
  abridged(maxBytes: number): string {
    if (!this.isLarge) return this.#source;
    const room = { left: 25 * maxBytes };
    return this.#filled((hole) => hole.abridged(maxBytes, room));
  }

  /** The text in whichever form is cheaper to send. */
  get wire(): Body {
    if (!this.isLarge) return this.#source;
    return this.#source.split(HOLE).flatMap((text, at) => [text || [], this.#holes[at]?.bytes ?? []].flat());
  }

  /** The size of the text in UTF-8. */
  get byteLength(): number {
    let size = Buffer.byteLength(this.#source);
    for (const { bytes } of this.#holes) size += bytes.length - 1;
    return size;
  }

  /** The bytes of it that are not in large members: what reading its keys or items decodes. */
  get smallBytes(): number {
    return this.#source === HOLE ? (this.#holes[0] as LargeValue).smallBytes : Buffer.byteLength(this.#source);
  }

  /** Roughly the memory that this value retains. A member retains the whole message that it was read from. */
  get weight(): number {
    return this.#weight || (this.isLarge ? this.byteLength : this.#source.length);
  }

  /** Whether the text contains or matches this, which must be all ASCII. A regular expression decodes everything. */
  mentions(sought: string | Clue | RegExp): boolean {
    if (sought instanceof RegExp) return sought.test(this.text);
    if (typeof sought !== "string") return sought.test(this.#source) || this.#holes.some((hole) => hole.has(sought));
    return this.isLarge ? this.mentions(new Clue([sought])) : this.#source.includes(sought);
  }

  /** False if no object in it has this ASCII key, spelled plainly. Large strings are not read. */
  mentionsKey(key: string): boolean {
    const token = `"${key}"`;
    const clue = this.isLarge ? new Clue([token]) : undefined;
    return this.#source.includes(token) || this.#holes.some((hole) => hole.hasOutsideStrings(clue as Clue));
  }

  get value(): T {
    if (this.#value === undefined) this.#value = parseExactly(this.text);
    return this.#value as T;
  }

  get isObject(): boolean {
    return this.#firstCode() === Char.OpenBrace;
  }

  get isArray(): boolean {
    return this.#firstCode() === Char.OpenBracket;
  }

  get isString(): boolean {
    return this.#firstCode() === Char.Quote;
  }

  /** An object's keys in order, each once; none for any other value. */
  get keys(): readonly string[] {
    this.#keys ??= this.isObject ? this.#readKeys() : NONE;
    return this.#keys;
  }

  get members(): ReadonlyMap<string, Json> {
    if (this.keys.length === 0) return NO_MEMBERS;
    this.#members ??= new Map(this.keys.map((key, at) => [key, this.#memberAt(at)]));
    return this.#members;
  }

  /** An array's items; none for any other value. */
  get items(): Json[] {
    const parsed = this.#value as unknown[] | undefined;
    const marks = this.isArray ? this.#outline() : [];
    const items = marks.slice(1).map((_, at) => this.#partAt(at, parsed?.[at]));
    return items[0] && items[0].#source === "" ? [] : items;
  }

  /** An object or array as several that share out its members, in order, so that a caller can pause between them. */
  *batches(): Generator<Json> {
    if (this.#source !== HOLE || !(this.isArray || this.isObject)) yield this;
    else for (const batch of (this.#holes[0] as LargeValue).batches(BATCH_BYTES)) yield new Json(...batch);
  }

  get<Member = unknown>(key: string): Json<Member> | undefined {
    const { keys } = this;
    if (keys.length > MAX_KEYS_SEARCHED) return this.members.get(key) as Json<Member> | undefined;
    const at = keys.indexOf(key);
    return at === -1 ? undefined : (this.#memberAt(at) as Json<Member>);
  }

  /** This object with members replaced in place, added at the end or, where undefined, removed. */
  with(changes: JsonObject): Json<T> {
    let keys: string[] | undefined;
    let parts: Json[] = [];
    for (const key of Object.keys(changes)) {
      const before = this.get(key);
      const next = changes[key] === undefined ? undefined : Json.of(changes[key]);
      if (next === before || (next && before && next.#sameAs(before))) continue;
      if (!keys) {
        keys = this.keys.slice();
        parts = keys.map((_, at) => this.#memberAt(at));
      }
      const at = before ? keys.indexOf(key) : keys.push(key) - 1;
      if (next) parts[at] = next;
      else for (const list of [keys, parts]) list.splice(at, 1);
    }
    if (!keys) return this;
    let source = "";
    for (let at = 0; at < keys.length; at++)
      source += `${source && ","}${quote(keys[at] as string)}:${(parts[at] as Json).#source}`;
    const holes = parts.some((part) => part.isLarge) ? parts.flatMap((part) => part.#holes) : NONE;
    const changed = new Json<T>(`{${source}}`, holes);
    changed.#keys = keys;
    changed.#parts = parts;
    changed.#weight = this.#weight;
    changed.#first = Char.OpenBrace;
    return changed;
  }

  /**
   * Passes strings, keys included, through `change`. `select` picks them by their raw JSON token. With a `Clue`, only
   * the parts of a long string that are within its reach may be passed; a function makes it decode everything.
   */
  mapStrings(select: Clue | ((token: string) => boolean), change: StringChange): Json<T> {
    const byClue = select instanceof Clue;
    const given = byClue ? this.#source : this.text;
    const before = (offset: number): string => given.slice(Math.max(0, offset - PRECEDING_CHARS), offset);
    const source = replaceStrings(given, (token, start) => {
      if (!(byClue ? select.test(token) : select(token))) return token;
      const text = unquote(token);
      const changed = change(text, before(start));
      return changed === text ? token : JSON.stringify(changed);
    });
    const offsets = byClue ? this.#offsetsOfHoles() : NONE;
    const holes = offsets.map((offset, at) =>
      (this.#holes[at] as LargeValue).mapStrings(select as Clue, change, before(offset)),
    );
    return source === given && holes.every((hole, at) => hole === this.#holes[at]) ? this : new Json(source, holes);
  }

  toJSON(): T {
    return this.value;
  }

  #filled(textOf: (hole: LargeValue) => string): string {
    const texts = this.#source.split(HOLE);
    return texts.reduce((whole, text, at) => whole + textOf(this.#holes[at - 1] as LargeValue) + text);
  }

  #firstCode(): number {
    this.#first ||= this.#source.charCodeAt(0) || (this.#holes[0]?.firstByte ?? 0);
    return this.#first;
  }

  #sameAs(other: Json): boolean {
    return this.#source === other.#source && this.#holes.every((hole, at) => hole === other.#holes[at]);
  }

  #offsetsOfHoles(): number[] {
    let offset = -1;
    this.#holeOffsets ??= this.#holes.map(() => (offset = this.#source.indexOf(HOLE, offset + 1)));
    return this.#holeOffsets;
  }

  #open(): Json {
    if (!this.isLarge || this.#source !== HOLE) return this;
    this.#opened ??= new Json(...(this.#holes[0] as LargeValue).open());
    return this.#opened;
  }

  /** The offsets of its own brackets, colons and commas, in the text of `#open`. */
  #outline(): number[] {
    this.#marks ??= outline(this.#open().#source, UNLIMITED, UNLIMITED).marks;
    return this.#marks;
  }

  #readKeys(): readonly string[] {
    if (this.#source.length === 2) return NONE;
    const parsed = this.#value as JsonObject | undefined;
    const marks = this.#outline();
    // The parsed value's keys are free to read, and match the text's order unless a key repeats or is a number.
    const keys = parsed ? Object.keys(parsed) : NONE;
    if (2 * keys.length + 1 === marks.length && !STARTS_WITH_DIGIT.test(keys[0] ?? "")) return keys;
    this.#members = new Map();
    for (let at = 0; at + 2 < marks.length; at += 2) {
      const key = unquote(this.#after(at));
      this.#members.set(key, this.#partAt(at + 1, parsed?.[key]));
    }
    this.#parts = [...this.#members.values()];
    return [...this.#members.keys()];
  }

  #memberAt(at: number): Json {
    const { keys } = this;
    this.#parts ??= new Array(keys.length);
    this.#parts[at] ??= this.#partAt(2 * at + 1, (this.#value as JsonObject)[keys[at] as string]);
    return this.#parts[at];
  }

  /** The value that follows the mark with this index. */
  #partAt(mark: number, value: unknown): Json {
    const source = this.#after(mark);
    let holes: readonly LargeValue[] = NONE;
    if (this.isLarge && source.includes(HOLE)) {
      const opened = this.#open();
      const from = this.#outline()[mark] as number;
      const first = opened.#offsetsOfHoles().findIndex((offset) => offset > from);
      holes = opened.#holes.slice(first, first + source.split(HOLE).length - 1);
    }
    const part = new Json(source, holes, value);
    part.#weight = this.#weight;
    return part;
  }

  #after(mark: number): string {
    const marks = this.#outline();
    return this.#open()
      .#source.slice((marks[mark] as number) + 1, marks[mark + 1])
      .trim();
  }
}

export const EMPTY_OBJECT: Json<JsonObject> = Json.trusted("{}");

/** Whether the value holds no `Json` or BigInt, so that the much faster JSON.stringify can write it. */
function isPlain(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value !== "bigint";
  if (value instanceof Json) return false;
  if (Array.isArray(value)) return value.every(isPlain);
  for (const key in value) if (!isPlain((value as JsonObject)[key])) return false;
  return true;
}

function stringify(value: unknown, embed: (json: Json) => string): string | undefined {
  if (value instanceof Json) return embed(value);
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value) && isPlain(value)) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${Array.from(value, (item) => stringify(item, embed) ?? "null").join(",")}]`;
  if (!isObject(value) || typeof value.toJSON === "function") return JSON.stringify(value);
  let text = "";
  for (const key of Object.keys(value)) {
    const member = stringify(value[key], embed);
    if (member !== undefined) text += `${text && ","}${quote(key)}:${member}`;
  }
  return `{${text}}`;
}
