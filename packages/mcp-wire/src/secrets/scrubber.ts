import { type Principal, REDACTED } from "@postern/core";
import { anyOf, Clue } from "../json/clue.js";
import type { Json } from "../json/json.js";
import { findSecrets, mayHoldSecret, type Range, redactRanges } from "./find-secrets.js";
import { isOrdinaryWord } from "./secret-values.js";

export interface Secrets {
  /** For logs and errors: the credentials, and opaque settings that might be secret. */
  readonly all: Scrubber;
  /** For results and audited arguments, which must otherwise be exact: only what is known to be a credential. */
  readonly credentials: Scrubber;
  /** For a backend with per-user accounts: the scrubbers to use instead for output that goes to this principal. */
  readonly seenBy?: ((principal: Principal) => Secrets) | undefined;
}

/** A shorter secret would match ordinary text, so it is treated as an ordinary word. */
const MIN_DISTINCTIVE_CHARS = 6;
/** A shorter value is too short to be a real secret, and is ignored. */
const MIN_SECRET_CHARS = 4;
/** A regular expression can be too large to compile, so anything longer is looked for as plain text. */
const MAX_PATTERN_CHARS = 1024;
/** A clue is a literal part of a secret, used as a prefilter. All clues share one regex, so each is short. */
const MAX_CLUE_CHARS = 32;
/** Thousands of patterns take seconds to compile. Past this many, only those whose clue is in the text are compiled. */
const MAX_PATTERNS = 16;
/** How much text on each side of a word is read to decide whether it is used as a credential. */
const CONTEXT_CHARS = 320;
/** The most characters that one of a secret's takes in a URL or HTML, and that each of those takes in JSON. */
const MAX_SPELLED_CHARS = 9;
const MAX_ESCAPED_CHARS = 6;
const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };

const longestFirst = (texts: Iterable<string>): string[] => [...new Set(texts)].sort((a, b) => b.length - a.length);

