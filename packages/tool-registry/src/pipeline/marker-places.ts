import { REDACTED } from "@postern/core";
import { Clue, type Json } from "@postern/mcp-wire";

/** The position of a `[redacted]` marker, described so that it survives quoting, indenting and edits elsewhere. */
export interface MarkerPlace {
  /** The nearest words on the marker's line. If the string is only the marker, `before` is the field's name. */
  before: string;
  after: string;
  /** Whether the marker is part of a sentence, rather than the value of a setting or field. */
  inProse: boolean;
  /** How many times the marker occurs between these words. */
  count: number;
}

const CONTEXT_CHARS = 64;
const CONTEXT_WORDS = 2;
const MIN_PROSE_WORDS = 3;
/** The marker, plain or with its brackets escaped for Markdown, a regular expression, a URL or HTML. */
const MARKER = /(?:\\?\[|%5[Bb]|&#(?:91|x5[Bb]);)redacted(?:\\?\]|%5[Dd]|&#(?:93|x5[Dd]);)/g;
const LINE_BREAK = /[\r\n]|\\[rn]/;
const VALUE_FOLLOWS = /(?:[:=]\s*[\\"'`{]*|[/>]|\b(?:Bearer|Basic|Token) |(?:^|\s)--?[\w-]+ ["']?)$/;

/** The marker's letters as JSON that is nested in a string may escape them. */
const NESTED_ESCAPES = [..."redact"].map((letter) => String.raw`\\u00${letter.charCodeAt(0).toString(16)}`);

/** A prefilter that matches any JSON text with the marker in it, even with its letters escaped. */
export const MARKER_CLUE: Clue = new Clue(["redacted", ...NESTED_ESCAPES], { throughEscapes: true });

/** Undoes the escapes of letters and brackets in JSON that is nested in a string. */
const unescaped = (text: string): string =>
  text.replace(/\\{1,8}u00([5-7][\da-f])/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));

const wordsOf = (text: string): string[] => text.replaceAll(REDACTED, " ").match(/[\p{L}\p{N}_]+/gu) ?? [];

/** The distinct places of the marker in a value's strings, up to one more than `max`. */
export function markerPlaces(json: Json, max: number): MarkerPlace[] {
  const places = new Map<string, MarkerPlace>();
  json.mapStrings(MARKER_CLUE, (given, preceding) => {
    const text = places.size > max ? "" : unescaped(given);
    for (const { 0: marker, index } of text.matchAll(MARKER)) {
      const end = index + marker.length;
      const left = text
        .slice(Math.max(0, index - CONTEXT_CHARS), index)
        .split(LINE_BREAK)
        .at(-1) as string;
      const right = text.slice(end, end + CONTEXT_CHARS).split(LINE_BREAK)[0] as string;
      const [earlier, later] = [wordsOf(left), wordsOf(right)];
      const field = text === marker ? /"(\w+)": ?$/.exec(preceding)?.[1] : undefined;
      const place = {
        before: field ?? earlier.slice(-CONTEXT_WORDS).join(" "),
        after: later.slice(0, CONTEXT_WORDS).join(" "),
        inProse: earlier.length + later.length >= MIN_PROSE_WORDS && !VALUE_FOLLOWS.test(left) && right[0] !== "@",
      };
      const key = `${place.before}\n${place.after}`;
      const { count = 0, inProse = true } = places.get(key) ?? {};
      places.set(key, { ...place, inProse: inProse && place.inProse, count: count + 1 });
      if (places.size > max) break;
    }
    return given;
  });
  return [...places.values()];
}
