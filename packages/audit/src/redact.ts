import { REDACTED } from "@postern/core";
import {
  findRandomTokens,
  findSecrets,
  isSecret,
  Json,
  kindOfName,
  mayHoldRandomToken,
  mayHoldSecret,
  mergeRanges,
  redactRanges,
} from "@postern/mcp-wire";

const MAX_ARGUMENT_CHARS = 2048;
/** The least room for each member's value. Members that can't have this much are dropped. */
const MIN_MEMBER_CHARS = 96;
const MAX_KEY_CHARS = 128;
/** How far past the truncation point to search, so that a secret which straddles it is still recognised. */
const LOOKAHEAD_CHARS = 1024;
/** Limits depth times size: each level of nesting parses its text again, so a large value is cut at a low depth. */
const MAX_REREAD_CHARS = 2 ** 21;
/** A key that needs no redaction or escaping: too short to be a token, and only word characters. */
const PLAIN_KEY = /^\w{0,15}$/;
const CUT = "…";
const HIDDEN = JSON.stringify(REDACTED);

/** Keys whose value names a sibling member's value, as "name" does in `{"name": "X-Api-Key", "value": …}`. */
const LABEL = /^(?:name|key|header|field|label|variable|selector|element|parameter_?(?:key|name))$/i;
const LABELLED = /^(?:values?|parameter_?value)$/i;
/** Keys that leave the meaning to their parent's: `{"id": {"$in": […]}}`. */
const GENERIC_NAME = /^[$_]?(?:values?|eq|equals|ne|neq|in|nin|contains|oid|S)$/i;
const FORM_FIELD = /^(?:selector|element|field)$/;

/** What stands before a text and says what a random string in it is, such as `name=`. Null if the text holds ids. */
type Lead = string | null;

/** Text with recognisable secrets taken out, cut to `max` characters. */
export function redactText(text: string, max: number, lead: Lead = ""): string {
  // Read twice `max`, since redacting a long secret makes room for the text after it.
  const end = 2 * max + LOOKAHEAD_CHARS;
  const searched = text.slice(0, end + LOOKAHEAD_CHARS);
  const ranges = mergeRanges([
    ...(mayHoldSecret(searched) ? findSecrets(searched) : []),
    ...(lead !== null && mayHoldRandomToken(searched) ? findRandomTokens(searched, lead) : []),
  ]).filter(([start]) => start < end);
  const clean = redactRanges(text.slice(0, end), ranges);
  return clean.length > max || text.length > end ? clean.slice(0, max).replace(/[\ud800-\udbff]$/, "") + CUT : clean;
}

/** A string as a JSON token of about `room` characters at most, escapes included. */
function quote(text: string, room: number, lead: Lead): string {
  let clean = redactText(text, Math.max(0, room - 2), lead);
  for (;;) {
    const token = JSON.stringify(clean);
    if (token.length <= room + 1 || clean.length <= CUT.length) return token;
    clean = clean.slice(0, Math.max(0, Math.floor((clean.length * room) / token.length) - 2)) + CUT;
  }
}

const stringOf = (json: Json | undefined): string | undefined => (json?.isString ? (json.value as string) : undefined);

/** Whether a member's whole value is a secret. Booleans and null never are. */
function isHidden(name: string, value: Json): boolean {
  const text = stringOf(value);
  if (text !== undefined) return isSecret(name, text.slice(0, LOOKAHEAD_CHARS).trim());
  if (value.mentions(/^[tfn]/) || kindOfName(name) !== "secret") return false;
  return value.isObject || value.isArray || isSecret(name, value.text);
}

interface Member {
  /** The member's key and colon, as they will be stored; "" in an array. */
  head: string;
  /** Undefined if the value is a secret. */
  value: Json | undefined;
  size: number;
  lead: Lead;
}

/** The lead of a value that has these names. With none, or a generic one, it has that of its parent. */
function leadOf(names: readonly string[], parent: Lead): Lead {
  const kinds = names.map(kindOfName);
  if (kinds.includes("identifier") || kinds.includes("lookup")) return null;
  const isGeneric = names.every((name) => GENERIC_NAME.test(name));
  return isGeneric && (parent !== "" || names.length === 0) ? parent : `${names.at(-1)?.slice(-MAX_KEY_CHARS)}=`;
}

