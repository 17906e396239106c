import { fuzz } from "@postern/testkit/fuzz";
import fc from "fast-check";
import { expect, test } from "vitest";
import { safeInputLength } from "./pattern-runner.js";

test.each(["^[a-z0-9_-]+$", "^\\d{4}-\\d{2}-\\d{2}$", "^https?://", "^[(+*)]+\\)*$", "^\\p{L}+$"])(
  "the everyday pattern %s is tried at once on everyday input",
  (pattern) => expect(safeInputLength(pattern)).toBeGreaterThan(200),
);

test.each([
  ["^(a+)+$", 0],
  ["^(a|a)*$", 0],
  ["(?:a?){30}", 0],
  ["^(a*)\\1$", 0],
  ["(?<x>a*)\\k<x>", 0],
  [`^${"a?".repeat(30)}$`, 0],
  ["\\s+$", 2000],
  ["^x|\\s+$", 2000],
  ["^.*.*.*!", 200],
  ["a{50000}b", 60_000],
  [`${"[ab]".repeat(5000)}c`, 10_000],
  // Outside Unicode mode these are a repeated letter.
  ["^\\p{1,}\\p{1,}\\p{1,}!", 200],
])("the costly pattern %# is not tried on this thread at a length that could stall it", (pattern, length) => {
  expect(safeInputLength(pattern)).toBeLessThan(length);
});

test("a repeated group is never trusted, and more pattern never earns more trust", () => {
  const atoms = fc.constantFrom("a", ".", "\\\\", "\\[", "\\)", "[)\\]]", "[^[]", "\\p{L}", "\\u{61}");
  const piece = fc.tuple(atoms, fc.constantFrom("", "*", "+?", "?", "{2}", "{2,}")).map((parts) => parts.join(""));
  const run = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(""));
  const property = fc.property(run, run, fc.constantFrom("*", "+", "{2,}"), (one, other, repeat) => {
    expect(safeInputLength(`${one}(${other})${repeat}${one}`)).toBe(-1);
    expect(safeInputLength(one + other)).toBeLessThanOrEqual(safeInputLength(one));
  });
  fuzz(property, 300);
});
