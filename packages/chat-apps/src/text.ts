/** No app takes a longer message, so no more of a text than this need be measured. */
const MAX_MESSAGE_CHARS = 4096;

/** The first `length` code units of a text, or one less if that would cut a character in two. */
const startOf = (text: string, length: number): string => text.slice(0, length).replace(/[\ud800-\udbff]$/, "");

export const shortened = (text: string, max: number): string =>
  text.length > max ? `${startOf(text, max - 1)}…` : text;

/** The longest start of `text` that `fits`. */
export function longestFitting(text: string, fits: (start: string) => boolean): string {
  let [low, high] = [0, Math.min(text.length, MAX_MESSAGE_CHARS)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(startOf(text, middle))) low = middle;
    else high = middle - 1;
  }
  return startOf(text, low);
}

/** Splits a text into parts that fit, where possible after a paragraph, a line or a word. Only blank parts are dropped. */
export function splitText(text: string, fits: (part: string) => boolean): string[] {
  const parts: string[] = [];
  for (let at = 0; at < text.length; ) {
    let part = longestFitting(text.slice(at), fits);
    if (part === "") throw new RangeError("Not even one character fits in a message.");
    if (at + part.length < text.length) {
      const breaks = ["\n\n", "\n", " "].map((separator) => part.lastIndexOf(separator) + separator.length);
      part = part.slice(
        0,
        breaks.find((end) => end > Math.max(2, part.length / 2)),
      );
    }
    at += part.length;
    if (part.trim() !== "") parts.push(part);
  }
  return parts;
}

/** Line breaks, characters that can't be seen or that reorder text, and a backtick that could end a code block. */
const MISLEADING = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]|(?! )\p{Zs}|(?<=`)`/gu;

/** A text on one line, with JSON's escapes for all that could mislead a reader. JSON text keeps its meaning. */
export const visible = (text: string): string =>
  text.replace(MISLEADING, (found) =>
    found.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
