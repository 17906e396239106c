// Times the console's pages in Chromium, on a gateway with many tools and a large audit log.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createGateway } from "@postern/server";
import { openSqliteStore } from "@postern/store";
import { launchChromium } from "@postern/testkit/chromium";
import type { Locator, Page } from "playwright-core";
import { fillAuditLog } from "./harness/audit-rows.js";
import { checkoutRoot, programPath } from "./harness/checkout.js";

const { values } = parseArgs({
  options: {
    tools: { type: "string", default: "10000" },
    rows: { type: "string", default: "1000000" },
    days: { type: "string", default: "30" },
    rounds: { type: "string", default: "3" },
  },
});
const SPAN = Number(values.days) * 86_400_000;
const WATCH = `window.longest = 0;
  new PerformanceObserver((list) => { for (const { duration } of list.getEntries()) longest = Math.max(longest, duration); })
    .observe({ type: "longtask" });`;

interface Visit {
  path: string;
  /** Done once the page has loaded, and then timed in place of the load. */
  act?(page: Page): Promise<unknown>;
  shows: string;
}

const fill = (label: string, text: string) => (page: Page) =>
  page.getByLabel(label, { exact: true }).and(page.locator("input")).fill(text);
const press = (name: string) => (page: Page) => page.getByRole("button", { name, exact: true }).click();
const AUDIT_SEARCH = "Search names, actors and arguments";

const TOOL = "mcp__many__tool_777";
/** A page that has read all that it shows, without an error. */
const LOADED = "main:has(h1):not(:has(.skeleton, [role=alert]))";
/** Pages whose length depends on neither the tools nor the log. */
const SMALL_PAGES =
  "toolkits virtual-servers keys groups clients credentials connections agents conversations schedules evals";

const VISITS: Record<string, Visit> = {
  overview: { path: "overview", shows: "tbody a:text('mcp__server0__tool_0')" },
  "overview: 30 days": {
    path: "overview",
    act: (page) => page.getByLabel("Period").selectOption("30d"),
    shows: ".chart:first-child :text('30d ago')",
  },
  approvals: { path: "approvals", shows: ":text('Nothing is waiting')" },
  rules: { path: "rules", shows: "tbody tr" },
  "rules: pick a tool": {
    path: "rules",
    act: (page) => press("New rule")(page).then(() => fill("Tools", "tool_777")(page)),
    shows: `[role=option]:has-text('${TOOL}')`,
  },
  audit: { path: "audit", shows: "tbody tr" },
  "audit: total": { path: "audit", shows: ".audit-total:text('events')" },
  "audit: next page": { path: "audit", act: press("Next page"), shows: ".pager :text-matches('^51–100 of')" },
  "audit: a key": { path: "audit?actor=key7", shows: "tbody tr" },
  "audit: a key's total": { path: "audit?actor=key7", shows: ".audit-total:text('event')" },
  "audit: an event": { path: "audit?event=1", shows: "dialog .facts" },
  "audit: absent text": { path: "audit", act: fill(AUDIT_SEARCH, "kubernetes"), shows: ":text('No events match')" },
  servers: { path: "servers", shows: "tbody tr" },
  "a server": { path: "servers/many", shows: "tbody tr" },
  "a server: search": { path: "servers/many", act: fill("Search tools", "tool_777"), shows: `a[href$='${TOOL}']` },
  "a server: switch": {
    path: "servers/many",
    act: (page) => page.getByRole("switch", { checked: true }).first().press("Enter"),
    shows: "tbody [role=switch][aria-checked=false]",
  },
  tools: { path: "tools", shows: "tbody tr" },
  "tools: search": { path: "tools", act: fill("Search tools", "tool_777"), shows: `a[href$='${TOOL}']` },
  "tools: overrides": { path: "tools?tab=overrides", shows: LOADED },
  "tools: token costs": { path: "tools?tab=tokens", shows: "tbody tr" },
  "a tool": { path: `tools/${TOOL}`, shows: "form" },
  "keys: preview": {
    path: "keys",
    act: (page) => press("New key")(page).then(() => fill("Tools", "mcp__*")(page)),
    shows: "dialog .preview[aria-busy=false] .names",
  },
  "a key": { path: "keys/bot", shows: "tbody a:has-text('mcp__many__')" },
  "a group": { path: "groups/staff", shows: LOADED },
  "check access": { path: `why?caller=bot&tool=${TOOL}`, shows: ".facts" },
  ...Object.fromEntries(SMALL_PAGES.split(" ").map((path) => [path, { path, shows: LOADED }])),
};

async function measure(page: Page, url: string, { path, act, shows }: Visit): Promise<[ms: number, task: number]> {
  const content: Locator = page.locator(shows).first();
  // Or a form would open with its draft from the round before.
  await page.evaluate("sessionStorage.clear()");
  await page.goto("about:blank");
  if (act) {
    await page.goto(`${url}/#/${path}`, { waitUntil: "networkidle" });
    await page.evaluate("longest = 0");
  }
  const started = performance.now();
  await (act ? act(page) : page.goto(`${url}/#/${path}`, { waitUntil: "commit" }));
  // Playwright's own waiting backs off to half a second between looks.
  while ((await content.count()) === 0) {
    if (performance.now() - started > 60_000) throw new Error(`${path} never showed ${shows}`);
    await page.waitForTimeout(10);
  }
  const ms = performance.now() - started;
  await page.waitForTimeout(100);
  return [ms, await page.evaluate<number>("longest")];
}

const home = mkdtempSync(join(tmpdir(), "postern-bench-"));
const browser = await launchChromium();
try {
  const store = openSqliteStore(join(home, "postern.db"));
  await fillAuditLog(store, Number(values.rows), Date.now() - SPAN, SPAN).finally(() => store.close());
  const config = { limits: { audit_retention: "100d" } };
  const gateway = await createGateway({ home, config, console: join(checkoutRoot, "apps/console/dist") });
  try {
    const { url } = await gateway.listen("127.0.0.1:0");
    const args = [programPath("many-tools"), values.tools];
    await gateway.run("servers.add", { name: "many", command: process.execPath, args });
    await gateway.run("groups.create", { name: "staff", scopes: ["tools:call"], tools: ["mcp__many__*"] });
    await gateway.run("keys.create", { name: "bot", groups: ["staff"] });
    await gateway.run("rules.add", { action: "hold", caller: "group:staff", tools: ["mcp__many__*"], when: "tainted" });
    const page = await browser.newPage();
    await page.addInitScript(WATCH);
    await page.goto((await gateway.run("console", {})).url);
    await page.getByRole("navigation").waitFor();
    console.log(`${values.tools} tools, ${values.rows} events in ${values.days} days (medians of ${values.rounds})`);
    for (const [name, visit] of Object.entries(VISITS)) {
      const runs: [number, number][] = [];
      for (let round = 0; round < Number(values.rounds); round++) {
        runs.push(await measure(page, url, visit));
        await gateway.run("servers.switch-tools", { id: "many", disabled: [] });
      }
      const median = runs.map(([ms]) => ms).sort((a, b) => a - b)[runs.length >> 1] as number;
      const task = Math.max(...runs.map(([, longest]) => longest));
      console.log(`  ${name.padEnd(22)}${median.toFixed(0).padStart(6)} ms, longest task ${task || "under 50"} ms`);
    }
  } finally {
    await gateway.close();
  }
} finally {
  await browser.close();
  rmSync(home, { recursive: true, force: true });
}
