import fc from "fast-check";
import { expect, test } from "vitest";
import { readSkill, writeSkill } from "./skill-file.js";

const TOML = `+++
# About it
name = "brief"
version = 1.10 # bump me
triggers = [
  "command:brief", # by hand
]
owner = { team = "ops #1" }

[requires]
tools = ["search"]
memory = 2
+++

Résumé
of the day`;
const YAML = `---
# About it
name: brief
version: 1.10 # bump me
triggers:
  - command:brief
serial: 007
ticket: 12345678901234567890
requires:
  tools: search
  memory: 2
---

Résumé
of the day`;
const crlf = (text) => text.replaceAll("\n", "\r\n");
const SAVED_AS = { "as it is": (text) => text, "with CRLF and a BOM": (text) => `\uFEFF${crlf(text)}` };
const write = (text, edits) => writeSkill(Buffer.from(text), edits).toString();

const files = Object.entries({ TOML, YAML }).flatMap(([format, text]) =>
  Object.entries(SAVED_AS).map(([form, save]) => [`${format} ${form}`, text, save]),
);

test.each(files)("%s is read", (_, text, save) => {
  expect(readSkill(Buffer.from(save(text)), "file")).toMatchObject({
    name: "brief",
    version: "1.10",
    triggers: ["command:brief"],
    requires_tools: ["search"],
    body: "Résumé\nof the day",
  });
});

test.each(files)("an update of %s changes nothing else", (_, text, save) => {
  expect(write(save(text), { version: "2.0" })).toBe(save(text.replace("1.10", '"2.0"')));
  expect(write(save(text), { name: "short" })).toBe(save(text.replace("brief", "short")));
  expect(write(save(text), { body: "a\nb\n" })).toBe(save(text.replace(/Résumé.*/s, "a\nb\n")));
  expect(write(save(text), { requires_tools: [] })).toBe(save(text.replace(/ *tools.*\n/, "")));
});

test("a file without front matter gains some in its own style", () => {
  expect(write("\uFEFFa\r\nb", { version: "1" })).toBe(crlf('\uFEFF+++\nversion = "1"\n+++\n\na\nb'));
});

const LAYOUTS = [
  TOML,
  YAML,
  "plain",
  "---\n---",
  "+++\nrequires = ['git']\n+++\n",
  "+++\nrequires = { tools = ['a'], memory = 2 }\n+++\n",
  "---\nrequires:\n---\n",
  "---\nrequires: [git] # programs\nDescription: >\n  folded\n---\n",
  "---\n{ name: flow, other: 1 }\n---\n",
];

test.each(LAYOUTS.map((layout, at) => [at, layout]))("what is written to layout %i is read back", (_, layout) => {
  const piece = fc.constantFrom(
    "a",
    "1.0",
    "true",
    "null",
    " #",
    ": ",
    '"',
    "'",
    "\\",
    "\n",
    "\n---\n",
    "\n+++\n",
    "[",
    "é",
  );
  const text = fc
    .array(piece, { maxLength: 4 })
    .map((pieces) => pieces.join("").trim())
    .filter(Boolean);
  const edits = fc.record({
    description: text,
    version: text,
    triggers: fc.array(text, { maxLength: 2 }),
    requires_tools: fc.array(text, { minLength: 1, maxLength: 2 }),
    max_tool_rounds: fc.integer({ min: 1, max: 9 }),
    body: text,
  });
  const { owner, other, ticket } = readSkill(Buffer.from(layout), "file").matter;
  fc.assert(
    fc.property(edits, (edits) => {
      const skill = readSkill(writeSkill(Buffer.from(layout), edits), "file");
      expect(skill).toMatchObject({ ...edits });
      expect([skill.matter.owner, skill.matter.other, skill.matter.ticket]).toEqual([owner, other, ticket]);
    }),
    { seed: 6, numRuns: 25 },
  );
});
