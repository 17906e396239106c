import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeThreeWay } from "../src/three-way-merge.js";
import { create, openJournal, remove, rename, update } from "./support/journal.js";

const merged = (...texts) => mergeThreeWay(...texts.map((text) => Buffer.from(text)))?.toString();

test.each([
  ["far lines", "a\nb\nc", "a\nb\nC", "A\nb\nc", "A\nb\nC"],
  ["a line added after the last", "a", "a\nb", "A", "A\nb"],
  ["the same change", "a\nb", "A\nb", "A\nb", "A\nb"],
  ["line ends converted since", "a\nb\n", "a\r\nB\r\n", "A\nb\n", "A\r\nB\r\n"],
  ["one line, two ways", "a\nb", "a\nB", "a\nβ", undefined],
  ["a line changed and deleted", "a\nb\nc", "a\nB\nc", "a\nc", undefined],
  ["two additions at one place", "a\nb", "a\n1\nb", "a\n2\nb", undefined],
  ["an addition inside what is deleted", "a\nb\nc\nd", "a\nb\n1\nc\nd", "a\nd", undefined],
])("a three-way merge of %s", (_, base, current, wanted, expected) => {
  expect(merged(base, current, wanted)).toBe(expected);
});

test("a long text with many equal lines merges", () => {
  const middle = Array.from({ length: 10_000 }, (_, at) => `line ${at}\n\n`).join("");
  expect(merged(`a\n${middle}z`, `A\n${middle}z`, `a\n${middle}Z`)).toBe(`A\n${middle}Z`);
});

test("changes to different lines always merge, neighbours too", () => {
  const edits = fc.array(fc.constantFrom("none", "ours", "theirs"), { minLength: 1, maxLength: 12 });
  const property = fc.property(edits, (sides) => {
    const text = (...by) => sides.map((side, at) => (by.includes(side) ? `${side} ${at}` : `line ${at}`)).join("\n");
    expect(merged(text(), text("ours"), text("theirs"))).toBe(text("ours", "theirs"));
  });
  fc.assert(property, { numRuns: 200, seed: 1 });
});

test("an older edit is reverted under later ones, across a rename, and a true conflict stays one", async () => {
  const world = await openJournal();
  await world.apply(create("x", "a\nb\nc\n"));
  const [first] = await world.apply(update("x", "A\nb\nc\n", { description: "First" }));
  const [second] = await world.apply(update("x", "A\nB\nc\n"));
  await world.apply(rename("x", "y"), update("y", "A\nBB\nc\nd\n"));
  await expect(world.revert({ revision_id: second.id })).rejects.toMatchObject({
    code: "conflict",
    message: expect.stringMatching(/^y\.md has changed .*: line 7 \("BB"\), so nothing/),
  });
  expect(await world.revert({ revision_id: first.id })).toMatchObject([{ skill: "y", reverts: first.id }]);
  expect(world.files()).toEqual({ "y.md": '+++\nname = "y"\n+++\n\na\nBB\nc\nd\n' });
  await world.revert();
  expect(await world.journal.get("a", "y")).toMatchObject({ description: "First", body: "A\nBB\nc\nd\n" });
});

test("a rename is reverted under later edits, with the files added since", async () => {
  const world = await openJournal({ "x/SKILL.md": "---\nname: x\n---\nOld" });
  const [{ id }] = await world.apply(rename("x", "y"));
  await world.apply(update("y", "New"));
  world.put({ "y/added.txt": "Added" });
  await world.revert({ revision_id: id });
  expect(world.files()).toEqual({ "x/SKILL.md": "---\nname: x\n---\nNew", "x/added.txt": "Added" });
});

test("a merge that would break the front matter is a conflict", async () => {
  const world = await openJournal({ "x.md": "---\nversion: a\nname: x\nid: 1\n---\nText" });
  const [{ id }] = await world.apply(update("x", undefined, { version: "" }));
  await world.apply(update("x", undefined, { version: "b" }));
  await expect(world.revert({ revision_id: id })).rejects.toMatchObject({ code: "conflict" });
});

test("history follows a skill through its renames, and is not given to the next skill of its old name", async () => {
  const world = await openJournal();
  await world.apply(create("x"), update("x", "2"), rename("x", "y"), create("x"), rename("y", "z"), update("z", "3"));
  const ids = async (...request) => (await world.journal.history("a", ...request)).map(({ id }) => id);
  expect([await ids("z"), await ids("z", 3), await ids("x")]).toEqual([[6, 5, 3, 2, 1], [6, 5, 3], [4]]);
});

test("a change with an old etag is refused, even after an edit by hand", async () => {
  const world = await openJournal({ "x.md": "one" });
  const { etag } = await world.journal.get("a", "x");
  world.put({ "x.md": "two" });
  for (const change of [update("x", "mine"), rename("x", "y"), remove("x")])
    await expect(world.apply({ ...change, etag })).rejects.toThrow("has changed since you read it");
  await world.apply(update("x", "mine", { etag: (await world.journal.get("a", "x")).etag }));
  expect(await world.bodies()).toEqual({ x: "mine" });
});

const readAsAda = async ({ journal }, name) => journal.markSeen("a", await journal.get("a", name), { name: "ada" });

test("without an etag, a caller can't replace a body that another changed after it read it", async () => {
  const world = await openJournal({ "x.md": "one" });
  await readAsAda(world, "x");
  await world.apply(update("x", "two"));
  await world.journal.revert("a", {}, "ada");
  await world.apply(update("x", "three"));
  await world.journal.apply("a", [rename("x", "y"), update("y", "bob's")], "bob");
  await world.restart();
  await world.apply(update("y", undefined, { description: "Loses nothing" }));
  await expect(world.apply(update("y", "four"))).rejects.toThrow("has changed since you read it");
  await readAsAda(world, "y");
  await world.apply(update("y", "four"));
  expect(await world.bodies()).toEqual({ y: "four" });
});

test("without an etag, a caller can't replace another field, or delete the skill, over a change that it has not seen", async () => {
  const world = await openJournal({ "x.md": "one" });
  await readAsAda(world, "x");
  await world.journal.apply("a", [update("x", undefined, { description: "Bob's" })], "bob");
  await world.apply(update("x", "two"));
  for (const change of [update("x", undefined, { description: "Ada's" }), remove("x")])
    await expect(world.apply(change)).rejects.toThrow("has changed since you read it");
  await readAsAda(world, "x");
  await world.apply(remove("x"));
  expect(await world.bodies()).toEqual({});
});
