import { expect, test } from "vitest";
import { dollars } from "../src/format";
import { fieldsOf } from "../src/forms/field-values";
import { errorsOf } from "../src/forms/form-errors";
import { inputFor } from "../src/forms/operation-input";

const text = { type: "string" };
const map = { type: "object", additionalProperties: text };
const unset = { type: "array", items: { ...text, enum: ["cwd"] } };

test("an emptied field is unset, and a map is changed by entry, leaving stored secrets alone", () => {
  const fields = fieldsOf({ properties: { cwd: text, env: map, set_env: map, unset } });
  const current = { cwd: "/srv", env: { TOKEN: null, OLD: "1", SAME: "2" } };
  const changes = { cwd: "", env: { TOKEN: null, SAME: "2", NEW: "3" } };
  expect(inputFor(fields, changes, { cwd: "" }, current)).toEqual({
    unset: ["cwd"],
    set_env: { NEW: "3" },
    remove_env: ["OLD"],
  });
});

test("an error goes to its field, in the form's words", () => {
  const fields = [
    { name: "base_url", label: "Address" },
    { name: "tools", label: "Tools" },
  ];
  const error = new Error('Invalid input: tools[1]: needs --base-url, not "base_url"; base_url: required');
  expect(Object.fromEntries(errorsOf(error, fields, {}))).toEqual({
    tools: 'Needs “Address”, not "base_url"',
    base_url: "Required",
  });
});

test("only nothing reads as no money", () => {
  expect([0, 0.000012, 0.0456, 1234.5].map(dollars)).toEqual(["$0.00", "$0.000012", "$0.046", "$1,234.50"]);
});
