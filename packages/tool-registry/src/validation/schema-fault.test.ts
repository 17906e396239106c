import { expect, test } from "vitest";
import { schemaFault } from "./schema-fault.js";

const around = (inner) => [
  { properties: { a: inner } },
  { properties: { a: { items: inner } } },
  { additionalProperties: { anyOf: [{ type: "null" }, inner] } },
];

test("a schema that is valid but can't be compiled is refused, wherever its fault is", () => {
  const faulty = [{ $ref: "#/nowhere" }, { pattern: "(" }, { enum: [] }, { nullable: true }].flatMap(around);
  for (const schema of [...faulty, { $schema: "https://example.com/own" }])
    expect(schemaFault(schema), JSON.stringify(schema)).toEqual(expect.any(String));
  for (const schema of [{ enum: ["x"] }, { pattern: "^x" }, true].flatMap(around))
    expect(schemaFault(schema)).toBeUndefined();
});
