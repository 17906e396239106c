import { Json } from "@postern/mcp-wire";
import { afterAll, expect, test } from "vitest";
import { PatternRunner } from "./pattern-runner.js";
import { RequiredDefaults } from "./schema-defaults.js";
import { Validator } from "./validator.js";

const patterns = new PatternRunner();
afterAll(() => patterns.close());

const SCALE = { type: "string", enum: ["css", "device"], default: "css" };
const SHOT = { type: "object", properties: { scale: SCALE }, required: ["scale"] };
const holding = (value, more = {}) => ({ properties: { value }, ...more });
const kind = (name, more) => ({ properties: { kind: { const: name }, ...more }, required: ["kind", "scale"] });
const kinds = [kind("a", { scale: SCALE }), kind("b", { scale: { type: "string" } })];

/** A schema, arguments that its server accepts, and arguments that it refuses. */
const CASES = {
  "a default": [SHOT, {}, { scale: "x" }],
  "a default in draft-07": [{ ...SHOT, $schema: "http://json-schema.org/draft-07/schema#" }, {}, { scale: 1 }],
  "a default in 2019-09": [{ ...SHOT, $schema: "https://json-schema.org/draft/2019-09/schema" }, {}, { scale: 1 }],
  "a default beside none": [{ ...SHOT, required: ["scale", "url"] }, { url: "" }, {}],
  "a false default": [holding({ type: "boolean", default: false }, { required: ["value"] }), {}, { value: 0 }],
  "a default in a list": [holding({ items: SHOT }), { value: [{}] }, { value: [1] }],
  "an object behind $ref": [holding({ $ref: "#/$defs/s" }, { $defs: { s: SHOT } }), { value: {} }, { value: 1 }],
  "a default behind $ref": [
    holding({ allOf: [{ $ref: "#/definitions/a~1b" }] }, { definitions: { "a/b": SCALE }, required: ["value"] }),
    {},
    { value: 1 },
  ],
  "a default in another part of allOf": [
    { allOf: [{ required: ["scale"] }, { properties: { scale: SCALE } }] },
    {},
    { scale: 1 },
  ],
  "a default in one branch of anyOf": [{ anyOf: kinds }, { kind: "a" }, { kind: "b" }],
  "a default in one branch of oneOf": [{ oneOf: kinds }, { kind: "a" }, { kind: "b" }],
  "a default that makes two branches of oneOf match": [
    { oneOf: [holding({ $ref: "#/$defs/s" }), holding({ maxProperties: 0 })], type: "object", $defs: { s: SHOT } },
    { value: {} },
    { value: { scale: 1 } },
  ],
  "a default that a condition tests for": [
    { ...SHOT, if: { required: ["scale"] }, else: { maxProperties: 0 }, not: { required: ["scale", "x"] } },
    {},
    { y: 1 },
  ],
  "a read-only property": [holding({ type: "string", readOnly: true }, { required: ["value"] }), {}, { value: 1 }],
  "a null default": [holding({ type: "string", default: null }), { value: null }, { value: 1 }],
  "a nullable enum": [holding({ type: "string", enum: ["a"], nullable: true }), { value: null }, { value: "b" }],
  "a 64-bit bound": [
    holding({ exclusiveMaximum: 2 ** 63 }),
    JSON.parse('{"value":9223372036854775807}'),
    { value: 1e19 },
  ],
  "Python's anchors": [holding({ pattern: "\\A(?P<n>[a-z]+)\\Z" }), { value: "ab" }, { value: "ab1" }],
  "Ruby's anchors": [holding({ pattern: "\\A[a-z]+\\z" }), { value: "ab" }, { value: "Aabz" }],
  "a property beside a needless escape": [holding({ pattern: "^[\\p{L}\\_]+$" }), { value: "é_" }, { value: "{" }],
  "Python's word characters": [holding({ pattern: "^\\w[\\w-]+$" }), { value: "été-中" }, { value: "é/" }],
};

test.each(Object.entries(CASES))("what a server accepts is accepted: %s", async (_, [schema, good, bad]) => {
  const validator = new Validator(Json.of(schema), patterns);
  const sent = structuredClone(good);
  await validator.check(sent, "tool", "caller");
  expect(sent).toEqual(good);
  await expect(async () => validator.check(bad, "tool", "caller")).rejects.toThrow("Invalid arguments");
});

test.each(["^[[:alpha:]]+$", "^\\pL+$", "^\\x{61}b$", "^\\Qab\\E$"])(
  "%s is left to the server, not misread",
  (pattern) => {
    const validator = new Validator(Json.of(holding({ pattern })), patterns);
    expect(validator.check({ value: "ab" }, "tool", "caller")).toBeUndefined();
    expect(validator.problem).toContain("dialect");
  },
);

test("where Postern is the server, a pattern means what JSON Schema says", () => {
  const validator = new Validator(Json.of(holding({ pattern: "^\\d+$" })), patterns, { relayed: false });
  expect(() => validator.check({ value: "٣" }, "tool", "caller")).toThrow("must match pattern");
});

test.each([
  ["a default", { scale: "css" }],
  ["a default in a list", { value: [{ scale: "css" }] }],
  ["an object behind $ref", { value: { scale: "css" } }],
  ["a default behind $ref", { value: "css" }],
  ["a default in another part of allOf", { scale: "css" }],
  ["a default in one branch of oneOf", { kind: "a", scale: "css" }],
])("where Postern is the server, it supplies %s", (name, filled) => {
  const [schema, args] = CASES[name];
  expect(RequiredDefaults.of(Json.of(schema)).fill(Json.of(args)).value).toEqual(filled);
});

test("supplying a default keeps every digit, and adds nothing that is optional or of another branch", () => {
  const schema = `{"properties":{"id":{"default":9007199254740993},"page":{"default":1}},"required":["id"],"anyOf":${JSON.stringify(
    [kinds[0], { properties: { kind: { const: "c" } } }],
  )}}`;
  expect(RequiredDefaults.of(Json.trusted(schema)).fill(Json.trusted('{"kind":"c","n":1.10}')).text).toBe(
    '{"kind":"c","n":1.10,"id":9007199254740993}',
  );
});
