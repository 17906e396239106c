import { shellWord } from "@postern/core";

export interface Snippet {
  /** Tells the user where to put, or run, the text. */
  place: string;
  /** How to begin signing in once it is in place. Absent if the client needs a key. */
  signIn?: string;
  /** Without a `key`, the client signs in. */
  text(endpoint: string, key: string | undefined): string;
}

/**
 * A day, so that the gateway's `call_timeout` ends a call before the client does. By default Codex gives up after 5
 * minutes, Claude Code after 5 minutes of silence, and Gemini CLI after 10.
 */
const CLIENT_TIMEOUT_MS = 86_400_000;

/** These snippets turn confirmation off: unattended, Codex cancels such calls and Gemini CLI hides such tools. */
const UNCONFIRMED = "(the client will not ask before a call; Postern holds the tools marked as dangerous)";

const json = (value: object): string => JSON.stringify(value, null, 2);
const commandLine = (...words: string[]): string => words.map(shellWord).join(" ");
const bearer = (key: string | undefined): object | undefined => (key ? { Authorization: `Bearer ${key}` } : undefined);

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
    signIn: "Run: claude mcp login postern",
    // `claude mcp add` has no flag for the timeout. Without the scope, the entry is for the current folder alone.
    text: (url, key) => {
      const entry = { type: "http", url, headers: bearer(key), timeout: CLIENT_TIMEOUT_MS };
      return commandLine("claude", "mcp", "add-json", "--scope", "user", "postern", JSON.stringify(entry));
    },
  },
  "claude-desktop": claudeDesktopSnippet("postern"),
  cursor: {
    place: "Add this to ~/.cursor/mcp.json",
    signIn: "In Cursor's MCP settings, press Connect beside postern",
    text: (url, key) => json({ mcpServers: { postern: { url, headers: bearer(key) } } }),
  },
  vscode: {
    place: "Add this to the file that “MCP: Open User Configuration” opens",
    signIn: "Start the server there, and let VS Code authenticate",
    text: (url, key) => json({ servers: { postern: { type: "http", url, headers: bearer(key) } } }),
  },
  codex: {
    place: `Add this to ~/.codex/config.toml ${UNCONFIRMED}`,
    signIn: "Run: codex mcp login postern",
    text: (url, key) =>
      [
        "[mcp_servers.postern]",
        `url = ${JSON.stringify(url)}`,
        ...(key ? [`http_headers = { Authorization = ${JSON.stringify(`Bearer ${key}`)} }`] : []),
        `tool_timeout_sec = ${CLIENT_TIMEOUT_MS / 1000}`,
        'default_tools_approval_mode = "approve"',
      ].join("\n"),
  },
  gemini: {
    place: `Run this ${UNCONFIRMED}`,
    signIn: "In Gemini CLI, run: /mcp auth postern",
    text: (url, key) =>
      commandLine(
        ...["gemini", "mcp", "add", "--scope", "user", "--transport", "http", "--timeout", `${CLIENT_TIMEOUT_MS}`],
        ...["--trust", "postern", url, ...(key ? ["--header", `Authorization: Bearer ${key}`] : [])],
      ),
  },
} satisfies Record<string, Snippet>;

/**
 * The snippets for a gateway at `url`. A desktop app does not get the shell's PATH, so its `command` is named in full,
 * which the gateway can do only for a client on its own machine.
 */
export function snippetsAt(url: string, command: readonly [string, ...string[]] | undefined): Record<string, Snippet> {
  if (command && /^(?:localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname))
    return { ...SNIPPETS, "claude-desktop": claudeDesktopSnippet(...command) };
  const desktop = SNIPPETS["claude-desktop"];
  const place = `${desktop.place}, with the full path of postern on that computer as its command`;
  return { ...SNIPPETS, "claude-desktop": { ...desktop, place } };
}

/** Clients that run at their vendor's. They take only a URL, which must be https and public. */
export const HOSTED_SNIPPETS = {
  "claude-ai": {
    place: "In claude.ai's connector settings, add a custom connector with this URL",
    signIn: "Press Connect",
    text: (url) => url,
  },
  chatgpt: {
    place: "In ChatGPT's settings, turn on developer mode, and create an app with OAuth and this URL",
    signIn: "Press Create",
    text: (url) => url,
  },
} satisfies Record<string, Snippet>;
