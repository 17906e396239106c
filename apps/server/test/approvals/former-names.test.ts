import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFile, tempFolder } from "@postern/testkit/folders";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { checkConfigFile } from "../../dist/index.js";
import { exportOf, startDeclared } from "../support/declared.js";
import { noting } from "../support/gated.js";
import { startGateway } from "../support/gateway.js";

const denying = (name) => ({ deny: [{ caller: "*", tools: [name] }] });

async function shop() {
  const { settings } = await rawUpstream({ tools: [tool("refund"), tool("env")] });
  return (refund, env) => ({ shop: { ...settings, isolation: "shared", overrides: { refund, ...(env && { env }) } } });
}

test("a restriction on a former name binds both tools once a host's tool takes it, and a grant only the newcomer", async () => {
  const renamed = await shop();
  const config = { tools: renamed({ name: "v1", former_names: ["give_back"] }), approvals: denying("give_back") };
  const first = await startDeclared(config, { tools: [noting([], "give_back", { effects: "write" })] });
  for (const name of ["v1", "give_back"]) expect(await first.say(name)).toContain("denies it");
  const exported = async () => (await exportOf(first)).toml;
  await expect.poll(exported).toContain("lost_names");

  // Neither the newcomer's absence nor a new database gives the name back.
  const { run } = await startGateway({ config: await exported() });
  await run("keys.create", { name: "ann", scopes: ["tools:call"], tools: ["give_back"] });
  await run("keys.create", { name: "bo", scopes: ["tools:call"], tools: ["*"] });
  const outcome = async (caller) => (await run("why", { caller, tool: "v1" })).callers[0].tools[0].outcome;
  expect([await outcome("ann"), await outcome("bo")]).toEqual(["hidden", "denied"]);
});

test("a file that renames a tool and forgets its restriction is refused by the check and by a new gateway", async () => {
  const file = tempFile();
  const server = '[tools.shop]\ncommand = "shop"\nenabled = false\noverrides.refund.name = "v1"';
  for (const restriction of [
    'approvals.hold = [{ caller = "*", tools = ["give_back"] }]',
    'groups = [{ name = "all", scopes = ["tools:call"], tools = ["*", "!give_back"] }]',
    'virtual_servers = [{ name = "v", tools = ["*", "!give_back"] }]',
  ]) {
    writeFileSync(file, `${restriction}\n${server}`);
    const detail = expect.stringContaining('give_back" matches no tool');
    expect(await checkConfigFile(file)).toMatchObject([{ status: "error", detail }]);
  }
  const config = { tools: (await shop())({ name: "v1" }), approvals: denying("give_back") };
  await expect(startGateway({ config })).rejects.toThrow("former_names");
});

test("doctor fails on a restriction that only a server's listing shows to be idle", async () => {
  const tools = (await shop())({ name: "mcp__shop__v1" });
  const { run } = await startGateway({ config: { tools, approvals: denying("mcp__shop__give_back") } });
  await run("tools.list", {});
  expect((await run("doctor", {})).filter(({ check }) => check === "rules")).toMatchObject([{ status: "error" }]);
});

test("deleting a restricted tool at run time stops no reload or start, and the export loads", async () => {
  const tools = (await shop())({ name: "v1" });
  const first = await startDeclared({ tools });
  const { id } = await first.run("toolkits.create", { name: "Kit" });
  await first.run("tools.register", { name: "ask", function_name: "http://127.0.0.1:9/", toolkit_id: id });
  await first.reload({ approvals: { deny: [{ caller: "*", tools: ["ask", "mcp__gone__drop"] }] } });
  await first.run("toolkits.delete", { id, force: true });
  await first.reload({});
  const { run } = await first.restart();
  const detail = expect.stringContaining('"ask" matches no tool');
  expect(await run("doctor", {})).toContainEqual({ check: "rules", status: "error", detail });

  await run("rules.add", { caller: "*", action: "hold", tools: ["never"] });
  const [{ toml }, file] = [await exportOf({ run }), tempFile()];
  expect(toml).toMatch(/undeclared_tools = \[\s*"ask",\s*"never"/);
  expect((await exportOf(await startGateway({ config: toml }))).toml).toBe(toml);
  writeFileSync(file, toml);
  expect((await checkConfigFile(file)).filter(({ status }) => status === "error")).toEqual([]);
});

test("a file that renames nothing starts with a restriction on a missing tool, even after a rename at run time", async () => {
  const first = await startDeclared({ tools: (await shop())({}), approvals: denying("later") });
  await first.run("tools.list", {});
  await first.run("overrides.set", { tool: "mcp__shop__refund", name: "v1" });
  const { run } = await first.restart();
  expect((await run("export", {})).toml).toMatch(/undeclared_tools = \[\s*"later"/);
});

test("an override can't take a former name that middleware or a virtual server relies on", async () => {
  const tools = (await shop())({ name: "v1", former_names: ["guarded", "offered"] });
  const home = tempFolder();
  mkdirSync(join(home, "middleware"));
  writeFileSync(
    join(home, "middleware/guard.mjs"),
    'export default { name: "guard", tools: ["guarded"], before() {} }',
  );
  const { run } = await startGateway({ config: { tools, middleware: ["guard"] }, home });
  await run("tools.list", {});
  await run("virtual-servers.create", { name: "desk", tools: ["offered"] });
  const rename = (name) => run("overrides.set", { tool: "mcp__shop__env", name });
  await expect(rename("guarded")).rejects.toThrow("in middleware");
  await expect(rename("offered")).rejects.toThrow('in the virtual server "desk"');
});
