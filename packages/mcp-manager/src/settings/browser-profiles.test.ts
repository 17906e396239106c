import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { expect, test } from "vitest";
import type { LaunchSpec } from "../launchers.js";
import { withOwnBrowserProfile } from "./browser-profiles.js";

function specOf(line: string | string[], env = {}, cwd = tempFolder()): LaunchSpec {
  const [command = "", ...args] = typeof line === "string" ? line.split(" ") : line;
  return { kind: "server", name: "browser", command, args, env: { HOME: cwd, ...env }, cwd };
}

const isChanged = (spec: LaunchSpec): boolean => withOwnBrowserProfile(spec) !== spec;

test.each([
  ["npx @playwright/mcp"],
  ["npx -y @playwright/mcp@latest --headless --storage-state state.json"],
  ["node /opt/node_modules/@playwright/mcp/cli.js"],
  ["/usr/local/bin/playwright-mcp"],
  [["sh", "-c", "cd /srv && npx '@playwright/mcp'"]],
])("Playwright is isolated when run as: %s", (line) => {
  expect(withOwnBrowserProfile(specOf(line)).env.PLAYWRIGHT_MCP_ISOLATED).toBe("true");
});

test.each([
  ["npx -y chrome-devtools-mcp@1.17.0 --headless", "--isolated"],
  ["chrome-devtools-mcp", "--isolated"],
  ["env -u CI npx chrome-devtools-mcp", "--isolated"],
  [["bash", "-lc", 'npx "chrome-devtools-mcp" --headless'], 'npx "chrome-devtools-mcp" --isolated --headless'],
])("Chrome DevTools is isolated when run as: %s", (line, lastArgument) => {
  expect(withOwnBrowserProfile(specOf(line)).args.at(-1)).toBe(lastArgument);
});

test.each([
  "npx @playwright/mcp --user-data-dir /srv/profile",
  "npx @playwright/mcp --extension",
  "npx @playwright/mcp --cdp-endpoint=http://127.0.0.1:9222",
  "env PLAYWRIGHT_MCP_USER_DATA_DIR=/srv/profile npx @playwright/mcp",
  "npx chrome-devtools-mcp --userDataDir=/srv/profile",
  "npx chrome-devtools-mcp -u http://127.0.0.1:9222",
  "npx chrome-devtools-mcp --auto-connect",
  "npx chrome-devtools-mcp --isolated",
  "npx @modelcontextprotocol/server-filesystem /src/chrome-devtools-mcp",
])("this command is left as it is: %s", (line) => {
  expect(isChanged(specOf(line))).toBe(false);
});

test("a profile that is chosen in a variable or a config file is kept, and other settings there don't count", () => {
  const folder = tempFolder();
  mkdirSync(join(folder, ".config", "cd4a"), { recursive: true });
  writeFileSync(join(folder, ".config", "cd4a", "config.json"), '{ "userDataDir": "/srv/profile" }');
  writeFileSync(join(folder, "profile.ini"), "browser.userDataDir = /srv/profile");
  writeFileSync(join(folder, "other.json"), '{ "extension": false, "browser": { "userDataDir": null } }');
  expect(isChanged(specOf("npx @playwright/mcp", { PLAYWRIGHT_MCP_EXTENSION: "true" }))).toBe(false);
  expect(isChanged(specOf("npx @playwright/mcp --config profile.ini", {}, folder))).toBe(false);
  expect(isChanged(specOf("npx @playwright/mcp --config=other.json", {}, folder))).toBe(true);
  expect(isChanged(specOf("npx chrome-devtools-mcp", {}, folder))).toBe(false);
  expect(isChanged(specOf("npx chrome-devtools-mcp --config other.json", {}, folder))).toBe(true);
});
