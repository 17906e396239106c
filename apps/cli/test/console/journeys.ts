import { tempFolder } from "@postern/testkit/folders";
import { rawClient } from "@postern/testkit/raw-client";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect } from "vitest";
import { holding, JUDGE, taskFile } from "../../../server/test/support/evals.js";
import { newTab, PHONE, sharedGateway, tabAt, test } from "../support/chromium.js";
import { postern, serve } from "../support/cli.js";
import { withAgent } from "../support/console-agents.js";

const CALL = "/mcp/tools/call";
const SKILL = { agent: "default", name: "standup" };

test("from the link of `postern console` to a first tool call, after a first load of under 200 KB", async () => {
  const inputSchema = { type: "object", properties: { a: { type: "number" }, b: { type: "number" } }, required: ["a"] };
  const methods = { "tools/call": ({ arguments: { a, b } }) => said(`The sum is ${a + b}.`) };
  const { command, args } = (await rawUpstream({ tools: [tool("sum", { inputSchema })], methods })).settings;
  const { home, url } = await serve(tempFolder());
  const [address] = /http\S+/.exec((await postern(home, "console")).stdout);
  const { page, press, fill, submit, link, sees, refocus } = await newTab();
  const loads = [];
  page.on("request", (request) => loads.push(request));
  await page.goto(address);
  await sees("Get started");
  expect(page.url()).toBe(`${url}/#/`);
  const sizes = await Promise.all([...loads].map((request) => request.sizes()));
  expect(sizes.reduce((sum, { responseBodySize }) => sum + responseBodySize, 0)).toSatisfy(
    (bytes) => bytes > 50_000 && bytes < 200_000,
  );

  const Args = args.map((arg) => arg.replaceAll("\n", " ")).join("\n");
  await submit("Add server", { Name: "maths", Command: command, Arguments: Args }, "Add");
  await sees(/maths\s+connected/);
  await press("Claude Desktop", "Make a key", "Make key");
  await sees(`"command": "${process.execPath}"`);
  await press("Claude Code", "Use a key instead", "Make key");
  await sees(/Bearer pst_.*Waiting for its first request/s);
  await press("Copy snippet");
  await sees("Copied");
  const snippet = await page.evaluate("navigator.clipboard.readText()");
  const [, endpoint, authorization] = /"url":"(.*?)".*"Authorization":"(.*?)"/.exec(snippet);
  const body = JSON.stringify({ name: "mcp__maths__sum", arguments: { a: 1, b: 2 } });
  const answer = await fetch(`${endpoint}/tools/call`, { method: "POST", headers: { authorization }, body });
  expect(await answer.json()).toMatchObject(said("The sum is 3."));
  await refocus();
  await sees("The key “claude-code” has connected.");

  await link("try a tool here").click();
  await link("mcp__maths__sum").click();
  await fill({ a: "2", b: "40" });
  await press("Call");
  await sees("The sum is 42.");
});

