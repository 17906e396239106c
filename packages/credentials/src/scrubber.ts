import { REDACTED } from "@postern/core";
import type { Json } from "@postern/mcp-wire";

export interface Secrets {
  /** For logs, errors and the audit log: all that might be secret. */
  readonly all: Scrubber;
  /** For results, which must otherwise pass untouched: only what is known to be a credential. */
  readonly credentials: Scrubber;
}

/** Anything shorter would be found in ordinary text, and replacing it there would garble results. */
const SHORTEST_SECRET = 6;

function anyOf(texts: Iterable<string>, flags?: string): RegExp {
  const longestFirst = [...new Set(texts)].sort((a, b) => b.length - a.length);
  return new RegExp(longestFirst.map((text) => text.replace(/[^\w]/g, "\\$&")).join("|"), flags);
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

/** The longest stretch of a secret that no encoder escapes; "" if there is none, which is found everywhere. */
function plainestPart(secret: string): string {
  return secret.split(/[^\w.-]+/).reduce((longest, part) => (part.length > longest.length ? part : longest));
}

/** Takes known secrets out of text that is leaving the gateway. */
export class Scrubber {
  readonly secrets: readonly string[];
  readonly #clue: RegExp | undefined;
  readonly #next: (() => Scrubber) | undefined;
  #spelled: RegExp | undefined;

  /** `next` gives a scrubber to apply as well, for secrets that change. */
  constructor(secrets: Iterable<string>, next?: () => Scrubber) {
    this.secrets = [...new Set(secrets)].filter((secret) => secret.length >= SHORTEST_SECRET);
    this.#clue = this.secrets.length > 0 ? anyOf(this.secrets.map(plainestPart)) : undefined;
    this.#next = next;
  }

  text(text: string): string {
    const rest = this.#next?.().text(text) ?? text;
    if (!this.#clue) return rest;
    this.#spelled ??= anyOf(this.secrets.flatMap(spellings), "g");
    return rest.replace(this.#spelled, REDACTED);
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
