import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import axe from "axe-core";
import { expect } from "vitest";
import { oauthClient } from "../../../server/test/support/sign-in.js";
import { PHONE, sharedGateway, tabAt, test } from "../support/chromium.js";
import { withAgent } from "../support/console-agents.js";

const MARKUP = "<img src=x onerror=alert(1)><b id=planted>bold</b>";

/** Gives each page, with text that it must show. */
async function fillWithMarkup() {
  const gateway = await withAgent(({ round, model }) =>
    round === 0 ? { calls: [{ name: "look", args: { text: MARKUP } }] } : `${MARKUP} ${model.length}`,
  );
  const inputSchema = { type: "object", properties: { text: { type: "string", description: MARKUP } } };
  const tools = [tool("echo", { description: MARKUP, inputSchema })];
  const upstream = await rawUpstream({ tools, methods: { "tools/call": (call) => said(`${call.arguments.text}!`) } });
  const { run } = gateway;
  await run("servers.add", { name: "up", ...upstream.settings });
  await run("toolkits.create", { name: "kit", description: MARKUP });
  await run("tools.register", { toolkit_id: "kit", name: "page", function_name: gateway.url, dangerous: true });
  await run("credentials.create", { name: "pager", type: "bearer", value: "0123456789", hosts: ["127.0.0.1"] });
  await run("groups.create", { name: "desk", description: MARKUP, scopes: ["tools:call"], tools: ["look"] });
  await run("virtual-servers.create", { name: "few", servers: ["up"] });
  await run("skills.create", { agent: "default", name: "standup", description: MARKUP, body: MARKUP });
  await run("schedules.create", { name: "yearly", schedule: "0 7 1 1 *", message: MARKUP });
  const { conversation_id } = await run("chat", { message: MARKUP });
  await run("tasks.import", { name: "set", file: JSON.stringify({ prompt: MARKUP }) });
  const [judged, waiting] = [await gateway.sampled(), await gateway.sampled()];
  for (const { item_id } of await gateway.pairs(judged.run_id)) await run("eval.verdict", { item_id, winner: "tie" });
  await gateway.rest(await gateway.key(), "POST", "/mcp/tools/call", { name: "wipe", arguments: { text: MARKUP } });
  await (await oauthClient(gateway.url, { metadata: { client_name: MARKUP } })).signIn({ secret: await gateway.key() });
  await run("rules.add", { action: "deny", caller: "*", tools: ["wipe"], when: "tainted", reason: MARKUP });
  const [{ id }] = (await run("approvals.list", {})).approvals;

  const pages = {
    overview: "Model spend",
    approvals: MARKUP,
    [`approvals/${id}`]: MARKUP,
    rules: MARKUP,
    audit: MARKUP,
    servers: "connected",
    "servers/up": MARKUP,
    tools: MARKUP,
    "servers/up?tab=sandbox": "Sandbox: standard",
    "tools/mcp__up__echo": MARKUP,
    toolkits: MARKUP,
    "tools?tab=tokens": "mcp__up__echo",
    "toolkits/kit": MARKUP,
    "virtual-servers": "few",
    keys: "key-1",
    "keys/key-1": "needs approval",
    groups: MARKUP,
    "groups/desk": MARKUP,
    why: "Choose whose access",
    "credentials/pager": "Bearer token",
    clients: MARKUP,
    credentials: "pager",
    connections: "No accounts are connected.",
    agents: "Spend in the last 30 days",
    "agents/default": "Nothing has been said yet.",
    conversations: "idle",
    [`conversations/${conversation_id}`]: MARKUP,
    schedules: MARKUP,
    "schedules/yearly": MARKUP,
    skills: MARKUP,
    "skills/default/standup": "More settings",
    evals: "Run 2",
    "evals/task-sets/set": MARKUP,
    [`evals/${judged.run_id}`]: "Win rate",
    [`evals/${waiting.run_id}/judge`]: MARKUP,
    "servers/absent": "Try again",
  };
  return { gateway, pages };
}

/** Runs in a page. Only colours differ between the themes. */
async function seriousFaults(within) {
  const faults = [];
  for (const [theme, runOnly] of [["light"], ["dark", ["color-contrast", "link-in-text-block"]]]) {
    globalThis.document.documentElement.dataset.theme = theme;
    const { violations } = await globalThis.axe.run(within, { preload: false, resultTypes: ["violations"], runOnly });
    for (const { id, impact, nodes } of violations)
      if (["serious", "critical"].includes(impact)) faults.push(`${theme} ${id}: ${nodes[0].html}`);
  }
  return faults;
}

test("on every page markup is text, nothing is wider than a phone, and axe finds nothing serious in either theme", async () => {
  const { gateway, pages } = await fillWithMarkup();
  const { page, go, link, field, fill, press, sees } = await tabAt(gateway, "absent");
  await page.evaluate(axe.source);
  const check = async (name, text, within = "main") => {
    await sees(text);
    await expect.poll(() => page.getByText("Loading…").count()).toBe(0);
    expect.soft(await page.locator("#planted, img[src=x]").count(), name).toBe(0);
    expect.soft(await page.evaluate(seriousFaults, within), name).toEqual([]);
  };
  for (const [path, text] of Object.entries(pages)) {
    const left = await page.locator("main > *").first().elementHandle();
    await go(path);
    await left.waitForElementState("hidden");
    // What surrounds a page is the same for all.
    await check(path, text, path === "overview" ? "html" : "main");
  }
  const offered = await page.locator(".side a").evaluateAll((links) => links.map(({ hash }) => hash.slice(2)));
  expect(Object.keys(pages)).toEqual(expect.arrayContaining(offered));

  await go("tools/mcp__up__echo");
  await fill({ text: MARKUP });
  await press("Call");
  await check("a result", `${MARKUP}!`);
  await go("skills/default/standup");
  expect(await field("Instructions").inputValue()).toContain(MARKUP);
  await press("Diff");
  await check("a diff", `+${MARKUP}`);
  await press("Close");
  await link("Keys").click();
  await press("New key");
  await check("a form", "would get no tools");
  await press("Cancel");

  await page.setViewportSize(PHONE);
  for (const [path, text] of Object.entries(pages)) {
    await go(path);
    await sees(text);
    expect.soft(await page.evaluate("document.documentElement.scrollWidth"), path).toBeLessThanOrEqual(PHONE.width);
  }
  await press("Menu", "Sign out");
  await check("signing in", "Sign in to Postern", "html");
}, 180_000);

test("the theme follows the system until it is switched, and is then remembered", async () => {
  const { page, press, sees } = await tabAt(await sharedGateway(), "keys", { colorScheme: "dark" });
  const paper = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const dark = await paper();
  await press("Theme");
  await page.reload();
  await sees("New key");
  expect(await paper()).not.toBe(dark);
  await press("Theme");
  expect(await paper()).toBe(dark);
});
