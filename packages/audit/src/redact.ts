import { REDACTED, SECRET_NAME } from "@postern/core";
import { Json } from "@postern/mcp-wire";

const MOST_ARGUMENT_CHARS = 2048;
const MOST_STRING_CHARS = 256;
const CUT = "…";

/** Secrets that can be told by their look: our keys, well-known tokens, bearer values, and a URL's password. */
const SECRET_VALUE =
  /\b(?:pst_|gh[opsu]_|github_pat_|sk-|xox[abp]-|eyJ)[\w.-]{16,}|\b(?:Bearer|Basic) [\w.~+/=-]{16,}|(?<=:\/\/[^\s/:@]{0,64}:)[^\s/@]+(?=@)/g;
const QUERY_PARAMETER = /([?&][\w.-]{1,64}=)[^\s&#]+/g;
/** Text without any of this has nothing to redact. An escape could spell anything. */
const WORTH_A_LOOK = new RegExp(
  String.raw`${SECRET_NAME.source}|pst_|gh[opsu]_|github_pat_|sk-|xox|eyJ|Bearer|Basic|://|\\[u/]`,
  "i",
);

/** Text with recognisable secrets taken out, cut to `most` characters. */
export function redactText(text: string, most: number): string {
  // Some of what follows the cut is searched too, so that a secret is not left unrecognised by being cut short.
  const clean = text
    .slice(0, most + 512)
    .replace(SECRET_VALUE, REDACTED)
    .replace(QUERY_PARAMETER, (whole, name) =>
      SECRET_NAME.test(name) || /^.key=/i.test(name) ? name + REDACTED : whole,
    );
  return clean.length > most || text.length > most + 512 ? clean.slice(0, most) + CUT : clean;
}

/** Arguments as they may be stored: still JSON, with secrets taken out and whatever is long cut short. */
export function redactArguments(text: string): string {
  if (text.length <= MOST_ARGUMENT_CHARS && !WORTH_A_LOOK.test(text)) return text;
  const mostPerString = text.length <= MOST_ARGUMENT_CHARS ? MOST_ARGUMENT_CHARS : MOST_STRING_CHARS;
  let room = MOST_ARGUMENT_CHARS;

  const spend = (piece: string): string => {
    room -= piece.length + 1;
    return piece;
  };
  const quote = (string: string): string => spend(JSON.stringify(redactText(string, mostPerString)));

  const write = (json: Json, depth: number): string => {
    if (!json.isObject && !json.isArray) {
      if (json.text.startsWith('"')) return quote(json.value as string);
      return json.text.length > MOST_STRING_CHARS ? quote(json.text) : spend(json.text);
    }
    // Each level reads its whole text again, so a large value is followed only a little way down.
    if (depth * json.text.length > 2 ** 21) return quote(CUT);
    room -= 2;
    const pieces: string[] = [];
    for (const [key, member] of json.isArray ? json.items.entries() : json.members) {
      if (room <= 0) {
        pieces.push(json.isArray ? `"${CUT}"` : `"${CUT}":"${CUT}"`);
        break;
      }
      if (typeof key === "number") pieces.push(write(member, depth + 1));
      else pieces.push(`${quote(key)}:${SECRET_NAME.test(key) ? quote(REDACTED) : write(member, depth + 1)}`);
    }
    return json.isArray ? `[${pieces.join(",")}]` : `{${pieces.join(",")}}`;
  };
  return write(Json.trusted(text), 0);
}
