import { type Principal, REDACTED } from "@postern/core";
import type { Json } from "@postern/mcp-wire";

export interface Secrets {
  /** For logs, errors and the audit log: all that might be secret. */
  readonly all: Scrubber;
  /** For results, which must otherwise pass untouched: only what is known to be a credential. */
  readonly credentials: Scrubber;
  /** Where people have accounts: what takes the place of these in all that goes to one caller. */
  readonly seenBy?: ((principal: Principal) => Secrets) | undefined;
}

/** Anything shorter would be found in ordinary text, and replacing it there would garble results. */
const SHORTEST_SECRET = 6;
/** A regular expression can be too large to compile, so anything longer is looked for as plain text. */
const LONGEST_PATTERN = 1024;
/** The clues of all accounts at a target make one expression. */
const LONGEST_CLUE = 32;
/** Thousands of patterns take seconds to compile, so past this many only those whose clue is found are. */
const MOST_PATTERNS = 16;
const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };

const longestFirst = (texts: Iterable<string>): string[] => [...new Set(texts)].sort((a, b) => b.length - a.length);

function anyOf(texts: Iterable<string>): string {
  return longestFirst(texts)
    .map((text) => text.replace(/[^\w]/g, "\\$&"))
    .join("|");
}

/** The ways that a backend may echo a secret: as it is, inside JSON, or inside a URL. */
function spellings(secret: string): string[] {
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

/** The end of the longest stretch of a secret that no encoder escapes; "" if there is none, which is found everywhere. */
function plainestPart(secret: string): string {
  return (longestFirst(secret.split(/[^\w.-]+/))[0] ?? "").slice(-LONGEST_CLUE);
}

function replacerOf(secrets: readonly string[]): (text: string) => string {
  const sorted = longestFirst(secrets);
  const long = sorted.filter(({ length }) => length > LONGEST_PATTERN).flatMap(spellings);
  const short = sorted.filter(({ length }) => length <= LONGEST_PATTERN).map(patternOf);
  const sought = short.length > 0 ? [...long, new RegExp(short.join("|"), "g")] : long;
  return (text) => sought.reduce<string>((rest, secret) => rest.replaceAll(secret, REDACTED), text);
}

/** Takes known secrets out of text that is leaving the gateway. */
export class Scrubber {
  readonly secrets: readonly string[];
  readonly #clues: string[];
  readonly #clue: RegExp | undefined;
  readonly #next: (() => Scrubber) | undefined;
  #replace: ((text: string) => string) | undefined;

  /** `next` gives a scrubber to apply as well, for secrets that change. */
  constructor(secrets: Iterable<string>, next?: () => Scrubber) {
    this.secrets = [...new Set(secrets)].filter((secret) => secret.length >= SHORTEST_SECRET);
    this.#clues = this.secrets.map(plainestPart);
    this.#clue = this.secrets.length > 0 ? new RegExp(anyOf(this.#clues)) : undefined;
    this.#next = next;
  }

  text(text: string): string {
    const rest = this.#next?.().text(text) ?? text;
    if (!this.#clue?.test(rest)) return rest;
    if (this.secrets.length > MOST_PATTERNS)
      return replacerOf(this.secrets.filter((_, at) => rest.includes(this.#clues[at] as string)))(rest);
    this.#replace ??= replacerOf(this.secrets);
    return this.#replace(rest);
  }

  /** Changes only strings, so the result is always valid JSON. */
  json<T>(json: Json<T>): Json<T> {
    const rest = this.#next?.().json(json) ?? json;
    const clue = this.#clue;
    if (!clue || !rest.mentions(clue)) return rest;
    return rest.mapStrings(
      (token) => clue.test(token),
      (text) => this.text(text),
    );
  }
}
