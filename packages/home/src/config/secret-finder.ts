import { REDACTED } from "@postern/core";
import { findSecrets, Json, kindOfName, looksRandom, mayHoldSecret, Scrubber, SettingsReader } from "@postern/mcp-wire";
import { isTable, mapLeaves, valuesOf } from "./config-document.js";
import { plainOf, Things } from "./normal-form.js";
import { type Range, SettingText } from "./setting-text.js";
import { mayBeSecret, unclearInQuery } from "./unclear-values.js";

/** The places whose whole value is a secret. */
const SECRET_PLACE = /(?:\.api_key|secret|_token|password|^chat_apps\.\*\.token|^credential_providers\.\*\.value)$/;
/** Tables whose members are given to a program or a service, each under its name. `http.headers` has only names. */
const NAMED_VALUES = /(?:\.env|\.fixed|(?<!\.http)\.headers)$/;
/** An issuer's or the gateway's own address is public, though it may have a tenant's opaque id in it. */
const PUBLIC_URL = /(?:issuer|audience|external_url|token_url|client_metadata_url)$/;
const URL_ALONE = /^[a-z][a-z\d+.-]*:\/\/\S+$/i;
const NAMED_NUMBER = /"([^"\\]+)"\s*:\s*(-?\d[\d.]*)/dg;
/** A string in JSON text, with the colon that makes it a name. */
const JSON_STRING = /"([^"\\]*(?:\\.[^"\\]*)*)"(\s*:)?/dg;
const MIN_RANDOM_NAME_CHARS = 12;

/** The ranges of `text` that a scrubber replaces. */
function scrubbedIn(text: string, scrubber: Scrubber): Range[] {
  const ranges: Range[] = [];
  let offset = 0;
  for (const part of text.split(REDACTED)) {
    const [first = "", ...kept] = scrubber.text(part).split(REDACTED);
    let start = first.length;
    for (const [at, piece] of kept.entries()) {
      const end = at === kept.length - 1 ? part.length - piece.length : part.indexOf(piece, start + 1);
      ranges.push([offset + start, offset + end]);
      start = end + piece.length;
    }
    offset += part.length + REDACTED.length;
  }
  return ranges;
}

/** Where `word` stands in a text with no letter or digit next to it. */
function wholeWordsIn(text: string, word: string): Range[] {
  const ranges: Range[] = [];
  for (let start = text.indexOf(word); start !== -1; start = text.indexOf(word, start + word.length)) {
    const end = start + word.length;
    if (!/[A-Za-z\d]/.test((text[start - 1] ?? "") + (text[end] ?? ""))) ranges.push([start, end]);
  }
  return ranges;
}

const secretNumbersIn = (json: string): Range[] =>
  [...json.matchAll(NAMED_NUMBER)].flatMap(({ 1: name = "", indices }) =>
    kindOfName(name) === "secret" ? [indices?.[2] as Range] : [],
  );

/** Only text can hold a variable, so fixed arguments with a secret number among them are written as JSON text. */
function withSecretNumbersAsText(fixed: unknown): unknown {
  if (!isTable(fixed)) return fixed;
  const text = SettingText.read(Json.of(plainOf(fixed, (leaf) => leaf.written)).text);
  return secretNumbersIn(text.value).length > 0 ? text : fixed;
}

/** Finds the secrets in a set-up, and marks them in its texts: first by where they stand, then wherever they recur. */
export class SecretFinder {
  readonly #credentials: string[] = [];
  /** The servers' `secret_values`, which are held back from their settings even if they are words or numbers. */
  readonly #declared = new Set<string>();
  /** The names of users and databases, which a weak password may equal. */
  readonly #names: string[] = [];

  /** Looks at one field of the schema, and gives what to write for it. */
  readonly visit = (place: string, given: unknown): unknown => {
    const node = place.endsWith(".fixed") ? withSecretNumbersAsText(given) : given;
    if (node instanceof SettingText) this.#visitText(place, node);
    else if (NAMED_VALUES.test(place) && isTable(node)) {
      mapLeaves(node, (leaf, path) => {
        if (!(leaf instanceof SettingText)) return;
        const name = path.findLast((key) => !/^\d+$/.test(key)) ?? "";
        // An argument is more often a name or an id than a variable or a header is.
        if (mayBeSecret(name, leaf.value, leaf.isStored && !place.endsWith(".fixed"))) leaf.hide();
        this.#read([leaf], (reader) => reader.read(name, leaf.value));
      });
    } else if (place.endsWith(".secret_values") && Array.isArray(node)) {
      for (const text of node.filter((each) => each instanceof SettingText)) {
        this.#hideWhole(text);
        this.#declared.add(text.value);
      }
    } else if (place.endsWith(".args") && Array.isArray(node)) {
      this.#read(node, (reader) => reader.readArguments(valuesOf(node) as string[]));
    }
    return node;
  };

  /** Marks every secret that was found, or that `known` has, wherever else it is written. A key can't be marked. */
  guard(settings: unknown, known: Scrubber, onSecretInKey: (secret: string, place: string) => void): void {
    const scrubber = new Scrubber(this.#credentials, () => known, this.#names);
    const checkKey = (key: string, place: string): void => {
      for (const secret of scrubbedIn(key, scrubber).map((range) => key.slice(...range)))
        if (looksRandom(secret, MIN_RANDOM_NAME_CHARS)) onSecretInKey(secret, place);
    };
    // Grants and the like repeat, and most have nothing to hide.
    const clean = new Set<string>();
    const walk = (node: unknown, place: string): void => {
      if (node instanceof SettingText) {
        for (const secret of place === "[tools]" ? this.#declared : [])
          for (const range of wholeWordsIn(node.value, secret)) node.hide(range);
        if (clean.has(node.value)) return;
        const ranges = [...scrubbedIn(node.value, scrubber), ...tokensIn(node.value)];
        for (const range of ranges) node.hide(range);
        if (ranges.length === 0) clean.add(node.value);
      } else if (Array.isArray(node)) {
        for (const item of node) walk(item, place);
      } else if (node instanceof Things) {
        for (const { name = "", settings } of node.entries.values()) {
          if (!node.isList) checkKey(name, place);
          walk(settings, place);
        }
      } else if (isTable(node)) {
        for (const [key, value] of Object.entries(node)) {
          if (!clean.has(key)) checkKey(key, place);
          walk(value, place || `[${key}]`);
        }
      }
    };
    walk(settings, "");
  }

  #hideWhole(text: SettingText): void {
    text.hide();
    this.#credentials.push(text.value);
  }

  #visitText(place: string, text: SettingText): void {
    const { value } = text;
    this.#credentials.push(...text.secrets);
    if (SECRET_PLACE.test(place)) this.#hideWhole(text);
    else if (place.endsWith(".command")) this.#read([text], (reader) => reader.readCommandLine(value));
    else if (NAMED_VALUES.test(place)) this.#visitJson(text);
    else if (place.endsWith(".http.path")) this.#read([text], (reader) => reader.read("url", `https://host${value}`));
    else if (URL_ALONE.test(value) || /(?:url|webhook|endpoint)$/.test(place)) this.#visitUrl(place, text);
  }

  /** Fixed arguments that are written as JSON text hold back all that they would as a table. */
  #visitJson(text: SettingText): void {
    for (const range of secretNumbersIn(text.value)) text.hide(range);
    let name = "";
    for (const { 1: content = "", 2: colon, indices } of text.value.matchAll(JSON_STRING)) {
      if (colon) name = content;
      else if (mayBeSecret(name, content, false)) text.hide(indices?.[1]);
    }
    this.#read([text], (reader) => reader.read("", text.value));
  }

  #visitUrl(place: string, text: SettingText): void {
    const name = place.includes("webhook") ? "webhook" : "url";
    this.#read([text], (reader) => reader.read(name, text.value), !PUBLIC_URL.test(place));
    for (const range of unclearInQuery(text.value, text.isStored && place === "tools.*.url")) text.hide(range);
    // Which database it is, is no part of a set-up that another gateway could load.
    if (place === "database.url" && text.references.length === 0) text.hide();
  }

  #read(texts: readonly SettingText[], read: (reader: SettingsReader) => void, withDoubtful = true): void {
    const reader = new SettingsReader();
    read(reader);
    const found = [...reader.credentials, ...(withDoubtful ? reader.doubtful : [])].filter(Boolean);
    this.#names.push(...reader.names);
    if (found.length === 0) return;
    this.#credentials.push(...reader.credentials);
    const scrubber = new Scrubber(found, undefined, reader.names);
    for (const text of texts) {
      const { value } = text;
      for (const range of [...scrubbedIn(value, scrubber), ...findSecrets(value, { isSetting: true })])
        text.hide(range);
      // A scrubber leaves a short secret or an ordinary word, unless the same text says what it is.
      for (const secret of found) {
        const start = value.lastIndexOf(secret);
        const standsAlone =
          /(?:^|[\s=:"'])$/.test(value.slice(0, start)) && /^[\s"']*$/.test(value.slice(start + secret.length));
        if (start !== -1 && standsAlone) text.hide([start, start + secret.length]);
      }
    }
  }
}

/** Tokens that are recognised by their own form, such as a vendor's prefix, whatever text they are in. */
function tokensIn(text: string): Range[] {
  if (!mayHoldSecret(text)) return [];
  return findSecrets(text).filter(
    (range) => text.includes("PRIVATE KEY-----") || findSecrets(text.slice(...range)).length > 0,
  );
}
