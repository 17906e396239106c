import { fileURLToPath } from "node:url";
import { tempFolder } from "@postern/testkit/folders";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";

const FILE_SERVER = fileURLToPath(new URL("../../../cli/node_modules/.bin/mcp-server-filesystem", import.meta.url));

test("a pattern that matches no tool is warned of, unless its server has yet to list any", async () => {
  const files = { command: FILE_SERVER, args: [tempFolder()], disabled_tools: ["move_file"] };
  const { run } = await startGateway({ config: { tools: { files, later: { ...files, enabled: false } } } });
  const good = ["app_version", "mcp__files__read_*", "mcp__files__move_file", "mcp__later__x", "mcp__la*"];
  const tools = [...good, "write_file", "files/*"];
  const warnings = [
    '"write_file" matches no tool so far. Did you mean "mcp__files__write_file"?',
    '"files/*" matches no tool so far. For the names, run: postern tools list',
  ];
  expect(await run("keys.create", { name: "ide", scopes: ["tools:call"], tools })).toMatchObject({ warnings });
  expect(await run("rules.add", { caller: "ide", tools })).toMatchObject({ warnings });
  expect(await run("rules.add", { caller: "agent:default", tools: [...tools, "kv_set"] })).toMatchObject({ warnings });
  expect(await run("virtual-servers.create", { name: "few", tools })).toMatchObject({ warnings });
  expect(await run("virtual-servers.update", { name: "few", tools: good })).toMatchObject({ warnings: [] });
});

test("a function that is named with its extension is warned of", async () => {
  const { run } = await startGateway();
  const { id } = await run("toolkits.create", { name: "Billing" });
  const tool = await run("tools.register", {
    name: "vat",
    toolkit_id: id,
    description: "VAT",
    function_name: "vat.mjs",
  });
  expect(tool.warnings).toEqual([expect.stringContaining("without its extension")]);
});
