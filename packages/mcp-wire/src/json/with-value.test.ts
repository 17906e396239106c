import fc from "fast-check";
import { expect, test } from "vitest";
import { Json } from "./json.js";
import { withValue } from "./with-value.js";

test("any value is written as itself, and one that is unchanged keeps the original", () => {
  const property = fc.property(fc.json({ maxDepth: 3 }), fc.json({ maxDepth: 3 }), (before, after) => {
    const original = Json.trusted(before);
    expect(withValue(original, JSON.parse(before))).toBe(original);
    expect(JSON.parse(withValue(original, JSON.parse(after)).text)).toEqual(JSON.parse(after));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("integers that round to the same double stay apart when their list is edited", () => {
  const original = Json.trusted("[9007199254740993,7,9007199254740992]");
  const [first, , last] = JSON.parse(original.text);
  expect(withValue(original, [first, last]).text).toBe("[9007199254740993,9007199254740992]");
});

test("a long number keeps its digits when its row is moved and edited", () => {
  const original = Json.trusted('{"rows":[{"id":1},{"id":1234567890123456789,"mail":"a@example.com"}]}');
  const rows = JSON.parse(original.text)
    .rows.slice(1)
    .map((row) => ({ ...row, mail: "hidden" }));
  expect(withValue(original, { kept: rows }).text).toBe('{"kept":[{"id":1234567890123456789,"mail":"hidden"}]}');
});
