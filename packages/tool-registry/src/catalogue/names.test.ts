import { damaged, fuzz } from "@postern/testkit/fuzz";
import fc from "fast-check";
import { expect, test } from "vitest";
import { safeName } from "./names.js";

test("different names get different safe names, and a safe one is left alone", () => {
  const name = fc.string({ unit: fc.constantFrom(..."a_-.: é😀\n", "x".repeat(20)), maxLength: 6 });
  const property = fc.property(fc.uniqueArray(name, { minLength: 20 }), (names) => {
    const safe = names.map((own) => safeName(`mcp__up__${own}`));
    expect(new Set(safe).size).toBe(names.length);
    for (const each of safe) expect(each).toMatch(/^mcp__up__[\w-]{0,41}$/);
    expect(safe.map(safeName)).toEqual(safe);
  });
  fuzz(property);
});

test("the short form never changes, for grants and prompts hold it", () => {
  expect(safeName("mcp__up__a.b")).toBe("mcp__up__a_b_f6dba94a");
});

test("any name at all has a valid safe form, which damage to the name changes", () => {
  const names = fc.constantFrom("mcp__up__a.b", `mcp__up__${"x".repeat(41)}`, "é😀".repeat(20), "");
  const name = damaged(names, [..."_-. x\n\0"]).map((bytes) => bytes.toString());
  const tail = fc.constantFrom("", "\ud800", "\udc00", "\ufffd");
  const property = fc.property(name, tail, name, tail, (...parts) => {
    const [one, other] = [parts[0] + parts[1], parts[2] + parts[3]];
    expect(safeName(one)).toMatch(/^[\w-]{1,50}$/);
    expect(safeName(one) === safeName(other)).toBe(one === other);
  });
  fuzz(property, 300);
});

test("names that differ only in half a surrogate pair stay apart", () => {
  expect(new Set(["a\ud800", "a\ud801", "a\ufffd"].map(safeName)).size).toBe(3);
});