test("a held call's link leads, on a phone, to its exact arguments, and approving lets it run", async () => {
  const gateway = await sharedGateway();
  const bot = await gateway.key();
  const call = () =>
    gateway.rest(bot, "POST", CALL, '{"name":"wipe","arguments":{"disk":1.2345678901234567891,"to":"a\u202eb"}}');
  const [address] = /http:[^"\\]+/.exec((await call()).text);
  const { page, submit, fill, press, button, sees } = await newTab({ viewport: PHONE });
  await page.goto(address);
  await fill({ Key: await gateway.key({ name: "decider", scopes: ["approvals:read", "approvals:write"], tools: [] }) });
  await press("Sign in");
  await sees(/Held because\s+.*dangerous/);
  await sees(/disk\s+1\.2345678901234567891\s+to\s+"a\\u202eb"/);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(PHONE.width);

  await button("Approve").tap();
  await sees(/Decided by\s+decider/);
  expect(gateway.runs).toEqual([]);
  expect((await call()).json).toMatchObject(said("wipe ran"));

  const precise = '{"name":"wipe","arguments":{"share":1234567890.1234567891}}';
  await gateway.rest(bot, "POST", CALL, precise);
  await page.goto(`${gateway.url}/#/approvals`);
  await sees(/share\s+1234567890\.1234567891/);
  await submit("Deny", { Reason: "Not today" }, "Deny the call");
  await sees("Nothing is waiting.");
  expect((await gateway.rest(bot, "POST", CALL, precise)).text).toContain("Not today");
});

test("a script's calls are approved in part, with an allowance for later ones", async () => {
  const gateway = await sharedGateway();
  const { url } = await gateway.run("virtual-servers.create", { name: "code", tools: ["*"], discovery: "code" });
  const code = "await Promise.allSettled([1, 2].map((disk) => tools.wipe({ disk })))";
  const called = (await rawClient("modern", url, await gateway.key())).call("run_code", { code });
  const { page, press, sees } = await tabAt(gateway, "approvals");
  await sees(code);
  await page.getByLabel("Run call 1").uncheck();
  await page.getByLabel("Later calls to wipe").fill("5");
  await press("Approve 1 of them");
  await called;
  await expect
    .poll(async () => (await gateway.run("approvals.list", { status: "all", limit: 1 })).approvals)
    .toMatchObject([{ granted: { calls: [2], more: { tool: "wipe", calls: 5 } } }]);
});

test("a double click does not approve the call that takes the first one's place", async () => {
  const gateway = await sharedGateway();
  const bot = await gateway.key();
  for (const disk of ["first", "second"]) await gateway.rest(bot, "POST", CALL, { name: "wipe", arguments: { disk } });
  const { page, button } = await tabAt(gateway, "approvals");
  const approvals = [];
  page.on("request", (request) => request.url().endsWith("/approve") && approvals.push(request));
  await button("Approve").first().click();
  await expect.poll(() => button("Approve").count()).toBe(1);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button("Deny").click();
  expect(approvals).toHaveLength(1);
});

test("a skill is edited, its change is shown, and a revert brings the old text back", async () => {
  const gateway = await withAgent(() => "");
  const body = async () => (await gateway.run("skills.get", SKILL)).body;
  const { page, button, link, field, row, fill, press, submit, sees } = await tabAt(gateway, "skills");
  await submit("New skill", { Name: "standup", Instructions: "List what was merged.\n" });
  await sees(/1\s+created/);
  await fill({ Instructions: "List what is blocked.\n" });
  await press("Save");
  await expect.poll(body).toBe("List what is blocked.\n");

  await press(button("Diff", row("edited")));
  await sees(/-List what was merged\.\s+\+List what is blocked\./);
  await press("Close", button("Revert", row("edited")));
  await expect.poll(() => field("Instructions").inputValue()).toBe("List what was merged.\n");
  expect(await body()).toBe("List what was merged.\n");

  await press("Delete", "Delete");
  await sees("This agent has no skills yet.");
  await press(page.getByRole("tab", { name: "History" }), button("Revert", row("deleted")));
  await sees("undoes 4");
  await press(page.getByRole("tab", { name: "Skills" }));
  await link("standup").waitFor();
});

test("what is typed in a skill outlasts another's edit, another page, a reload and the session", async () => {
  const gateway = await withAgent(() => "");
  await gateway.run("skills.create", { ...SKILL, body: "Old." });
  const key = await gateway.key({ scopes: ["admin"] });
  const { page, go, button, field, fill, press, sees, refocus } = await tabAt(gateway, "skills/default/standup", {
    key,
  });
  await fill({ Instructions: "Mine." });
  await gateway.run("skills.update", { ...SKILL, body: "Theirs.", description: "Their words" });
  await press("Save");
  await sees("has changed since you read it");
  await sees("“Instructions” was changed elsewhere since you began to type.");
  await sees("Theirs.");
  expect([await field("Instructions").inputValue(), await field("Description").inputValue()]).toEqual([
    "Mine.",
    "Their words",
  ]);

  await go("keys");
  await go("skills/default/standup");
  await page.reload();
  await field("Instructions").waitFor();
  await page.context().clearCookies();
  await refocus();
  await fill({ Key: key });
  await press("Sign in", "Save");
  await expect.poll(() => button("Discard changes").count()).toBe(0);
  await sees(/3\s+edited/);
  expect(await gateway.run("skills.get", SKILL)).toMatchObject({
    body: expect.stringContaining("Mine."),
    description: "Their words",
  });

  await fill({ Instructions: "A slip." });
  await press("Discard changes");
  expect((await field("Instructions").inputValue()).trim()).toBe("Mine.");
});

test("pairs are judged blind from the keyboard, and the verdict has its gates and interval", async () => {
  const gateway = await withAgent(({ model, round }) =>
    round === 0 ? { calls: [{ name: "app_version" }] } : model === "rival" ? "A fine answer" : "A poor answer",
  );
  await gateway.run("tasks.import", { name: "set", file: taskFile(2) });
  const { run_id } = await gateway.sampled();
  const key = await gateway.key({ scopes: JUDGE, tools: [] });
  const { page, press, button, field, link, sees, settled } = await tabAt(gateway, `evals/${run_id}`, { key });
  await press("Judge 4 items");
  await press(button(/Tie/));
  await sees("3 left");
  await press("Take back my last verdict");
  for (let left = 4; left > 0; left--) {
    await sees(new RegExp(`${left} left.*Response A`, "s"));
    const shown = await page.locator("main").innerText();
    expect(shown).not.toMatch(/rival|incumbent/);
    if (left === 4) {
      await field("Notes").pressSequentially("a tab");
      await page.keyboard.press("Tab");
      await settled(button(/A is better/));
    }
    await settled(button(/Tie/));
    await page.keyboard.press(shown.indexOf("fine") < shown.indexOf("poor") ? "a" : "b");
  }
  await link("See the verdict").click();
  await sees(/Win rate\s+100% \(95% interval [\d.]+% to 100%\)\s+Tasks\s+2 won, 0 lost/);
  await sees(/rounds\s+1 round\s+1 round\s+1\.2 rounds/);
  const [{ gates, verdict }] = (await gateway.summary(run_id)).candidates;
  for (const word of [verdict, ...gates.map(({ name }) => name)]) await sees(word.replaceAll("_", " "));
});

test("chat shows a turn as it goes, with its tool trace and its approvals", async () => {
  const slow = holding(
    ({ round }) => round === 1,
    ({ round }) => (round === 0 ? { text: "Let me see.", calls: [{ name: "wipe", args: { disk: "sda" } }] } : "Gone."),
  );
  const gateway = await withAgent(slow.script, { limits: { approval_wait: "45s" } });
  // As the operator, since a key may not approve what it has itself caused.
  const { page, go, link, field, press, sees } = await tabAt(gateway, "agents", { operator: true });
  await link("default").click();
  await field("Message").fill("Wipe it");
  await page.keyboard.press("Enter");
  await sees(/Wipe it\s+Let me see\./);
  await press("Approve");
  await sees(/wipe\s+ok/);
  await page.locator(".trace summary").click();
  await sees(/disk\s+"sda"\s+wipe ran/);
  slow.release();
  await sees(/Gone\.\s+200 tokens in/);

  await go("conversations");
  await link("Wipe it").click();
  await sees(/Let me see\..*wipe\s+ok\s+Gone\./s);
  expect(gateway.runs).toEqual([{ disk: "sda" }]);
});

test("the emergency stop is in reach at the foot of a long page on a phone, and refuses calls until it is ended", async () => {
  const gateway = await sharedGateway();
  const key = await gateway.key();
  const call = async () => (await gateway.rest(key, "POST", CALL, { name: "look" })).text;
  for (let count = 0; count < 40; count++) await call();
  const { page, button, submit, press, sees } = await tabAt(gateway, "audit", { viewport: PHONE });
  await sees("look");
  await page.evaluate("scrollTo(0, 10000)");
  expect(await page.evaluate("scrollY")).toBeGreaterThan(0);
  expect((await button("Emergency stop").boundingBox()).y).toBeGreaterThanOrEqual(0);

  await submit("Emergency stop", { Reason: "A drill" }, "Stop everything");
  await sees(/The emergency stop is on.*Stopped by ops .*: A drill/s);
  expect(await call()).toContain("emergency stop");
  await press("Resume", "Resume");
  await button("Emergency stop").waitFor();
  expect(await call()).toContain("look ran");
});
