import { damaged, fuzz } from "@postern/testkit/fuzz";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Json } from "./json/json.js";
import { decodeHeaderValue, encodeHeaderValue, mirroredHeaders, mirroredParams } from "./mirrored-headers.js";

test("any text survives a trip through an HTTP header", () => {
  const awkward = fc.string({ unit: fc.constantFrom("=?base64?", "?=", "YQ==", " ", "\t", "\r\n", "\ufeff", "a") });
  const property = fc.property(fc.oneof(fc.string(), fc.string({ unit: "binary" }), awkward), (text) => {
    const header = new Headers({ name: encodeHeaderValue(text) }).get("name");
    expect(header).toMatch(/^[\t -~]+$/);
    expect(decodeHeaderValue(header)).toBe(text);
  });
  fuzz(property, 500);
});

test("plain text is left plain", () => {
  expect(encodeHeaderValue("us west-1")).toBe("us west-1");
});

test.each(["YQ", "Y Q==", "YR==", "!!!!", "/w=="])("%s is not taken for encoded UTF-8", (encoded) => {
  expect(decodeHeaderValue(`=?base64?${encoded}?=`)).toBeUndefined();
});

test("a damaged header is refused, taken as it stands, or is the one encoding of its text", () => {
  const wrapped = (text) => `=?base64?${Buffer.from(text).toString("base64")}?=`;
  const property = fc.property(damaged(fc.string({ unit: "binary" }).map(wrapped), [..."=?-_+/ A\n"]), (bytes) => {
    const header = bytes.toString("latin1");
    const text = decodeHeaderValue(header);
    if (text !== undefined) expect(/^=\?base64\?.*\?=$/s.test(header) ? wrapped(text) : text).toBe(header);
  });
  fuzz(property, 500);
});

test("any schema's marks are refused with a reason, or give headers that HTTP can carry", () => {
  const mark = fc.oneof(
    fc.constantFrom("A", "a", "b", "a b", "", "é", "a\n", { toString: 0 }),
    fc.jsonValue({ maxDepth: 1 }),
  );
  const key = fc.constantFrom("a", "b", "constructor", "properties");
  const { schema } = fc.letrec((tie) => ({
    schema: fc.record(
      {
        type: fc.constantFrom("string", "integer", "object"),
        "x-mcp-header": fc.oneof(fc.constant(undefined), fc.constantFrom("A", "a", "b"), mark),
        properties: fc.oneof({ maxDepth: 1 }, fc.constant({}), fc.dictionary(key, tie("schema"), { maxKeys: 2 })),
      },
      { requiredKeys: ["type"] },
    ),
  }));
  const args = fc.dictionary(key, fc.oneof(fc.string({ unit: "binary" }), fc.jsonValue({ maxDepth: 1 })));
  const property = fc.property(fc.dictionary(key, schema, { maxKeys: 2 }), args, (properties, given) => {
    const params = mirroredParams({ properties });
    if (typeof params === "string") return void expect(params).toMatch(/^x-mcp-header /);
    const headers = new Headers(mirroredHeaders("tools/call", Json.of({ name: "é", arguments: given }), params));
    for (const { header, path } of params) {
      const value = path.reduce((node, step) => node?.[step], given);
      if (typeof value === "string") expect(decodeHeaderValue(headers.get(header))).toBe(value);
    }
  });
  fuzz(property, 200);
});

test("a mark that can't be turned into text is a fault of the tool, and throws nothing", () => {
  const properties = { a: { type: "string", "x-mcp-header": { toString: 0 } } };
  expect(mirroredParams({ properties })).toContain("is not a header name");
});
