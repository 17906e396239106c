import type { Range } from "./find-secrets.js";
import { kindOfName, namesThing } from "./secret-names.js";
import { HEX_ID, isRandomSecret, looksRandom } from "./secret-values.js";

/** A URL, up to its query, counts as one word. */
const WORD = /:\/\/[^\s?#"'<>\\]*|[\w+/~%-]+(?:\.[\w+/~%-]+)*(?:={1,2}(?![\w+/-]))?/g;
const LONG_WORD = /(?<!\\)[\w+/.~%-]{20,}/g;
/** Anything longer is data, such as an image in base64. */
const MAX_TOKEN_CHARS = 256;
/** These stand between a name and its values: `id in ('…', '…')`. */
const LINKING_WORD = /^(?:in|is|of|and|or|eq|like|any|[nrt])$/i;
/** Ends inside a command whose flags are followed by commits and container ids: `git show --stat …`. */
const IN_ID_COMMAND = /\b(?:git |(?:docker|podman) (?!run|exec|create|login))[^\n;&|]* $/;
const MAX_COMMAND_CHARS = 256;
/** A relative path, or a subresource's integrity hash. */
const LOCATION_OR_DIGEST = /^(?:[a-z][a-z._-]{4,}\/(?!.*[+=])|sha\d{1,3}-)/;

/** Whether it is base64 of a text or of JSON, as a file's content or a cursor is. */
function isEncodedText(word: string): boolean {
  const text = Buffer.from(word, "base64").toString("latin1");
  return /^[\t\n\r -~]+$/.test(text) && /[\s{]/.test(text);
}

const isCandidate = (word: string): boolean =>
  word.length <= MAX_TOKEN_CHARS && !LOCATION_OR_DIGEST.test(word) && looksRandom(word.replaceAll("%", ""));

/** A quick prefilter for `findRandomTokens`. Text in JSON can be given as it is. */
export function mayHoldRandomToken(text: string): boolean {
  return (text.match(LONG_WORD) ?? []).some((run) => looksRandom(run.slice(0, MAX_TOKEN_CHARS).replace(/%|\.+$/g, "")));
}

/**
 * Finds random strings that nothing marks as ids. Each is judged by the word before it. `lead` is what comes before the
 * text, such as `name=` for a field's value. `isSetting` is as for `isSecret`.
 */
export function findRandomTokens(text: string, lead: string, isSetting = false): Range[] {
  const found: Range[] = [];
  const whole = lead + text;
  let [name, isNamed] = ["", false];
  for (const { 0: word, index } of whole.matchAll(WORD)) {
    const end = index + word.length;
    if (index < lead.length || !isCandidate(word)) {
      if (!LINKING_WORD.test(word))
        [name, isNamed] = [word, word.startsWith("-") || /^[\\"']* ?[:=]/.test(whole.slice(end, end + 8))];
      continue;
    }
    // After a mere word of a command or a sentence, hexadecimal is an id: `git show …`, `docker rm …`.
    const before = whole.slice(Math.max(0, index - MAX_COMMAND_CHARS), index);
    const isOperand = !isNamed || (name.startsWith("-") && IN_ID_COMMAND.test(before));
    const isId = !isSetting && (namesThing(name) || (isOperand && HEX_ID.test(word.replace(/~\d*$/, ""))));
    if (isId || kindOfName(name) === "plain" || isEncodedText(word)) continue;
    if (isRandomSecret(name, word.replaceAll("%", ""))) found.push([index - lead.length, end - lead.length]);
  }
  return found;
}
