import fc from "fast-check";
import { expect, test } from "vitest";
import { damaged, fuzz } from "../../mcp-wire/test/support/fuzz.js";
import { safeName } from "./names.js";

test("N1: different names get different safe names, and a safe one is left alone", () => {
  const name = fc.string({ unit: fc.constantFrom(..."a_-.: é😀\n", "x".repeat(20)), maxLength: 6 });
  const property = fc.property(fc.uniqueArray(name, { minLength: 20 }), (names) => {
    const safe = names.map((own) => safeName(`mcp__up__${own}`));
    expect(new Set(safe).size).toBe(names.length);
    for (const each of safe) expect(each).toMatch(/^mcp__up__[\w-]{0,41}$/);
    expect(safe.map(safeName)).toEqual(safe);
  });
  fuzz(property);
});

test("N1: the short form never changes, for grants and prompts hold it", () => {
  expect(safeName("mcp__up__a.b")).toBe("mcp__up__a_b_f6dba94a");
});
