import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeHeaderValue, encodeHeaderValue } from "./mirrored-headers.js";

test("any text survives a trip through an HTTP header", () => {
  const awkward = fc.string({ unit: fc.constantFrom("=?base64?", "?=", "YQ==", " ", "\t", "\r\n", "\ufeff", "a") });
  const property = fc.property(fc.oneof(fc.string(), fc.string({ unit: "binary" }), awkward), (text) => {
    const header = new Headers({ name: encodeHeaderValue(text) }).get("name");
    expect(header).toMatch(/^[\t -~]+$/);
    expect(decodeHeaderValue(header)).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("plain text is left plain", () => {
  expect(encodeHeaderValue("us west-1")).toBe("us west-1");
});

test.each(["YQ", "Y Q==", "YR==", "!!!!", "/w=="])("%s is not taken for encoded UTF-8", (encoded) => {
  expect(decodeHeaderValue(`=?base64?${encoded}?=`)).toBeUndefined();
});
