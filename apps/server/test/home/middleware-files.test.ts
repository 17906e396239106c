import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { plainLauncher } from "@postern/mcp-manager";
import { tempFolder } from "@postern/testkit/folders";
import { expect, onTestFinished, test } from "vitest";
import { backUp, createGateway, defineTool, fetchFromStoredState, z } from "../../dist/index.js";
import { homeAt } from "../../dist/operations.js";
import { writeConfig } from "../support/gateway.js";
import { putFiles } from "../support/management.js";

const echo = defineTool({
  name: "echo",
  description: "Echoes",
  effects: ["read"],
  input: z.object({ text: z.string() }),
  handler: ({ text }) => text,
});
const appending = (word) => `export default { before: (call) => ({ text: call.arguments.text + " ${word}" }) };`;
const GUARD = "middleware/guard.mjs";

async function start(files, toml, options = {}, home = tempFolder()) {
  putFiles(home, files);
  await writeConfig(home, toml);
  const gateway = await createGateway({ home, tools: [echo], ...options });
  onTestFinished(() => gateway.close());
  const say = async () =>
    (await gateway.run("tools.call", { name: "echo", arguments: { text: "hi" } })).content[0].text;
  return { ...gateway, home, say };
}

test("a file's middleware runs after the host's, is reloaded when edited, and is backed up", async () => {
  const middleware = [{ before: (call) => ({ text: `${call.arguments.text} host` }) }];
  const { home, say, run } = await start({ [GUARD]: appending("one") }, 'middleware = ["guard"]\n', { middleware });
  expect(await say()).toBe("hi host one");

  const refusing = 'export default new (class { #why = "not today"; before() { throw new Error(this.#why); } })();';
  putFiles(home, { [GUARD]: refusing });
  await run("reload", {});
  expect(await say()).toContain("not today");
  const { events } = await run("audit.events", { category: "tool_call", limit: 1 });
  expect(JSON.stringify(events)).toContain("guard");

  const backup = join(tempFolder(), "backup");
  await backUp(home, backup);
  expect(readFileSync(join(backup, GUARD), "utf8")).toBe(refusing);

  await writeConfig(home);
  await run("reload", {});
  expect(await say()).toBe("hi host");
});

test("a bad file refuses the whole reload, and the running chain stays", async () => {
  const { home, say, run } = await start({ [GUARD]: appending("one") }, 'middleware = ["guard"]\n');
  await writeConfig(home, 'middleware = ["guard"]\n[tools.extra]\ncommand = "none"\nenabled = false\n');
  for (const [text, cause] of [
    ["export default {", /./],
    ['throw new Error("no licence");', /no licence/],
    ["export function before() {}", /default export must be an object/],
    ["export default () => {};", /default export must be an object/],
    ["export default { befor() {} };", /unknown key "befor"/],
    ["export default {};", /"before", "after" or both/],
    [undefined, /no such file/],
  ]) {
    if (text) putFiles(home, { [GUARD]: text });
    else rmSync(join(home, GUARD));
    const { message } = await run("reload", {}).catch((error) => error);
    expect(message).toContain(join(home, GUARD));
    expect(message).toMatch(cause);
    expect(await say()).toBe("hi one");
  }
  expect(await run("servers.list", {})).toEqual([]);
});

test("an unchanged file is tried again once what made it fail is mended", async () => {
  const { home, say, run } = await start({}, "");
  const reading = 'import { readFileSync } from "node:fs"; readFileSync(new URL("rules.json", import.meta.url));';
  putFiles(home, { [GUARD]: reading + appending("one") });
  await writeConfig(home, 'middleware = ["guard"]\n');
  await expect(run("reload", {})).rejects.toThrow("rules.json");
  putFiles(home, { "middleware/rules.json": "{}" });
  await run("reload", {});
  expect(await say()).toBe("hi one");
});

test("a bad file or name refuses the start, while the offline CLI loads no middleware", async () => {
  const home = tempFolder();
  const files = { [GUARD]: 'throw new Error("was loaded");' };
  await expect(start(files, 'middleware = ["../guard"]\n', {}, home)).rejects.toThrow("give only the name");
  await expect(start(files, 'middleware = ["guard"]\n', {}, home)).rejects.toThrow(/guard.mjs .*was loaded/);
  expect((await fetchFromStoredState(homeAt(home), new Request("http://localhost/api/v1/keys"))).status).toBe(200);
});

test("doctor reports a source's tool that was left out of the catalogue", async () => {
  const { run } = await start({}, "", { sources: [{ name: "the plug-in", tools: () => [echo] }] });
  expect(await run("doctor", {})).toContainEqual({
    check: "tools",
    status: "warning",
    detail: expect.stringContaining('"echo" of the plug-in is left out'),
  });
});

test("a server's sandbox setting chooses one of the host's launchers", async () => {
  const launched = [];
  const launch = (spec) => launched.push(spec.name) && plainLauncher.launch(spec);
  const toml = `[tools.quiet]\ncommand = ${JSON.stringify(process.execPath)}\nargs = ["-e", ""]\nsandbox = "mine"\n`;
  await (await start({}, toml, { launchers: { mine: { launch } } })).ready();
  expect(launched).toContain("quiet");
});

test("doctor names a pattern that matches nothing, and a file that the next start would refuse", async () => {
  const guard = 'export default { tools: ["ecko"], before() {} };';
  const { home, run } = await start({ [GUARD]: guard }, 'middleware = ["guard"]\n');
  const findings = async () => JSON.stringify(await run("doctor", {}));
  expect(await findings()).toContain("ecko");
  putFiles(home, { [GUARD]: "// A guard\n\nexport default {{};" });
  expect(await findings()).toContain("line 3: Unexpected token");
  await expect(run("reload", {})).rejects.toThrow("line 3: Unexpected token");
  rmSync(join(home, GUARD));
  expect(await findings()).toContain("there is no such file");
});
