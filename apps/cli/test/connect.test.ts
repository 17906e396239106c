import { execFileSync } from "node:child_process";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { parse } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import { startGateway, tempFolder } from "../../server/test/support/gateway.js";
import { postern } from "./support/cli.js";

const url = "https://mcp.example.com/team/mcp";
const headers = { Authorization: "Bearer YOUR_KEY" };
const wordsOf = (line) =>
  execFileSync("sh", ["-c", `printf '%s\\n' ${line}`], { encoding: "utf8" })
    .trim()
    .split("\n");

test.each([
  [
    "claude-code",
    wordsOf,
    ["claude", "mcp", "add", "--transport", "http", "postern", url, "--header", "Authorization: Bearer YOUR_KEY"],
  ],
  ["cursor", JSON.parse, { mcpServers: { postern: { url, headers } } }],
  ["vscode", JSON.parse, { servers: { postern: { type: "http", url, headers } } }],
  ["codex", parse, { mcp_servers: { postern: { url, http_headers: headers } } }],
])("the snippet for %s is alone on stdout, with the gateway's external address", async (client, read, snippet) => {
  const { home } = await startGateway({ config: { api: { external_url: "https://mcp.example.com/team/" } } });
  const { stdout, stderr } = await postern(home, "connect", client);
  expect(read(stdout)).toEqual(snippet);
  expect(stderr).toContain("postern keys create");
});

test("the snippet can name the management endpoint", async () => {
  const endpoint = "https://mcp.example.com/api/v1/mcp";
  const { stdout } = await postern(tempFolder(), "connect", "claude-code", "--url", endpoint, "--key", "pst_k");
  expect(wordsOf(stdout).slice(-3)).toEqual([endpoint, "--header", "Authorization: Bearer pst_k"]);
});

test("the snippet for claude-desktop runs as it is, without a PATH", async () => {
  const gateway = await startGateway();
  const { stdout } = await postern(gateway.home, "connect", "claude-desktop", "--key", await gateway.key());
  const { command, args, env } = JSON.parse(stdout).mcpServers.postern;

  const client = new Client({ name: "desktop", version: "1" });
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport({ command, args, env: { ...env, PATH: "", HOME: gateway.home } }));
  expect((await client.listTools()).tools).toMatchObject([{ name: "app_version" }]);
});
