import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findChromium, launchChromium, NO_CHROMIUM } from "@postern/testkit/chromium";
import { test as anyTest, expect, onTestFinished } from "vitest";
import { consoleGateway } from "../../../server/test/support/console.js";

export const PHONE = { width: 390, height: 667 };
const DESKTOP = { width: 1024, height: 640 };

export const test = anyTest.skipIf(!findChromium());
// Not through the console, whose output a reporter may drop for a file in which nothing fails.
if (!findChromium()) process.stderr.write(`\nThe console's browser tests were SKIPPED. ${NO_CHROMIUM}\n\n`);

const faults = [];
let opening = null;
let shared = null;
const cleanUps = [];

function startShared() {
  const home = mkdtempSync(join(tmpdir(), "postern-console-"));
  cleanUps.push(() => rmSync(home, { recursive: true }));
  return consoleGateway({ home, onEnd: (close) => cleanUps.unshift(close) });
}

/**
 * One gateway for all the tests that don't need it empty or configured. Each names its things apart from the others',
 * and begins with no call held, none in `runs`, and the emergency stop off.
 */
export async function sharedGateway() {
  shared ??= startShared();
  const gateway = await shared;
  if ((await gateway.run("panic-status", {})).stopped) await gateway.run("resume", {});
  for (const { id } of (await gateway.run("approvals.list", {})).approvals) await gateway.run("approvals.deny", { id });
  gateway.runs.length = 0;
  return gateway;
}

/** Someone else, who acts through the REST API while the page is open. By default an administrator. */
export async function secondPerson(gateway, input = {}) {
  const key = await gateway.key({ scopes: ["admin"], ...input });
  return async (method, path, body) => (await gateway.rest(key, method, path, body)).json;
}

/** For `afterAll` in each test file that opens a tab. Files share a worker, so a hook set here would serve only the first. */
export async function closeBrowser() {
  await (await opening)?.context().browser().close();
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
  opening = shared = null;
}

async function openPage() {
  const browser = await launchChromium();
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], hasTouch: true });
  context.setDefaultTimeout(20_000);
  context.on("weberror", (thrown) => faults.push(thrown.error().message));
  context.on("console", (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
  context.on("request", (request) => /^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url()) && faults.push(request.url()));
  return context.newPage();
}

/** Playwright would wait too, but soon looks only twice a second. */
async function present(locator) {
  await expect.poll(() => locator.count(), { message: String(locator) }).toBe(1);
  return locator;
}

/**
 * The one page that tests share, signed out, with `button`, `link`, `field` and `sees` to work it. The test fails if
 * the page throws, breaks its content security policy, or asks anything of another host.
 */
export async function newTab({ viewport = DESKTOP, colorScheme = "light" } = {}) {
  opening ??= openPage();
  const page = await opening;
  await Promise.all([page.setViewportSize(viewport), page.emulateMedia({ colorScheme })]);
  onTestFinished(async () => {
    page.removeAllListeners("request").removeAllListeners("response");
    await page.unrouteAll({ behavior: "ignoreErrors" });
    await page.evaluate("origin === 'null' || [localStorage, sessionStorage].forEach((each) => each.clear())");
    await page.goto("about:blank");
    await page.context().clearCookies();
    expect(faults.splice(0)).toEqual([]);
  });
  // While a dialog is open, nothing else can be reached.
  const reach = page.locator("dialog[open], body:not(:has(dialog[open]))");
  const tab = {
    page,
    button: (name, within = reach) => within.getByRole("button", { name, exact: true }),
    link: (name) => reach.getByRole("link", { name, exact: true }),
    field: (label) => reach.getByLabel(label, { exact: true }).and(page.locator(":not([role=listbox])")),
    row: (hasText) => page.getByRole("row").filter({ hasText }),
    /** Waits until the page shows this text. */
    sees: (text) => expect.poll(() => page.evaluate("document.body?.innerText ?? ''")).toMatch(text),
    /** Presses buttons, one after another. Not with the mouse, for which Playwright waits some frames each time. */
    async press(...buttons) {
      for (const each of buttons) {
        const button = typeof each === "string" ? tab.button(each) : each;
        await (
          await present(button.and(page.locator(":enabled:not([aria-busy=true], [data-settling=changed])")))
        ).press("Enter");
      }
    },
    /** Waits until a guarded button takes a click or its shortcut. Playwright's own `click` waits for that too. */
    settled: (button) => present(button.and(page.locator(":enabled:not([data-settling])"))),
    async fill(fields) {
      for (const [label, value] of Object.entries(fields)) await (await present(tab.field(label))).fill(value);
    },
    /** Opens a form by its button, fills it in and sends it. */
    async submit(opener, fields, send = "Save") {
      await tab.press(opener);
      await tab.fill(fields);
      await tab.press(send);
    },
    /** Has the page read everything again, as it does when a person comes back to it. */
    refocus: () => page.evaluate('dispatchEvent(new Event("visibilitychange"))'),
  };
  return tab;
}

async function adminKeyOf(gateway) {
  gateway.opsKey ??= await gateway.key({ name: "ops", scopes: ["admin"] });
  return gateway.opsKey;
}

/** A tab that is signed in with a key, by default an administrator's, or as the `operator`, at one of the console's pages. */
export async function tabAt(gateway, path, { key, operator, ...options } = {}) {
  const tab = await newTab(options);
  const data = operator
    ? { link: (await gateway.run("console", {})).url.split("/").at(-1) }
    : { key: key ?? (await adminKeyOf(gateway)) };
  await tab.page.request.post(`${gateway.url}/api/v1/session`, { data, headers: { origin: gateway.url } });
  const go = (to) => tab.page.goto(`${gateway.url}/#/${to}`);
  await go(path);
  return { ...tab, go };
}
