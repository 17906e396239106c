import { parseToml } from "@postern/core";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { startDeclared } from "../support/declared.js";

const TOKEN = "zq8Vx3LmN7pR2tY6wK9bC4dF";
const idle = (settings) => ({ command: "server", enabled: false, ...settings });

test("a stored tool that is switched off stays off when the file takes it over", async () => {
  const gateway = await startDeclared();
  const ask = { name: "ask", function_name: "http://127.0.0.1:9/ask" };
  const names = async ({ run }) => (await run("tools.list", {})).map(({ name }) => name);
  await gateway.run("toolkits.create", { name: "kit" });
  await gateway.run("tools.register", { ...ask, toolkit_id: "kit" });
  await gateway.run("tools.disable", { name: "ask", reason: "It leaks" });
  await gateway.reload({ toolkits: [{ name: "kit", tools: [ask] }] });
  expect(await names(gateway)).not.toContain("ask");
  const later = await gateway.restart();
  expect(await later.run("tools.list", { disabled: true })).toMatchObject([{ disabled_reason: "It leaks" }]);
  await later.run("tools.enable", { name: "ask" });
  expect(await names(later)).toContain("ask");
});

test("fixed arguments can be listed, edited and set again without losing a secret", async () => {
  const upstream = await rawUpstream({ tools: [tool("search")] });
  const { run } = await startDeclared({ tools: { up: upstream.settings } });
  const set = (fixed) => run("overrides.set", { tool: "mcp__up__search", fixed });
  const { fixed } = await set({ token: TOKEN, page: 1 });
  expect(fixed.token).toBe("[redacted]");
  await set({ ...fixed, page: 2 });
  await expect(set({ token: "Bearer [redacted]" })).rejects.toThrow("fixed.token: it has [redacted] in place of");
  await run("tools.call", { name: "mcp__up__search" });
  expect(upstream.calls()[0].params.arguments).toEqual({ token: TOKEN, page: 2 });
});

test("the export holds back of fixed arguments as JSON text all that it does of a table", async () => {
  const overrides = {
    text: { fixed: '{"code": "hunter3x", "after": null, "password": 90210417, "owner": "acme"}' },
    table: { fixed: { code: "hunter4x", password: 80210417 } },
  };
  const gateway = await startDeclared({ tools: { s: idle({ overrides }) } });
  const { toml } = await gateway.run("export", {});
  expect(toml).not.toMatch(/hunter|0210417/);
  expect(toml).toContain("acme");
});

test("a switched-off tool is exported as disabled though a !pattern names it, and a wildcard is warned of", async () => {
  const tools = { s: idle({ disabled_tools: ["*", "!read", "!list_*"] }) };
  const { run } = await startDeclared({ disabled_tools: ["app_*", "!app_version"], tools });
  for (const name of ["app_version", "mcp__s__read", "mcp__s__list_all"]) await run("tools.disable", { name });
  const { toml, warnings } = await run("export", {});
  expect(parseToml(toml, "export", "invalid_config")).toMatchObject({
    disabled_tools: ["app_*", "app_version"],
    tools: { s: { disabled_tools: ["*", "!list_*", "list_all", "read"] } },
  });
  expect(warnings).toEqual([expect.stringContaining('"list_all" is switched off, but a !pattern')]);
});

test("a name that holds a secret stops only the export, and a reload's list of changes hides it", async () => {
  const { run, reload } = await startDeclared();
  const { changes } = await reload({ tools: { [TOKEN]: idle({ env: { API_KEY: TOKEN } }) } });
  expect(changes).toMatchObject([{ change: "added", thing: "tools.[redacted]" }]);
  expect(JSON.stringify(changes)).not.toContain(TOKEN);
  await expect(run("export", {})).rejects.toThrow("A name in [tools] holds a secret");
});
