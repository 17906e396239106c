import { REDACTED } from "@postern/core";
import { randomnessOf } from "./randomness.js";
import { kindOfName, namesRevision, namesThing } from "./secret-names.js";

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** An id with the prefix of a service that publishes it, or of an AWS resource. */
const PUBLIC_ID =
  /^(?:(?:org|proj|prj|acct|team|user|cus|price|sub|evt|pi|ch|req|msg|call|toolu|asst|thread|run|file|chatcmpl|dpl|pk_live|pk_test|sb_publishable)[-_]\w+|[a-z]+-[\da-f]{17})$/;
/** A ULID, an Ethereum address, an IBAN, a UPS parcel's number, or a reference that begins with letters and a date. */
const STANDARD_ID =
  /^(?:01[\dA-HJKMNP-TV-Z]{24}|0x[\da-fA-F]{40}|[A-Z]{2}\d{2}(?:[A-Z]{4})?\d{10}[A-Z\d]{0,20}|1Z[A-Z\d]{6}\d{10}|[A-Z]{2,8}-?20\d\d[01]\d[0-3]\d[A-Z\d-]{0,20})$/;
/** As long as a MongoDB id, an MD5 or undashed UUID, a commit, or a SHA-256. */
export const HEX_ID: RegExp = /^(?:[\da-f]{24}|[\da-f]{32}|[\da-f]{40}|[\da-f]{64})$/;
/** The length of a commit or a SHA-256, which many generated tokens share. */
export const DIGEST: RegExp = /^(?:[\da-f]{40}|[\da-f]{64})$/i;
/** A name with short generated parts, as a pod or a deployment has: `web-7d9f8b6c5d-x2k4q`. */
const GENERATED_NAME = /^[a-z]{2,15}(?:[_./-][a-z\d]{1,15})+$/;
const TOKEN_CHARACTERS = /^[\w+/.~-]+={0,2}$/;
const PATH_START =
  /^(?:\.{1,2}[/\\]|~[/\\]|[A-Za-z]:[/\\]|\/(?:[a-z._][a-z\d._-]*|Users|Volumes|Library|Applications)(?:\/|$)|\/(?:[A-Z][a-z]{2,})+\/)/;
/** Base64 can begin like a path, but with a short first folder and no word for a later one. */
const BASE64_LIKE_PATH = /^\/[a-z\d]{1,2}\/(?!(?:.*\/)?[A-Z]?[a-z]{3,}\/)[^._-]*$|^\/[a-z\d]{1,4}\/[^.]*\+/;
const HOST_OR_FILE = /^[\w@/.-]+\.[a-z]{2,12}(?::\d{1,5})?$/;
const CREDENTIALS_FILE =
  /^(?:[\w./-]{1,256}\.(?:json|pem|p8|p12|pfx|ppk|key|txt|ya?ml|toml|ini|env)|(?:[\w./-]{0,256}[/_-])?id_(?:[rd]sa|ecdsa|ed25519)[\w.-]{0,64})$/;
