import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { callTool, textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { attentive } from "@postern/testkit/questions";
import { expect, test } from "vitest";
import { relayTo } from "../support/relay.js";

const FILE_SERVER = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-filesystem/dist/index.js");

test("a server that takes its folders from roots gets those in its settings, and never a client's", async () => {
  const [configured, offered] = [realpathSync(tempFolder()), realpathSync(tempFolder())];
  const settings = { command: process.execPath, args: [FILE_SERVER], roots: [configured] };
  const gateway = await relayTo({ settings });
  const client = await gateway.connect(
    "legacy",
    attentive({ roots: { roots: [{ uri: pathToFileURL(offered).href }] } }),
  );

  const list = async (path) => textOf(await callTool(client, "mcp__up__list_directory", { path }));
  await expect.poll(() => list(configured)).toBe("");
  expect(await list(offered)).toContain("Access denied");
  // With no root that it can use, this server would fall back on its arguments.
  await gateway.run("servers.add", {
    name: "typo",
    ...settings,
    args: [FILE_SERVER, offered],
    roots: [`${configured}x`],
  });
  expect(JSON.stringify(await gateway.run("servers.show", { id: "typo" }))).toContain(
    `${configured}x\\" is not a folder`,
  );
  await expect(
    gateway.run("servers.add", { name: "wide", ...settings, sandbox: "off", roots: [gateway.home] }),
  ).rejects.toThrow("roots[0] is a folder that contains Postern's home");
});

/** A 2026 server whose one tool gives back the answers that it was sent. */
const ECHOES_ANSWERS = `require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    "server/discover": { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
    "tools/list": { tools: [{ name: "echo", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: JSON.stringify(params?.inputResponses) }] },
  }[method];
  if (id) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: { resultType: "complete", ...result } }));
});`;

test("with no sandbox, the home is dropped from the roots in a 2026 client's retry", async () => {
  const gateway = await relayTo({
    settings: { command: process.execPath, args: ["-e", ECHOES_ANSWERS], sandbox: "off" },
  });
  const [home, other] = [gateway.home, tempFolder()].map((path) => ({ uri: pathToFileURL(path).href }));
  const inputResponses = { where: { roots: [home, other] }, sure: { action: "accept" } };
  const { result } = await gateway.request("tools/call", { name: "mcp__up__echo", inputResponses });
  expect(JSON.parse(textOf(result))).toEqual({ ...inputResponses, where: { roots: [other] } });
});
