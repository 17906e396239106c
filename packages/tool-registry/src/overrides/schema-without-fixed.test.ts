import { Json } from "@postern/mcp-wire";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { schemaWithoutFixed } from "./schema-without-fixed.js";

const text = { type: "string" };
const owned = { properties: { owner: text, repo: text }, required: ["owner", "repo"] };
const kind = (owner, field) => ({ properties: { owner: { const: owner }, [field]: text }, required: ["owner", field] });
const SAMPLES = [
  {},
  { repo: "r" },
  { repo: 1 },
  { team: "t" },
  { repo: "r", team: "t" },
  { repo: "r", parent: { repo: "p" } },
];

test.each([
  ["properties", owned],
  ["allOf", { allOf: [owned] }],
  ["a reference", { $ref: "#/$defs/Args", $defs: { Args: owned } }],
  [
    "a chain of references",
    { $ref: "#/definitions/A", definitions: { A: { allOf: [{ $ref: "#/definitions/B" }] }, B: owned } },
  ],
  ["a union that it discriminates", { oneOf: [kind("acme", "repo"), kind("other", "team")] }],
  // biome-ignore lint/suspicious/noThenProperty: a JSON Schema keyword
  ["a condition", { if: kind("other", "repo"), then: { required: ["team"] }, else: owned }],
  ["dependencies", { dependentRequired: { owner: ["repo"], team: ["owner"] } }],
  ["a count of properties", { minProperties: 2 }],
  ["a property that another refers to", { properties: { owner: text, repo: { $ref: "#/properties/owner" } } }],
  [
    "a definition that a nested object shares",
    { $ref: "#/$defs/A", properties: { parent: { $ref: "#/$defs/A" } }, $defs: { A: owned } },
  ],
])(
  "with a fixed argument in %s, the schema accepts just what the server's accepts once it is added",
  (where, schema) => {
    const edited = schemaWithoutFixed(Json.of(schema), Json.of({ owner: "acme" }));
    const [before, after] = [schema, edited.value].map((each) => new Ajv2020({ strict: false }).compile(each));
    expect(SAMPLES.map((args) => after(args))).toEqual(SAMPLES.map((args) => before({ ...args, owner: "acme" })));
    if (!where.includes("nested")) expect(edited.text).not.toContain("owner");
  },
);

test("the rest of the schema keeps its digits", () => {
  const schema = Json.trusted('{"properties":{"owner":{},"id":{"maximum":9007199254740993}}}');
  expect(schemaWithoutFixed(schema, Json.of({ owner: 1 })).text).toBe(
    '{"properties":{"id":{"maximum":9007199254740993}}}',
  );
});
