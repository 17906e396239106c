import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { startDeclared } from "../support/declared.js";

const FILE_SERVER = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-filesystem/dist/index.js");

/** The condition that a page of the manual gives in TOML. */
const recipeIn = (page) =>
  /when = '''(.*?)'''/s.exec(readFileSync(new URL(`../../../../docs/${page}`, import.meta.url), "utf8"))[1];

async function serving(schemas, overrides = {}) {
  const tools = Object.entries(schemas).map(([name, more]) => tool(name, { inputSchema: { type: "object", ...more } }));
  const up = { ...(await rawUpstream({ tools })).settings, overrides };
  const gateway = await startDeclared({ tools: { up }, limits: { approval_wait: "1ms" } });
  const rule = { caller: "*", tools: ["mcp__up__*"], action: "deny" };
  const answer = async (name, when, args) => {
    const [call] = (await gateway.run("rules.test", { ...rule, tool: `mcp__up__${name}`, when, arguments: args }))
      .calls;
    return call.failure ?? call.outcome === "deny";
  };
  return { ...gateway, answer, add: (more) => gateway.run("rules.add", { ...rule, ...more }) };
}

test("the manual's folder rule confines every tool of server-filesystem, whatever else a call gives", async () => {
  const root = realpathSync(tempFolder());
  const [folder, inside, outside] = ["h", "h/tone.txt", "pay.txt"].map((name) => join(root, name));
  mkdirSync(folder);
  writeFileSync(inside, "Be kind");
  writeFileSync(outside, "Salaries");
  const { run, say } = await startDeclared({
    tools: { files: { command: process.execPath, args: [FILE_SERVER, root] } },
  });
  const rule = { caller: "*", tools: ["mcp__files__*"], action: "deny" };
  const simple = await run("rules.add", { ...rule, when: `!within(args.path, "${folder}")` });
  expect(await say("mcp__files__read_multiple_files", { path: folder, paths: [outside] })).toContain(
    "does not declare",
  );
  await run("rules.remove", { id: simple.id });

  const when = recipeIn("teams.md").replace("/srv/handbook", folder);
  expect((await run("rules.add", { ...rule, when })).warnings).toEqual([]);
  const decoys = { path: inside, paths: [inside], source: inside, destination: inside };
  const withPath = ["read_file", "read_text_file", "read_media_file", "write_file", "edit_file", "create_directory"]
    .concat("list_directory", "list_directory_with_sizes", "directory_tree", "search_files", "get_file_info")
    .map((name) => [name, { path: outside, content: "", edits: [], pattern: "*" }]);
  for (const [name, args] of [
    ...withPath,
    ["read_multiple_files", { paths: [inside, outside] }],
    ["move_file", { source: outside, destination: join(folder, "mine") }],
    ["move_file", { source: inside, destination: join(root, "out") }],
    ["list_allowed_directories", {}],
  ]) {
    for (const given of [args, { ...decoys, ...args }])
      expect(await say(`mcp__files__${name}`, given), name).toContain("denies it");
  }
  expect(await say("mcp__files__read_text_file", { path: inside, unread: 1 })).toBe("Be kind");
  expect(await say("mcp__files__read_multiple_files", { paths: [inside] })).toContain("Be kind");
  await say("mcp__files__move_file", { source: inside, destination: join(folder, "moved") });
  expect(existsSync(join(folder, "moved"))).toBe(true);
});

test("an undeclared argument fails a condition however it is read and at any depth, unless the schema allows it", async () => {
  const $defs = { node: { properties: { a: {}, more: { type: "array", items: { $ref: "#/$defs/node" } } } } };
  const { answer } = await serving({
    tree: { $defs, allOf: [{ $ref: "#/$defs/node" }], anyOf: [{ properties: { b: {} } }] },
    open: { properties: { a: {} }, additionalProperties: true },
    bare: {},
  });
  const args = { a: { any: 1 }, b: 1, x: 1, more: [{ more: [{ a: 1, x: 1 }] }] };
  for (const when of [
    "args.x == 1",
    "has(args.x)",
    "args['x'] == 1",
    "'x' in args",
    "size(args) > 1",
    "args.more[0].more[0].x == 1",
  ]) {
    expect(await answer("tree", when, args), when).toContain("does not declare");
    expect([await answer("open", when, args), await answer("bare", when, args)], when).toEqual([true, true]);
  }
  expect(await answer("tree", "args.a.any == args.b && args.more[0].more[0].a == 1 && !has(args.y)", args)).toBe(true);
});

test("the manual's mail rule is true only of a list of our own addresses", async () => {
  const { answer } = await serving({ send: { properties: { to: {} } } });
  const recipients = [["a@example.com"], { "a@example.com": "x@other.test" }, [], "x@other.test"];
  const answers = await Promise.all(recipients.map((to) => answer("send", recipeIn("rules.md"), { to })));
  expect(answers).toEqual([true, false, false, false]);
});

test("a slip in a new rule is refused with a hint, or warned of", async () => {
  const { add, say } = await serving(
    { refund: { properties: { amount: {}, url: {}, shop: {} } } },
    { refund: { name: "give_back", fixed: { shop: "a" } } },
  );
  await expect(add({ action: undefined, reason: "No." })).rejects.toThrow("must say what it does");
  for (const [when, hint] of Object.entries({
    "tainted and tainted": "&& for and",
    "not tainted": "! for not",
    "args.url = 'this or that'": "Compare with ==",
    "args.url.matches('\\d')": 'r"\\d+"',
    "args.url.toLowerCase() == 'a'": "lowerAscii()",
  }))
    await expect(add({ when }), when).rejects.toThrow(hint);
  const warningsOf = async (when) => (await add({ when, action: "hold", tools: ["give_back"] })).warnings;
  for (const [when, warning] of Object.entries({
    "args.amont > 1": 'Did you mean "args.amount"?',
    "'writes' in tool.effects": 'Did you mean "write"?',
    "tool.effects.exists(e, e == 'writes')": 'never has "writes"',
    "host(args.url) in ['a.org', 'B.org']": 'Write "b.org"',
    "domain(args.url).endsWith('.Org')": 'Write ".org"',
  }))
    expect(await warningsOf(when), when).toEqual([expect.stringContaining(warning)]);
  expect(await warningsOf("args.shop == 'A' && 'write' in tool.effects && host(args.url) == 'a.org'")).toEqual([]);

  const names = ["give_back", "mcp__up__refund"];
  for (const name of names) expect(await say(name)).toMatch(new RegExp(`^${name} has not run`));
  await add({ when: "args.shop == 'a'" });
  for (const name of names) expect(await say(name)).toMatch(new RegExp(`^${name} was not run: .* denies it.$`));
});
