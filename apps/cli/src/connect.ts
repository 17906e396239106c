import { realpathSync } from "node:fs";
import { shellWord } from "@postern/core";
import { Argument, type Command } from "commander";
import { publicUrl } from "./gateway-client.js";

interface Snippet {
  /** Where it goes. */
  place: string;
  text(endpoint: string, key: string): string;
}

const json = (value: object): string => JSON.stringify(value, null, 2);
const bearer = (key: string): object => ({ Authorization: `Bearer ${key}` });

export function claudeCodeCommand(endpoint: string, key: string): string {
  return `claude mcp add --transport http postern ${shellWord(endpoint)} --header ${shellWord(`Authorization: Bearer ${key}`)}`;
}

const SNIPPETS: Record<string, Snippet> = {
  "claude-code": { place: "Run this", text: claudeCodeCommand },
  "claude-desktop": {
    place: "Add this to claude_desktop_config.json",
    // A desktop app does not get the shell's PATH, so both programs are named in full.
    text: (endpoint, key) => {
      const args = [realpathSync(process.argv[1] as string), "stdio", "--url", endpoint];
      return json({ mcpServers: { postern: { command: process.execPath, args, env: { POSTERN_KEY: key } } } });
    },
  },
  cursor: {
    place: "Add this to ~/.cursor/mcp.json",
    text: (url, key) => json({ mcpServers: { postern: { url, headers: bearer(key) } } }),
  },
  vscode: {
    place: "Add this to the file that “MCP: Open User Configuration” opens",
    text: (url, key) => json({ servers: { postern: { type: "http", url, headers: bearer(key) } } }),
  },
  codex: {
    place: "Add this to ~/.codex/config.toml",
    text: (url, key) =>
      `[mcp_servers.postern]\nurl = ${JSON.stringify(url)}\nhttp_headers = { Authorization = ${JSON.stringify(`Bearer ${key}`)} }`,
  },
};

export function addConnect(program: Command): void {
  program
    .command("connect")
    .description("Print what a client needs to reach this gateway.")
    .addArgument(new Argument("<client>").choices(Object.keys(SNIPPETS)))
    .option("--key <key>", "Put this key in it", "YOUR_KEY")
    .option("--url <url>", "The gateway's address, in place of the local one's")
    .action(async (client: string, { key, url = program.opts().url }: { key: string; url?: string }) => {
      const { place, text } = SNIPPETS[client] as Snippet;
      const snippet = text(`${await publicUrl(url)}/mcp`, key);
      console.error(
        `${place}${key === "YOUR_KEY" ? ", with a key from `postern keys create` in place of YOUR_KEY" : ""}:\n`,
      );
      console.log(snippet);
    });
}