function member(head: string, value: Json, names: readonly string[], lead: Lead): Member {
  const hidden = names.some((name) => isHidden(name, value));
  const size = head.length + (hidden ? HIDDEN : value.text).length + 1;
  return { head, value: hidden ? undefined : value, size, lead };
}

function* membersOfObject(object: Json, lead: Lead): Generator<Member> {
  const labels = object.keys.filter((key) => LABEL.test(key));
  for (const [key, value] of object.members) {
    const naming = LABELLED.test(key) ? labels : key === "text" ? labels.filter((each) => FORM_FIELD.test(each)) : [];
    const names = [key, ...naming.flatMap((label) => stringOf(object.get(label)) ?? [])];
    yield member(
      `${PLAIN_KEY.test(key) ? `"${key}"` : quote(key, MAX_KEY_CHARS, lead && "")}:`,
      value,
      names,
      leadOf(names, lead),
    );
  }
}

/** An array's items. An item after a flag, or second in a [header, value] pair, takes the previous item as its name. */
function* membersOfArray(array: Json, lead: Lead): Generator<Member> {
  const { items } = array;
  const command = stringOf(items[0]) ?? "";
  for (const [at, item] of items.entries()) {
    const before = stringOf(items[at - 1]) ?? "";
    const text = stringOf(item) ?? "";
    const isFlag = /^--?[\w-]{1,80}$/.test(before) && !text.startsWith("-");
    const isPair = items.length === 2 && /^(?:[\w-]{1,80}-\w{1,80}|[A-Z][\w]{1,80})$/.test(before);
    const line = `${command.slice(0, MAX_KEY_CHARS)} ${before} `;
    // What a short flag means depends on the command, as in `curl -u`.
    const inCommand =
      isFlag && findSecrets(line + text.slice(0, MAX_KEY_CHARS)).some(([start]) => start >= line.length);
    const isWhole = inCommand && /^(?:-[a-zA-Z]|--(?:proxy-)?user)$/.test(before) && !/\s/.test(text);
    const names = isWhole ? ["password"] : isFlag || isPair ? [before] : [];
    const followsWord = names.length === 0 && lead !== null && PLAIN_KEY.test(before) && before !== "";
    yield member("", item, names, followsWord ? `${before} ` : leadOf(names, lead));
  }
}

/** Writes a value in about `room` characters. Short members stay whole, and the long ones share the rest equally. */
function write(json: Json, room: number, depth: number, lead: Lead): string {
  if (!json.isObject && !json.isArray) {
    const text = stringOf(json);
    return text === undefined && json.text.length <= room ? json.text : quote(text ?? json.text, room, lead);
  }
  if (depth * json.text.length > MAX_REREAD_CHARS || (room < 8 && json.text.length > 2)) return `"${CUT}"`;
  const kept: Member[] = [];
  let [needed, isCut] = [2, false];
  for (const each of json.isArray ? membersOfArray(json, lead) : membersOfObject(json, lead)) {
    needed += Math.min(each.size, each.head.length + MIN_MEMBER_CHARS);
    isCut = kept.length > 0 && needed > room + 1;
    if (isCut) break;
    kept.push(each);
  }
  const written = new Map<Member, string>();
  let left = room - 1 - kept.reduce((sum, { head }) => sum + head.length + 1, 0);
  for (const each of kept.toSorted((a, b) => a.size - a.head.length - (b.size - b.head.length))) {
    const share = Math.floor(left / (kept.length - written.size));
    const text = each.value ? write(each.value, share, depth + 1, each.lead) : HIDDEN;
    written.set(each, each.head + text);
    left -= text.length;
  }
  const pieces = kept.map((each) => written.get(each));
  if (isCut) pieces.push(json.isArray ? `"${CUT}"` : `"${CUT}":"${CUT}"`);
  return json.isArray ? `[${pieces.join(",")}]` : `{${pieces.join(",")}}`;
}

/** Arguments as they may be stored: still JSON, with secrets taken out and whatever is long cut short. */
export function redactArguments(text: string): string {
  const fits = text.length <= MAX_ARGUMENT_CHARS;
  // A JSON escape could hide a secret from `mayHoldSecret`.
  if (fits && !mayHoldSecret(text) && !mayHoldRandomToken(text) && !/\\[u/]/.test(text)) return text;
  // Arguments that fit get double the room, so that markers longer than their secrets don't cause truncation.
  return write(Json.trusted(text), fits ? 2 * MAX_ARGUMENT_CHARS : MAX_ARGUMENT_CHARS, 0, "");
}
