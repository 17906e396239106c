import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { expect, test } from "vitest";
import { startToolkit } from "../../../server/test/support/toolkit.js";
import { postern } from "../support/cli.js";
import { blocksOf, runBlocks } from "../support/manual.js";

const DOCUMENT = `openapi: 3.0.3
info: { title: Café }
paths:
  /menu: { get: { operationId: menu, summary: Today's crêpes, tags: [public] } }
  /till: { get: { operationId: till } }
`;

test("the toolkits tutorial runs as written, and prints what it shows", async () => {
  const page = "docs/toolkits-tutorial.md";
  const { status, output } = await runBlocks(blocksOf(page));
  const shown = blocksOf(page, "text").join("").trim().split("\n");

  expect(status, output).toBe(0);
  expect(shown).toHaveLength(4);
  for (const line of shown) expect(output).toContain(line);
  expect(output).not.toContain("mock-app-token");
});

test("an OpenAPI file is imported, served and searched, with a secret that is piped in", async () => {
  const kit = await startToolkit();
  const run = async (line, options = {}) => (await postern(kit.home, ...line.split(" "), "--json", options)).json;
  const cwd = tempFolder();
  writeFileSync(join(cwd, "api.yaml"), DOCUMENT);
  await kit.provide({ type: "bearer", value: "the-first" });

  const [imported] = await Promise.all([
    run(`toolkits import-openapi api.yaml --base-url ${kit.api.url} --tag public --credential cred`, { cwd }),
    run("credentials update cred", { input: "the-second\r\n" }),
  ]);
  expect(imported).toMatchObject({ toolkit: "cafe", added: ["menu"] });
  expect(
    await Promise.all([run("tools search crepes"), run("virtual-servers create v --toolkits cafe")]),
  ).toMatchObject([[{ name: "menu", description: "Today's crêpes" }], { toolkits: ["cafe"] }]);
  await kit.call("menu");
  expect(kit.api.requests).toMatchObject([{ url: "/menu", headers: { authorization: "Bearer the-second" } }]);
});

test.each([
  ["a secret on the command line", "credentials create c --type bearer --value marker", "off the command line"],
  ["a file that is not UTF-8", "toolkits import-openapi -", "utf-8"],
])("%s is refused", async (_, line, reason) => {
  const { status, stderr } = await postern(tempFolder(), ...line.split(" "), {
    input: Buffer.from(DOCUMENT, "latin1"),
  });
  expect([status, stderr]).toEqual([1, expect.stringContaining(reason)]);
});

test("adding a variable keeps the others, a removal names what depends on it, and a list says that it goes on", async () => {
  const kit = await startToolkit();
  const run = (line) => postern(kit.home, ...line.split(" "));
  for (const name of ["notes", "old"])
    await kit.run("servers.add", { name, command: "notes-server", env: { TOKEN: "stored-one" }, enabled: false });
  await kit.run("groups.create", { name: "readers", tools: ["mcp__old__*"] });
  await Promise.all([kit.register("one"), kit.register("two")]);

  const [, removal, page] = await Promise.all([
    run("servers update notes --env LEVEL=debug --add-args a,b"),
    run("servers remove old"),
    run("tools browse --toolkit kit --limit 1"),
  ]);
  expect(await kit.run("servers.settings", { id: "notes" })).toMatchObject({
    env: { TOKEN: null, LEVEL: "debug" },
    args: ["a,b"],
  });
  expect(removal).toMatchObject({ status: 0, stderr: expect.stringMatching(/group +readers +tools: mcp__old__\*/) });
  expect(page.stdout).toMatch(/^NAME.*\none +on .*\nThere are more \(2 in all\)/);
});
