const TITLES: Record<string, string> = {
  "claude-code": "Claude Code",
  "claude-desktop": "Claude Desktop",
  cursor: "Cursor",
  vscode: "VS Code",
  codex: "Codex",
  gemini: "Gemini CLI",
  "claude-ai": "claude.ai",
  chatgpt: "ChatGPT",
  other: "Another client",
};

export const titleOf = (client: string): string => TITLES[client] ?? client;

/** For a client that the gateway has no snippet for. */
export const otherClient = (endpoint: string, hasKey: boolean): { place: string; text: string } => ({
  place: "Give it this, as a Streamable HTTP server",
  text: hasKey ? `${endpoint}\nAuthorization: Bearer YOUR_KEY` : endpoint,
});
