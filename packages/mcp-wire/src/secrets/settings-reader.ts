import { unescape as percentDecode } from "node:querystring";
import { findSecrets } from "./find-secrets.js";
import { findRandomTokens } from "./random-tokens.js";
import { kindOfName } from "./secret-names.js";
import {
  DIGEST,
  isLocation,
  isOrdinaryWord,
  isPlaceholder,
  isSecret,
  looksRandom,
  opaqueLength,
} from "./secret-values.js";

const MAX_DEPTH = 16;
const MIN_DOUBTFUL_CHARS = 12;
const MIN_KEY_LINE_CHARS = 16;
const SCHEME = /^(?:Bearer|Basic|Token|Bot|ApiKey|SSWS) +/i;
const FLAG = /^--?[A-Za-z][\w.-]*$/;
const SHELL_WORD = /(?:[^\s"']+|"[^"]*"|'[^']*')+/g;
const URLS = /\b[a-z][a-z\d+.-]{0,31}:\/\/[^\s"'<>]+/gi;
/** Oracle's `user/password@alias`. Only the setting's name distinguishes it from `scope/package@version`. */
const ORACLE_LOGIN = /^\w+\/([^\s/]+)@(?!v?\d+(?:\.\d+){0,2}$)[\w./-]+$/;
const USER_OR_DATABASE_NAME = /(?:user(?:name)?|user id|uid|login|db|database|dbname|catalog)$/i;
const USER_OR_DATABASE_IN_TEXT = /\b(?:user(?:name| id)?|uid|database|dbname|initial catalog) ?= ?["'{]?([\w.@-]+)/gi;
/** In a URL's path, what follows one of these is the id of a thing, however random it looks. */
const COLLECTION = /^(?:d|tree|blob|file|account|zone|commit|block|card|list|item|drive|form|user)s?$/;
const CODE_HOST = /git|bitbucket|huggingface|jsdelivr/;
/** A part of a query or fragment that has no `name=`. */
const UNNAMED_PARAMETER = /(?<=[?&#])[^=&#]+={0,2}(?=[&#]|$)/g;

const isCollection = (segment: string): boolean =>
  COLLECTION.test(segment) || kindOfName(segment.replace(/s$/, "")) === "identifier";

/** Words and numbers joined into a name, in one style: `quarterly-reports`, `@acme/server@1.2`, `Europe/Berlin`. */
function isName(value: string): boolean {
  const styles = (value.match(/[A-Za-z]{2,}/g) ?? []).map((word) => word === word.toUpperCase());
  return opaqueLength(value) < 8 && new Set(styles).size <= 1;
}

/** Sorts what is in a backend's settings into credentials, values that may be secret, and the rest. */
export class SettingsReader {
  readonly credentials: string[] = [];
  /** Opaque values that nothing marks as either secret or public. */
  readonly doubtful: string[] = [];
  /** The names of users and databases. */
  readonly names: string[] = [];

  readCommandLine(line: string, depth = 0): void {
    const words = (line.match(SHELL_WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
    if (words.length > 1) this.readArguments(words, depth + 1);
  }

  /** Reads each argument under its name, taken from `--name=value`, `Name: value`, or the preceding flag. */
  readArguments(args: readonly string[], depth = 0): void {
    this.#search(args.filter((arg) => !/\s/.test(arg)).join(" "));
    for (const [at, arg] of args.entries()) {
      const before = args[at - 1] ?? "";
      this.#readArgument(FLAG.test(before) ? before : "", arg, depth);
    }
  }

  readMembers(members: object | undefined, depth = 0): void {
    for (const [name, value] of Object.entries(members ?? {})) this.read(name, value, depth);
  }

  read(name: string, given: unknown, depth = 0): void {
    if (depth > MAX_DEPTH) return;
    if (Array.isArray(given)) for (const item of given) this.read(name, item, depth + 1);
    else if (typeof given === "object") this.readMembers(given ?? {}, depth + 1);
    if (typeof given !== "string") return;
    const value = given.trim().replace(/^(["'])(.*)\1$/s, "$2");
    this.#search(value);
    if (USER_OR_DATABASE_NAME.test(name) && kindOfName(name) !== "secret" && !looksRandom(value))
      this.names.push(value);
    for (const [, owner] of value.matchAll(USER_OR_DATABASE_IN_TEXT)) this.names.push(owner as string);
    for (const [url] of value.matchAll(URLS)) this.#readUrl(name, url, depth);
    const [, oraclePassword] = /(?:^|[_-])(?:ora|dsn|conn|db|database)/i.test(name)
      ? (ORACLE_LOGIN.exec(value) ?? [])
      : [];
    if (oraclePassword) this.credentials.push(oraclePassword);
    const json = parseStructure(value);
    if (json && kindOfName(name) === "secret" && value.length > 2) this.credentials.push(value);
    if (json) this.read(name, json, depth + 1);
    else if (isSecret(name, value, true) || isSecret(name, value.replace(SCHEME, ""), true)) this.#add(name, value);
    else this.#readUnnamed(name, value);
  }

  /** Reads a value that is no secret as a whole. It may hold one, as `Scheme TOKEN` or a line of options does. */
  #readUnnamed(name: string, value: string): void {
    if (this.#isDoubtful(name, value)) this.doubtful.push(value);
    if (!["unknown", "possible"].includes(kindOfName(name)) || isLocation(value) || !/[\s,;:|]/.test(value)) return;
    for (const range of findRandomTokens(value, `${name}=`, true)) this.credentials.push(value.slice(...range));
  }

  #readArgument(flag: string, arg: string, depth: number): void {
    if (FLAG.test(arg) && !looksRandom(arg)) return;
    if (/^-[a-z]*c$/.test(flag) && depth === 0) this.readCommandLine(arg);
    const [, name = "", value = ""] = /^([\w.-]+)(?:=(?!=|$)|:(?!\/\/) *)(.+)$/s.exec(arg) ?? [];
    // A connection string (`a=1;b=2`) holds several pairs, so it is not read as one name and value.
    const isNamed = name && kindOfName(flag) !== "secret" && (arg.startsWith("-") || !/[;\s][\w ]{1,32}=/.test(value));
    if (isNamed) this.#search(arg);
    this.read(isNamed ? name : flag, isNamed ? value : arg, depth);
  }

  #search(text: string): void {
    for (const range of findSecrets(text, { isSetting: true })) {
      const found = text.slice(...range);
      // Adds the secret both as written and with URL, connection-string or JSON escapes undone.
      const unquoted = found.replace(/(["'}])\1/g, "$1").replace(/\\(["'\\])/g, "$1");
      for (const form of new Set([found, percentDecode(found), unquoted])) this.#add("", form);
    }
  }

  /** Adds a credential, and the pieces of it that may be echoed alone. */
  #add(name: string, whole: string): void {
    const value = whole.trim().replace(SCHEME, "");
    const pair = /^Basic /i.test(whole) ? Buffer.from(value, "base64").toString() : value;
    const [, user, password] = /^([\w.@-]+)[:/](.+)$/.exec(/auth|cred/i.test(name) ? pair : "") ?? [];
    if (user && password) {
      this.names.push(user);
      this.credentials.push(password);
    }
    const lines = value.split(/\r?\n|\\n/).filter((line) => line.length >= MIN_KEY_LINE_CHARS && !/^-----/.test(line));
    const parts = value.split(/[\s,;=:]+/).filter((part) => opaqueLength(part) >= 8);
    this.credentials.push(value, ...lines.map((line) => line.trim()), ...parts);
  }

  #readUrl(name: string, text: string, depth: number): void {
    const url = URL.parse(text);
    if (!url) return;
    const [user, password] = [percentDecode(url.username), percentDecode(url.password)];
    const segments = url.pathname.split("/").filter(Boolean).map(percentDecode);
    const isWeb = /^(?:http|ws)s?:$/.test(url.protocol);
    // With no password, the user of a web address is a token.
    if (isWeb && user && !password && !isOrdinaryWord(user)) this.credentials.push(user);
    else if (!looksRandom(user)) this.names.push(user);
    if (!isWeb) this.names.push(...segments);
    if (password && !isPlaceholder(password))
      this.credentials.push(password, Buffer.from(`${user}:${password}`).toString("base64"));
    for (const [parameter, value] of url.searchParams) this.read(parameter, value, depth + 1);
    // In a URL of a repository, `#` and 40 digits name a commit.
    if (isWeb && !CODE_HOST.test(url.host))
      for (const [part] of (url.search + url.hash).matchAll(UNNAMED_PARAMETER))
        this.read("", percentDecode(part), depth + 1);
    const isHook = /hook/i.test(name + url.host + url.pathname) || kindOfName(name) === "secret";
    segments.forEach((segment, at) => {
      if (!isWeb || segment.includes("{")) return;
      const isHookSecret = isHook && at === segments.length - 1 && opaqueLength(segment) >= 8;
      if (!isHookSecret && isCollection(segments[at - 1] ?? "")) return;
      if (DIGEST.test(segment) && CODE_HOST.test(url.host)) return;
      if (isHookSecret || looksRandom(segment)) this.credentials.push(segment);
      else if (segment.length >= 16 && this.#isDoubtful("", segment)) this.doubtful.push(segment);
    });
  }

  #isDoubtful(name: string, value: string): boolean {
    const kind = kindOfName(name);
    if (["identifier", "lookup", "plain"].includes(kind) || value.length < MIN_DOUBTFUL_CHARS) return false;
    return !/\s|^\/|;.*=/.test(value) && !isLocation(value) && !isPlaceholder(value) && !isName(value);
  }
}

function parseStructure(text: string): object | undefined {
  try {
    return /^[{[]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** The parts of a URL that are secret, or may be. */
export function secretsInUrl(url: string): string[] {
  const reader = new SettingsReader();
  reader.read("url", url);
  return [...reader.credentials, ...reader.doubtful].filter(Boolean);
}
