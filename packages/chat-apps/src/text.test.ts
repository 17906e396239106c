import { expect, test } from "vitest";
import { splitText, visible } from "./text.js";

test("parts fit, keep every character whole and in order, and are as few as the breaks allow", () => {
  const pieces = ["word", " ", "\n", "\n\n", "😀", "&", "x".repeat(70)];
  const size = (text) => text.replaceAll("&", "&amp;").length;
  for (let seed = 1; seed <= 100; seed++) {
    let state = seed;
    const text = Array.from({ length: seed }, () => {
      state = (state * 48271) % 2147483647;
      return pieces[state % pieces.length];
    }).join("");
    const parts = splitText(text, (part) => size(part) <= 50);
    expect(parts.filter((part) => size(part) > 50 || !part.trim() || !part.isWellFormed())).toEqual([]);
    expect(parts.join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
    expect(parts.length).toBeLessThanOrEqual(Math.ceil(size(text) / 12));
  }
});

test("a text is split after a paragraph rather than a line or a word", () => {
  expect(splitText("One two three.\n\nFo\nur five six", (part) => part.length <= 24)).toEqual([
    "One two three.\n\n",
    "Fo\nur five six",
  ]);
});

test("what can't be seen is spelled out, and JSON keeps its meaning", () => {
  const value = { path: "a\u202eb\u200b\u00a0\u{e0041}\u2028 é😀 ```" };
  const shown = visible(JSON.stringify(value));
  expect(shown).toBe('{"path":"a\\u202eb\\u200b\\u00a0\\udb40\\udc41\\u2028 é😀 `\\u0060\\u0060"}');
  expect(JSON.parse(shown)).toEqual(value);
});