/** The ways that a backend may echo a secret: as it is, inside JSON, or inside a URL. */
export function spellings(secret: string): string[] {
  const inJson = JSON.stringify(secret).slice(1, -1);
  const inForm = new URLSearchParams({ "": secret }).toString().slice(1);
  const asciiOnly = (chars: RegExp): string =>
    inJson.replace(chars, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const inUrl = encodeURIComponent(Buffer.from(secret).toString());
  return [secret, inJson, inJson.replaceAll("/", "\\/"), asciiOnly(/[^ -~]/g), asciiOnly(/[<>&]/g), inUrl, inForm];
}

/** One symbol as JSON, a URL or HTML may write it. */
function spellingsOfSymbol(symbol: string): string[] {
  const point = symbol.codePointAt(0) as number;
  const units = symbol.split("").map((unit) => unit.charCodeAt(0).toString(16).padStart(4, "0"));
  const inHex = [String.prototype.toLowerCase, String.prototype.toUpperCase].flatMap((cased) => [
    units.map((unit) => `\\u${cased.call(unit)}`).join(""),
    cased.call(Buffer.from(symbol).toString("hex").replace(/../g, "%$&")),
    `&#x${cased.call(point.toString(16))};`,
  ]);
  return [...spellings(symbol), ...inHex, `&#${point};`, `&${ENTITIES[symbol] ?? `#0${point}`};`];
}

/** Encoders differ in which symbols they escape, so each may be spelled in its own way. */
function patternOf(secret: string): string {
  return secret.replace(/\W/gu, (symbol) => `(?:${anyOf(spellingsOfSymbol(symbol))})`);
}

/** A secret's clue: the end of its longest run that no encoder escapes. If none, "", which matches any text. */
function plainestPart(secret: string): string {
  return (longestFirst(secret.split(/[^\w.-]+/))[0] ?? "").slice(-MAX_CLUE_CHARS);
}

function replacerOf(secrets: readonly string[]): (text: string) => string {
  const sorted = longestFirst(secrets);
  const long = sorted.filter(({ length }) => length > MAX_PATTERN_CHARS).flatMap(spellings);
  const short = sorted.filter(({ length }) => length <= MAX_PATTERN_CHARS).map(patternOf);
  const sought = short.length > 0 ? [...long, new RegExp(short.join("|"), "g")] : long;
  return (text) => sought.reduce<string>((rest, secret) => rest.replaceAll(secret, REDACTED), text);
}

/** A known word is also found in `user:word@host`. */
const mayHoldKnown = (text: string): boolean => text.includes("@") || mayHoldSecret(text);

const longestRun = (word: string): string => longestFirst(word.split(/\W+/))[0] ?? "";

/** A pattern for any of `runs` as a whole word, or directly after MySQL's password flag `-p`. */
const wordClueOf = (runs: readonly string[]): string =>
  String.raw`(?:${anyOf(runs)})\b(?<=(?:\b|-p)(?:${anyOf(runs)}))`;

/** The stretches of a text around a pattern's matches, in order and not overlapping. */
function surroundingsOf(pattern: RegExp, text: string): Range[] {
  const stretches: Range[] = [];
  for (const { index } of text.matchAll(pattern)) {
    const last = stretches.at(-1);
    if (last && index - CONTEXT_CHARS <= last[1]) last[1] = index + CONTEXT_CHARS;
    else stretches.push([Math.max(0, index - CONTEXT_CHARS), index + CONTEXT_CHARS]);
  }
  return stretches;
}

/**
 * Redacts known secrets in text that is leaving the gateway. A secret that is an ordinary word, such as the password
 * `postgres`, is replaced only where it is used as a credential. Any other secret is replaced everywhere.
 */
export class Scrubber {
  /** Its secrets, for building another scrubber. Those that equal one of `names` are left out. */
  readonly secrets: readonly string[];
  readonly #distinctive: string[];
  readonly #clues: string[];
  readonly #words: ReadonlySet<string>;
  readonly #wordClue: RegExp | undefined;
  readonly #clue: Clue | undefined;
  readonly #next: (() => Scrubber) | undefined;
  #replace: ((text: string) => string) | undefined;

  /**
   * `next` gives a scrubber to apply as well, for secrets that change. `names` are those of users and databases: a
   * secret that equals one counts as an ordinary word.
   */
  constructor(secrets: Iterable<string>, next?: () => Scrubber, names: readonly string[] = []) {
    const given = [...new Set(secrets)].filter(
      (secret) => secret.length >= MIN_SECRET_CHARS || (secret && names.includes(secret)),
    );
    const words = given.filter(
      (secret) => secret.length < MIN_DISTINCTIVE_CHARS || isOrdinaryWord(secret) || names.includes(secret),
    );
    this.secrets = given.filter((secret) => !names.includes(secret));
    this.#words = new Set(words);
    this.#distinctive = given.filter((secret) => !this.#words.has(secret));
    this.#clues = this.#distinctive.map(plainestPart);
    const runs = words.map(longestRun);
    this.#wordClue = words.length > 0 ? new RegExp(wordClueOf(runs), "g") : undefined;
    const clues = [...(this.#clues.length > 0 ? [anyOf(this.#clues)] : []), this.#wordClue?.source ?? []].flat();
    const longest = given.reduce((most, { length }) => Math.max(most, length), 0);
    const reach = MAX_ESCAPED_CHARS * (CONTEXT_CHARS + MAX_SPELLED_CHARS * longest);
    const options = { pattern: clues.join("|"), throughEscapes: true, reach };
    this.#clue = clues.length > 0 ? new Clue([...this.#clues, ...runs], options) : undefined;
    this.#next = next;
  }

  /** Whether it has nothing to look for. */
  get isEmpty(): boolean {
    return !this.#clue && (this.#next?.().isEmpty ?? true);
  }

  text(text: string): string {
    const rest = this.#next?.().text(text) ?? text;
    return this.#clue?.test(rest) ? this.#withoutWords(this.#withoutDistinctive(rest)) : rest;
  }

  /** Changes only strings, so the result is always valid JSON. If none changes, it is the object that was given. */
  json<T>(json: Json<T>): Json<T> {
    const rest = this.#next?.().json(json) ?? json;
    const clue = this.#clue;
    if (!clue || !(rest.isLarge || rest.mentions(clue))) return rest;
    return rest.mapStrings(clue, (text, preceding) =>
      this.#isNamedWord(text, preceding) ? REDACTED : this.#withoutWords(this.#withoutDistinctive(text)),
    );
  }

  #withoutDistinctive(text: string): string {
    if (this.#distinctive.length > MAX_PATTERNS)
      return replacerOf(this.#distinctive.filter((_, at) => text.includes(this.#clues[at] as string)))(text);
    this.#replace ??= replacerOf(this.#distinctive);
    return this.#replace(text);
  }

  readonly #isKnown = (value: string): boolean => this.#words.has(value.trim()) || this.#words.has(unescape(value));

  #withoutWords(text: string): string {
    if (!this.#wordClue || this.#words.has(text)) return text;
    const found = surroundingsOf(this.#wordClue, text).flatMap(([from, to]) => {
      const part = text.slice(from, to);
      const ranges = mayHoldKnown(part) ? findSecrets(part, { isKnown: this.#isKnown }) : [];
      // A match that reaches the end of the excerpt may be the start of a longer value, so it is skipped.
      const whole = ranges.filter(([, end]) => from + end < to);
      return whole.map(([start, end]): Range => [from + start, from + end]);
    });
    return redactRanges(text, found);
  }

  /** Whether a JSON string is one of the words, with a credential's name before it: `"password": "postgres"`. */
  #isNamedWord(text: string, preceding: string): boolean {
    if (!this.#words.has(text.trim()) || !mayHoldKnown(preceding)) return false;
    const found = findSecrets(preceding + JSON.stringify(text), { isKnown: this.#isKnown });
    return found.some(([start]) => start > preceding.length);
  }
}