const URL_START = /^[a-z][\w+.:-]{0,40}:\/\//i;
/** Values that hold no secret: booleans, references to variables, and masks such as `***`. */
const NO_VALUE =
  /^(?:|true|false|null|nil|none|undefined|yes|no|on|off|[01?]|\*+|\.\.\.|…|\$[{(].*|\{\{.*|<[\w -]+>|(?:process\.env|os\.environ)\b.*)$/is;
/** What an error or a type annotation says of a field: `token: required`. */
const REMARK = /^(?:required|missing|invalid|expired|str|string)$/i;
const VARIABLE = /^(?:\$(?:[A-Z_][A-Z\d_]*|\d{1,2})|%[A-Z_]+%)$/;
/** Pronounceable, but not real words: `supersecret`, `mypassword`, or strings with several rare letters. */
const MADE_UP_WORD = /.(?:secret|password|token)|(?:password|token)..|[jqx].*[jqxz]/i;
/** Words joined into a name, as a project's key is: `com.acme:shop-api2`. */
const JOINED_WORDS = /^[A-Za-z]+\d{0,4}(?:[_.:/-](?:[A-Za-z]+\d{0,4}|\d{1,4}))+$/;
/** A key made of words counts as a passphrase if its name or value matches this. */
const PASSPHRASE_CLUE = /secret|pass|token|auth|session|cookie|jwt|crypt|cipher|sign|hmac|hook|change|key.*key/i;
const MIN_RANDOM_CHARS = 20;
/** Of random tokens with 20 characters, about 2% score lower. Names, even those of models and ciphers, do too. */
const SURELY_RANDOM_BITS = 12;
const MIN_DISTINCT_CHARS = 6;
const MAX_WORD_CHARS = 14;
const MIN_KEY_CHARS = 16;
/** Only this many characters of a value are examined. */
const SAMPLE_CHARS = 256;

/** Whether letters could be a word: it has vowels, and no long run without one. */
function isPronounceable(letters: string): boolean {
  return letters.replace(/[^aeiouy]/gi, "").length * 6 >= letters.length && !/[^aeiouy]{5}/i.test(letters);
}

/** How many of a value's letters and digits are in stretches that are neither words nor numbers. */
export function opaqueLength(value: string): number {
  let length = 0;
  for (const stretch of value.slice(0, SAMPLE_CHARS).match(/[A-Za-z\d]{5,}/g) ?? []) {
    const words = (stretch.match(/[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])/g) ?? []).filter(isPronounceable).join("");
    const letters = stretch.replace(/\d{1,14}$/, "");
    if (words.length < 0.8 * letters.length) length += stretch.length;
  }
  return length;
}

/** A path, URL, host or file name: where something is, which is what a person reading an error needs to know. */
export function isLocation(value: string): boolean {
  return PATH_START.test(value) || URL_START.test(value) || (value.length <= SAMPLE_CHARS && HOST_OR_FILE.test(value));
}

/** Under a secret's name, a path says where the secret is kept. Base64 can begin with a slash too. */
function isPathOfSecret(value: string): boolean {
  if (CREDENTIALS_FILE.test(value)) return true;
  return PATH_START.test(value) && !/[+=]/.test(value) && opaqueLength(value) < 0.7 * value.length;
}

/** A name from source code, such as `getUserById2FactorAuthV3`: camel case, and mostly words. */
function isCodeName(value: string): boolean {
  if (!/^[a-z]{2,}(?:[A-Z][a-z]+|[A-Z]?\d)+$/.test(value)) return false;
  const words = (value.match(/[A-Z]?[a-z]{3,}/g) ?? []).filter(isPronounceable);
  return words.length >= 3 && words.join("").length >= 0.7 * value.length;
}

/** Whether it has the look of a generated token, and not that of a public identifier. */
export function looksRandom(value: string, minChars: number = MIN_RANDOM_CHARS): boolean {
  if (value.length < minChars || !TOKEN_CHARACTERS.test(value)) return false;
  if (UUID.test(value) || STANDARD_ID.test(value) || PUBLIC_ID.test(value)) return false;
  const sample = value.slice(0, SAMPLE_CHARS).replace(/=+$/, "");
  if (GENERATED_NAME.test(sample) || isCodeName(sample) || !/[a-z]/i.test(sample)) return false;
  if ((isLocation(value) && !BASE64_LIKE_PATH.test(sample)) || new Set(sample).size < MIN_DISTINCT_CHARS) return false;
  if (/^[\da-f]+$/i.test(sample)) return true;
  const bits = randomnessOf(sample);
  if (bits >= SURELY_RANDOM_BITS) return true;
  // A token may follow words, which lower its score: `acme_production_…`.
  const runs = sample.match(/[A-Za-z\d]{16,}/g) ?? [];
  if (runs.some((run) => run !== sample && randomnessOf(run) >= SURELY_RANDOM_BITS)) return !isLocation(value);
  return bits >= 0 && opaqueLength(sample) >= Math.min(16, 0.6 * sample.length);
}

/** Whether a value is a secret by its look alone, because its name does not say that it is an id or a digest. */
export function isRandomSecret(name: string, value: string): boolean {
  const kind = kindOfName(name);
  if (kind === "identifier" || kind === "lookup" || !looksRandom(value)) return false;
  // Honeycomb calls its API key a "team".
  if (HEX_ID.test(value) && namesThing(name) && !/honeycomb/i.test(name)) return false;
  if (DIGEST.test(value)) return kind !== "plain" && !namesRevision(name);
  return kind !== "plain" || randomnessOf(value.slice(0, SAMPLE_CHARS)) >= SURELY_RANDOM_BITS;
}

/** Whether a value is a word or a short number, and so could appear in any text by coincidence. */
export function isOrdinaryWord(value: string): boolean {
  if (/^\d{1,9}$/.test(value)) return true;
  if (value.length > MAX_WORD_CHARS || MADE_UP_WORD.test(value)) return false;
  return /^(?:[A-Z]?[a-z]+|[A-Z]+)$/.test(value) && isPronounceable(value);
}

export function isPlaceholder(value: string): boolean {
  return value === REDACTED || NO_VALUE.test(value) || VARIABLE.test(value) || REMARK.test(value);
}

/**
 * Whether a whole value is a secret, judged by its name and its form. `isSetting` means that it configures a program: a
 * random string is usually a token in a setting, but an id in a call's arguments.
 */
export function isSecret(name: string, value: string, isSetting: boolean = /^[A-Z][A-Z\d_]+$/.test(name)): boolean {
  const kind = kindOfName(name);
  if (kind === "identifier" || isPlaceholder(value)) return false;
  // In a call's arguments, a short number is a count, and a short `token` is a currency symbol.
  if (!isSetting && (/^\d{1,3}$/.test(value) || (/token$/i.test(name) && /^[A-Za-z]{1,5}$/.test(value)))) return false;
  // The shell's working directory.
  if (name === "PWD" && /^\/[\w./ -]*$/.test(value) && opaqueLength(value) < 8) return false;
  if (kind === "secret") return !URL_START.test(value) && !isPathOfSecret(value);
  // A vendor's own header, such as `x-honeycomb-team`, is there to carry a key, so a shorter one counts.
  if (kind === "unknown" && /^x-/i.test(name)) return isSetting && looksRandom(value, MIN_KEY_CHARS);
  if (kind === "plain" || kind === "unknown") return isSetting && isRandomSecret(name, value);
  if (/\s/.test(value) || isLocation(value)) return false;
  const isOpaque = UUID.test(value) || opaqueLength(value) >= 8;
  const isLongSetting = isSetting && value.length >= MIN_KEY_CHARS;
  if (kind === "lookup") return isLongSetting && isOpaque;
  // An argument named just `key` is usually a map key.
  if (!isSetting && /^keys?$/i.test(name)) return looksRandom(value);
  if (/auth$/i.test(name) && /^[\w.@-]+[:/]./.test(value)) return true;
  const isProjectKey = /key$/i.test(name) && JOINED_WORDS.test(value) && !PASSPHRASE_CLUE.test(`${name} ${value}`);
  return isOpaque || (isLongSetting && !isProjectKey);
}
