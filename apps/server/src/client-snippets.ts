import { shellWord } from "@postern/core";

export interface Snippet {
  /** Where it goes. */
  place: string;
  text(endpoint: string, key: string): string;
}

const json = (value: object): string => JSON.stringify(value, null, 2);
const bearer = (key: string): object => ({ Authorization: `Bearer ${key}` });

/** Claude Desktop speaks only stdio, so it starts `command` as a bridge. */
export function claudeDesktopSnippet(command: string, ...first: string[]): Snippet {
  return {
    place: "Add this to claude_desktop_config.json",
    text: (endpoint, key) =>
      json({
        mcpServers: { postern: { command, args: [...first, "stdio", "--url", endpoint], env: { POSTERN_KEY: key } } },
      }),
  };
}

/** What each client needs in order to reach a gateway. */
export const SNIPPETS = {
  "claude-code": {
    place: "Run this",
    text: (endpoint, key) =>
      `claude mcp add --transport http postern ${shellWord(endpoint)} --header ${shellWord(`Authorization: Bearer ${key}`)}`,
  },
  "claude-desktop": claudeDesktopSnippet("postern"),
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
} satisfies Record<string, Snippet>;
