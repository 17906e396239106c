import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { OFF_THE_NETWORK, requireChromium } from "@postern/testkit/chromium";
import type { RealServer } from "../real-server.js";

// Chromium refuses to start its sandbox as root.
const FLAGS = ["--disable-gpu", ...OFF_THE_NETWORK, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
// Without this, two direct callers would collide on one profile. Through Postern they must not need it.
const directArgs = ["--isolated"];

export const playwright: RealServer = {
  name: "playwright",
  package: "@playwright/mcp",
  version: "0.0.88",
  script: "cli.js",
  setUp({ home, folder, site }) {
    const config = join(home, "playwright.json");
    writeFileSync(config, JSON.stringify({ browser: { launchOptions: { args: FLAGS } } }));
    return {
      args: ["--headless", "--executable-path", requireChromium(), "--config", config],
      directArgs,
      strict: { read: [config], write: [folder], hosts: [new URL(site).host] },
    };
  },
  async work(session, { site }) {
    await session.call("browser_navigate", { url: site }, /Shop/);
    await session.call("browser_type", { target: "input", text: "first" }, /fill/);
    await session.call("browser_click", { target: "button" }, /click/);
    await session.call("browser_snapshot", {}, /Signed in as first/);
    await session.call("browser_take_screenshot", {}, /image\/png/);
    await session.call("browser_console_messages", {}, /Stock is low/);
    await session.callInVain("browser_click", { target: "e999" }, /e999/);

    const second = await session.anotherCaller();
    await second.call("browser_navigate", { url: site }, /Shop/);
    await second.call("browser_snapshot", {}, /Signed out/);
    await second.call("browser_navigate", { url: `${site}/sign-in?name=second` }, /Shop/);
    await session.call("browser_evaluate", { function: "() => document.cookie" }, /customer=first/);
    await second.call("browser_close", {}, /close/);
    await session.call("browser_close", {}, /close/);
  },
  // The time in the names of the files that it saves.
  varies: [/\d{4}-\d\d-\d\dT[\d-]+Z/g],
};

export const chromeDevtools: RealServer = {
  name: "chrome-devtools",
  package: "chrome-devtools-mcp",
  version: "1.17.0",
  script: "out/Default/gen/src/bin/chrome-devtools-mcp.js",
  setUp: ({ site }) => ({
    args: [
      ...["--headless", "--executablePath", requireChromium()],
      ...["--no-usage-statistics", "--no-performance-crux"],
      ...FLAGS.map((flag) => `--chromeArg=${flag}`),
    ],
    directArgs,
    env: { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" },
    strict: { hosts: [new URL(site).host] },
  }),
  async work(session, { site }) {
    const page = { pageId: 1 };
    await session.call("navigate_page", { ...page, url: site }, /Successfully/);
    const snapshot = await session.call("take_snapshot", page, /Signed out/);
    const uidOf = (role: string) => new RegExp(`uid=(\\w+) ${role}`).exec(snapshot)?.[1];
    await session.call("fill", { ...page, uid: uidOf("textbox"), value: "first" }, /Successfully/);
    await session.call("click", { ...page, uid: uidOf("button") }, /Successfully/);
    await session.call("take_snapshot", page, /Signed in as first/);
    await session.call("take_screenshot", page, /image\/png/);
    await session.call("list_console_messages", page, /Stock is low/);
    await session.callInVain("click", { ...page, uid: "9_9" }, /9_9/);

    const second = await session.anotherCaller();
    await second.call("navigate_page", { ...page, url: site }, /Successfully/);
    await second.call("take_snapshot", page, /Signed out/);
    await session.call("evaluate_script", { ...page, function: "() => document.cookie" }, /customer=first/);
  },
};
