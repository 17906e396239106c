import { expect, test } from "vitest";
import { dollars, withoutCommands } from "../src/format";
import { fieldsOf, mergedEntries } from "../src/forms/field-values";
import { errorsOf } from "../src/forms/form-errors";
import { inputFor } from "../src/forms/operation-input";
import { withPathArguments } from "../src/pages/catalogue/toolkit/path-arguments";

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

test("a map that is being edited takes in what others add, change and remove", () => {
  const json = (map: object) => JSON.stringify(Object.entries(map));
  const over = json({ mine: "1", theirs: "1", dropped: "1", gone: null });
  const typed = json({ mine: "2", theirs: "1", gone: null, added: "1" });
  const stored = json({ mine: "1", theirs: "3", dropped: "1", token: null });
  expect(mergedEntries({ text: typed, over }, stored)).toBe(json({ mine: "2", theirs: "3", added: "1", token: null }));
});

test.each([
  ["It was added, and needs a login: postern servers login a", "It was added, and needs a login"],
  ["Held back: a. See: postern servers diff a; then: postern servers accept a", "Held back: a."],
  [`Add that to "hosts" (--hosts 'a,b'). For its output: postern servers logs a`, 'Add that to "hosts".'],
  [
    `It can't see /a: add that to "read" (--read /a) or "write"`,
    "It can't see /a: under Sandbox, add that to May read or May change",
  ],
  ["Change it there, then run: postern reload", "Change it there, then run: postern reload"],
])("advice for a terminal is left out where there is a button: %s", (message, shown) => {
  expect(withoutCommands(message)).toBe(shown);
});

test("a new tool gets the arguments that its path takes, and keeps those that were declared", () => {
  const declared = { type: "object", properties: { shop: { type: "integer" } } };
  expect(withPathArguments("https://a.example/{shop}/orders/{id}?q={q}", declared)).toEqual({
    type: "object",
    properties: { shop: { type: "integer" }, id: { type: "string" } },
    required: ["id"],
  });
  expect(withPathArguments("https://a.example/{shop}", declared)).toBeUndefined();
});
