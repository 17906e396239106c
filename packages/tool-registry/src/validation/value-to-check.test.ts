import { Json } from "@postern/mcp-wire";
import { fuzz } from "@postern/testkit/fuzz";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compileSchema } from "./schema-compiler.js";
import { valueToCheck } from "./value-to-check.js";

const LONG = "x".repeat(17_000);
const parsed = (plain) => Json.parse(Buffer.from(JSON.stringify(plain)), { maxDepth: 9 });

test("a file's content is not built to be checked for its type", () => {
  const schema = { properties: { files: { items: { properties: { content: { type: "string" } } } } } };
  expect(valueToCheck(parsed({ files: [{ path: "a", content: LONG }] }), schema)).toEqual({
    files: [{ path: "a", content: "" }],
  });
});

test("any schema judges what stands in for large arguments as it judges the arguments", async () => {
  const leaf = fc.constantFrom(
    ...[true, false, {}, { type: "string" }, { type: "array" }, { type: "object" }, { minLength: 1 }, { const: "" }],
    ...[{ maxLength: 9 }, { pattern: "x" }, { minItems: 1 }, { uniqueItems: true }, { required: ["a"] }],
    ...[{ not: { const: "" } }, { $ref: "#/$defs/short" }, { patternProperties: { a: { maxLength: 9 } } }],
  );
  const holding = (inner) =>
    fc.oneof(
      fc.record({ properties: fc.record({ a: inner }), additionalProperties: inner }, { requiredKeys: [] }),
      fc.record({ items: inner }),
    );
  const part = fc.constantFrom(LONG, [LONG, `${LONG}y`], { a: LONG }, { b: [LONG] }, "");
  const property = fc.asyncProperty(holding(fc.oneof(leaf, holding(leaf))), part, part, async (given, a, b) => {
    const schema = { ...given, $defs: { short: { maxLength: 9 } } };
    const validate = compileSchema(schema, (pattern, input) => pattern.test(input)) as (value: unknown) => boolean;
    expect(validate(await valueToCheck(parsed({ a, b }), schema))).toBe(validate({ a, b }));
  });
  await fuzz(property, 150);
});

test("very long arguments are built whole while the event loop turns", async () => {
  const rows = Array.from({ length: 30_000 }, (_, id) => ({ id, name: `é,]"${"x".repeat(60)}` }));
  const plain = { rows: [...rows, LONG, [LONG]], ["__proto__"]: { a: 1 }, byId: { ...rows } };
  let turned = false;
  setImmediate(() => (turned = true));
  const built = await valueToCheck(parsed(plain), { anyOf: [{}] });
  expect([turned, JSON.stringify(built) === JSON.stringify(plain)]).toEqual([true, true]);
  expect(Object.getPrototypeOf(built)).toBe(Object.prototype);
});
