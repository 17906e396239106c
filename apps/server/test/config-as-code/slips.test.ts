import { join } from "node:path";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { checkConfigFile } from "../../dist/index.js";
import { startDeclared } from "../support/declared.js";
import { startGateway, writeConfig } from "../support/gateway.js";

async function serving(settings = {}, config = {}) {
  const upstream = await rawUpstream({ tools: [tool("read"), tool("move")] });
  const up = { ...upstream.settings, isolation: "shared", ...settings };
  const gateway = await startDeclared({ ...config, tools: { up } });
  await gateway.run("tools.list", {});
  return { ...gateway, up };
}

test("a dry run and a reload warn of names that match no tool", async () => {
  const { run, reload, up } = await serving();
  Object.assign(up, {
    disabled_tools: ["mv", "shift"],
    overrides: { mcp__up__read: { description: "Reads." }, move: { name: "shift" } },
  });
  const expected = [
    'tools.up: disabled_tools names "mv", which it does not list',
    expect.stringContaining('Use the server\'s own name for it, "read"'),
  ];
  expect((await run("reload", { dry_run: true })).warnings).toEqual(expected);
  expect((await reload({ disabled_tools: ["wpie"] })).warnings).toEqual([
    expect.stringContaining('"wpie" matches no'),
    ...expected,
  ]);
  await expect(run("tools.enable", { name: "shift" })).rejects.toThrow("tools.up.disabled_tools matches it in postern");
});

test("a refused call by a given name is audited under the tool's own", async () => {
  const { run, rest, key, say } = await serving({ overrides: { read: { name: "look" } } });
  await rest(await key({ name: "other", tools: ["app_version"] }), "POST", "/mcp/tools/call", { name: "look" });
  await run("tools.disable", { name: "look" });
  await say("look");
  const refused = { status: "denied", detail: expect.stringContaining("Called as look") };
  expect((await run("audit.events", { name: "mcp__up__read" })).events).toMatchObject([refused, refused]);
});

test("a file that disables a thing takes its switch over, so dropping that line switches it on", async () => {
  const ask = { name: "ask", function_name: "http://127.0.0.1:9/ask" };
  const job = { name: "job", schedule: "@every 1h", message: "Go." };
  const on = { disabled_tools: [], toolkits: [{ name: "kit", tools: [ask] }], schedules: [job] };
  const { run, reload, up } = await serving({}, on);
  for (const name of ["ask", "app_version", "mcp__up__read", "mcp__up__move"]) await run("tools.disable", { name });
  await run("servers.disable", { id: "up" });
  await run("schedules.update", { name: "job", enabled: false });
  await reload({
    tools: { up: { ...up, enabled: false, disabled_tools: ["read"] } },
    disabled_tools: ["app_version"],
    toolkits: [{ name: "kit", tools: [{ ...ask, is_active: false }] }],
    schedules: [{ ...job, enabled: false }],
  });
  expect(await run("servers.show", { id: "up" })).toMatchObject({ disabled_by: "(operator)" });
  await reload({ ...on, tools: { up } });
  const names = async () => (await run("tools.list", {})).map(({ name }) => name);
  await expect.poll(names).toEqual(["app_version", "ask", "mcp__up__read"]);
  expect((await run("schedules.list", {})).schedules).toMatchObject([{ enabled: true, paused_by: null }]);
});

test("a file's common slips are each named with their remedy", async () => {
  const { run, home } = await startGateway({ config: "" });
  const server = '[tools.s]\ncommand = "x"\n';
  for (const [text, fault] of [
    ['[approvals.hold]\ntools = ["*"]', "double the brackets: [[approvals.hold]]"],
    [`${server}args = ["\${UNSET_A}", "\${UNSET_B}", "\${UNSET_C}"]`, "not set. Also not set: UNSET_B, UNSET_C."],
  ]) {
    await writeConfig(home, text);
    await expect(run("reload", { dry_run: true })).rejects.toThrow(fault);
  }
  await writeConfig(home, `${server}[tools.s.overrides.mcp__s__read]\nname = "look"`);
  expect(await checkConfigFile(join(home, "postern.toml"))).toMatchObject([
    { status: "error", detail: expect.stringContaining('own name for the tool, "read"') },
  ]);
});
