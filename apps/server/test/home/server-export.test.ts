import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, onTestFinished, test, vi } from "vitest";
import { exportOf } from "../support/declared.js";
import { startGateway, writeConfig } from "../support/gateway.js";

const [TOKEN, FIXED_TOKEN] = ["zq8Vx3LmN7pR2tY6wK9bC4dF", "Hj5Tn2Wq9Xc7Bv4Mk8Lp3Rz6"];

test("stored servers, overrides and switches export to a file that an empty gateway, or the same one, takes over", async () => {
  const upstream = await rawUpstream({ tools: [tool("search"), tool("other"), tool("drop")] });
  const gateway = await startGateway({ config: "" });
  const { run } = gateway;
  const admin = await gateway.key({ scopes: ["admin"] });
  await run("servers.add", { name: "up", ...upstream.settings, env: { API_TOKEN: TOKEN }, validate: false });
  await run("overrides.set", { tool: "mcp__up__search", name: "first" });
  await run("overrides.set", {
    tool: "first",
    name: "second",
    timeout: "90s",
    fixed: { api_key: FIXED_TOKEN, n: [1] },
  });
  await gateway.rest(admin, "PATCH", "/api/v1/overrides/mcp__up__other", '{"fixed":{"id":9007199254740993,"no":null}}');
  for (const name of ["mcp__up__drop", "app_version"]) await run("tools.disable", { name });
  await run("keys.revoke", { name: "key-1" });

  const { toml, variables } = await exportOf(gateway);
  for (const secret of [TOKEN, FIXED_TOKEN]) expect(toml).not.toContain(secret);
  for (const { name, setting } of variables) vi.stubEnv(name, setting.includes("fixed") ? FIXED_TOKEN : TOKEN);
  onTestFinished(() => void vi.unstubAllEnvs());

  await writeConfig(gateway.home, toml);
  expect((await run("reload", {})).changes).toEqual([]);
  expect(await run("servers.list", {})).toMatchObject([{ id: "up", source: "config" }]);
  expect([(await exportOf(gateway)).toml, upstream.sockets.length]).toEqual([toml, 1]);

  const empty = await startGateway({ config: toml });
  expect((await exportOf(empty)).toml).toBe(toml);
  expect((await empty.run("tools.preview", { tools: ["*", "!first"] })).names).toEqual(["mcp__up__other"]);
  await empty.run("tools.call", { name: "mcp__up__other" });
  expect(upstream.calls()[0].line).toContain('"arguments":{"id":9007199254740993,"no":null}');

  // The pin is kept, and what the file took over goes when the file drops it.
  upstream.tools = [...upstream.tools, tool("added")];
  await run("servers.reconnect", { id: "up" });
  expect(await run("servers.diff", { id: "up" })).toMatchObject([{ tool: "added" }]);
  await writeConfig(gateway.home, toml.replace(/^timeout = .*\n/m, ""));
  await run("reload", {});
  expect(await run("overrides.list", {})).toContainEqual(expect.objectContaining({ name: "second", timeout: null }));
  await writeConfig(gateway.home, "");
  await run("reload", {});
  await gateway.close();
  expect(await (await startGateway({ config: "", home: gateway.home })).run("servers.list", {})).toEqual([]);
});

test("a value that is declared as a secret is not exported, even if it is a word or a number", async () => {
  const { run } = await startGateway({ config: "" });
  const settings = { command: "notes", args: ["--door=sesame"], env: { DIGITS: "4821", PORT: "48210" } };
  await run("servers.add", { name: "notes", ...settings, secret_values: ["4821", "sesame"], enabled: false });
  const { toml } = await run("export", {});
  expect(toml).not.toMatch(/sesame|"4821"/);
  expect(toml).toContain('"48210"');
});
