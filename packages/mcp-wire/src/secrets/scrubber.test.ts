import fc from "fast-check";
import { expect, test } from "vitest";
import { Json } from "../json/json.js";
import { Scrubber } from "./scrubber.js";

fc.configureGlobal({ seed: 1, numRuns: 300 });

const secret = fc.string({ unit: fc.constantFrom(...'XYZ7-."\\/+&<$(*[ é😀\n'), minLength: 6, maxLength: 12 });
const prose = fc.string({ unit: fc.constantFrom(..."abc漢,") });
const spelling = fc.constantFrom(
  (text) => text,
  (text) => JSON.stringify(text).slice(1, -1),
  (text) => encodeURIComponent(text),
  (text) => new URLSearchParams({ q: text }).toString().slice(2),
);

test("a secret is replaced however it is echoed, and the text around it is kept", () => {
  const property = fc.property(secret, spelling, prose, (hidden, spell, around) => {
    const scrubber = new Scrubber([hidden.slice(0, -1), hidden]);
    expect(scrubber.text(`${around}${spell(hidden)}|${spell(hidden)}`)).toBe(`${around}[redacted]|[redacted]`);
  });
  fc.assert(property);
});

test("JSON stays valid and exact, whether it is small or large and however it escapes", () => {
  const property = fc.property(secret, spelling, fc.boolean(), fc.boolean(), (hidden, spell, large, asciiOnly) => {
    const message = (text) =>
      `{${JSON.stringify(text)}:[${JSON.stringify(`à${text}`)},9007199254740993],"rest":"${"漢".repeat(large ? 6000 : 1)}"}`;
    const escaped = (text) => text.replace(/[é<&]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
    const text = message(spell(hidden));
    const json = Json.parse(Buffer.from(asciiOnly ? escaped(text) : text), { maxDepth: 4 });
    expect(new Scrubber([hidden]).json(json).text).toBe(message("[redacted]"));
  });
  fc.assert(property);
});

test("numbers, and values too short to tell from ordinary text, are left alone", () => {
  const json = Json.trusted('{"count":12345678,"text":"true to life"}');
  expect(new Scrubber(["12345678", "true", ""]).json(json)).toBe(json);
  expect(new Scrubber([]).text("anything")).toBe("anything");
});

test("among many secrets, each that is echoed is replaced", () => {
  const scrubber = new Scrubber(Array.from({ length: 100 }, (_, at) => `token-${at}/end`));
  expect(scrubber.text("token-7/end, token-70%2Fend, token-8")).toBe("[redacted], [redacted], token-8");
});
