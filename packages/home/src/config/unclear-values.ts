// An export goes into git, so it holds back more than a scrubber does: a value that only might be a secret too.
import { isLocation, isOrdinaryWord, isPlaceholder, kindOfName } from "@postern/mcp-wire";
import type { Range } from "./setting-text.js";

const MEDIA_TYPE = /^(?:application|text|image|\*)\/[\w.+*-]+$/;
/** Letters with digits among them, as in `hunter2`, or a word that says what the value is. */
const LIKE_A_PASSWORD = /(?<![a-z\d])(?=[a-z\d]{6})(?:[a-z]+\d|\d+[a-z])|secret|passw|token/i;
const QUERY_PARAMETER = /(?<=[?&])([^=&#]+)=([^&#]+)/dg;

/**
 * Whether the value of a variable, header or query parameter is to be kept out of an export. One that `isStored` has
 * never been shown to anyone, so it is kept out unless its name or form says that it is harmless.
 */
export function mayBeSecret(name: string, value: string, isStored: boolean): boolean {
  const kind = kindOfName(name);
  if (kind === "plain" || kind === "identifier") return false;
  // Text with a structure is searched for the secrets in it.
  if (isPlaceholder(value) || isLocation(value) || MEDIA_TYPE.test(value) || /\s|^-|^[{[]/.test(value)) return false;
  if (kind === "possible" || LIKE_A_PASSWORD.test(value)) return true;
  return isStored && !value.split(",").every((word) => isOrdinaryWord(word) || /^[\d.]{1,9}$|^[a-z]{1,4}$/i.test(word));
}

/** The values in a URL's query that `mayBeSecret`. */
export function unclearInQuery(url: string, isStored: boolean): Range[] {
  return [...url.matchAll(QUERY_PARAMETER)].flatMap((found) =>
    mayBeSecret(found[1] as string, found[2] as string, isStored) ? [found.indices?.[2] as Range] : [],
  );
}
