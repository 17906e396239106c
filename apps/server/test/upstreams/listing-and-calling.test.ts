import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { callTool, connectClient, ERAS, textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";

const programOf = (name) =>
  createRequire(import.meta.url).resolve(`@modelcontextprotocol/server-${name}/dist/index.js`);

test.each(ERAS)("a %s client lists and calls the tools of server-everything and server-filesystem", async (era) => {
  const folder = tempFolder();
  writeFileSync(join(folder, "note.txt"), "héllo");
  const tools = {
    everything: { command: process.execPath, args: [programOf("everything")] },
    files: { command: process.execPath, args: [programOf("filesystem"), folder] },
  };
  const gateway = await startGateway({ config: { tools } });
  const client = await connectClient(era, `${gateway.url}/mcp`, await gateway.key());

  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["app_version", "mcp__everything__echo", "mcp__files__read_text_file"]));
  expect(textOf(await callTool(client, "mcp__everything__get-sum", { a: 2, b: 3 }))).toContain("5");
  expect(textOf(await callTool(client, "mcp__files__read_text_file", { path: join(folder, "note.txt") }))).toBe(
    "héllo",
  );
  expect(textOf(await callTool(client, "mcp__files__list_allowed_directories"))).toContain(folder);
});
