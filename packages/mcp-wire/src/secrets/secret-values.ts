import { REDACTED } from "@postern/core";
import { kindOfName } from "./secret-names.js";

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** A commit or a digest, or an id with the prefix of a service that publishes it. */
const PUBLIC_ID =
  /^(?:[\da-f]{40}|[\da-f]{64}|(?:org|proj|prj|acct|team|cus|price|asst|pk_live|pk_test)[-_]\w+|[a-z]+-[\da-f]{17})$/i;
const TOKEN_CHARACTERS = /^[\w+/.~-]+={0,2}$/;
const PATH_START =
  /^(?:\.{1,2}[/\\]|~[/\\]|[A-Za-z]:[/\\]|\/(?:[a-z._][a-z\d._-]*|Users|Volumes|Library|Applications)(?:\/|$)|\/(?:[A-Z][a-z]{2,})+\/)/;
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

/** Whether it has the look of a generated token, and not that of a public identifier. */
export function looksRandom(value: string, minChars: number = MIN_RANDOM_CHARS): boolean {
  if (value.length < minChars || !TOKEN_CHARACTERS.test(value) || UUID.test(value) || PUBLIC_ID.test(value))
    return false;
  return opaqueLength(value) >= Math.min(16, 0.6 * value.length) && !isLocation(value);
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
  if (kind === "plain" || kind === "unknown") return isSetting && looksRandom(value);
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
