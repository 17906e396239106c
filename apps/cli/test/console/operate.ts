import { readFileSync } from "node:fs";
import { said } from "@postern/testkit/raw-upstream";
import { expect } from "vitest";
import { consoleGateway } from "../../../server/test/support/console.js";
import { mcp, oauthClient } from "../../../server/test/support/sign-in.js";
import { secondPerson, sharedGateway, tabAt, test } from "../support/chromium.js";

const CALL = "/mcp/tools/call";
const RULES = "/api/v1/approval-rules";

test("a client's sign-in steps are shown, and it is seen to connect, which another person's client is not taken for", async () => {
  const gateway = await sharedGateway();
  const key = await gateway.key({ scopes: ["admin"] });
  const connect = async (client_name, secret) => {
    const { access_token } = await (await oauthClient(gateway.url, { metadata: { client_name } })).signIn({ secret });
    await mcp(`${gateway.url}/mcp`, access_token);
  };
  const { page, press, sees, refocus } = await tabAt(gateway, "overview?client=cursor", { key });
  await sees(new RegExp(`"url": "${gateway.url}/mcp"\\s+}.*press Connect.*Waiting for its first request`, "s"));
  await connect("Theirs", await gateway.key());
  await connect("Mine", key);
  await refocus();
  await sees("“Mine” has connected.");
  await press("Finish", "Connect a client");
  await sees("This page will say when it has.");
  expect(page.url()).toMatch(/#\/overview$/);
  for (const { id } of await gateway.run("authorizations.list", {})) await gateway.run("authorizations.revoke", { id });
});

test("a long queue is paged oldest first, an approval is taken back, and a rule is made from a call", async () => {
  const gateway = await consoleGateway({ limits: { approvals_per_key: 50 } });
  const [bot, other] = [await secondPerson(gateway, { name: "bot" }), await secondPerson(gateway, { name: "ada" })];
  const wipe = (disk) => bot("POST", CALL, { name: "wipe", arguments: { disk } });
  for (let disk = 0; disk < 23; disk++) await wipe(disk);
  const [{ id }] = (await gateway.run("approvals.list", { limit: 1 })).approvals;
  await other("POST", `/api/v1/approvals/${id}/approve`, {});
  const { page, button, field, press, submit, sees, refocus } = await tabAt(gateway, "approvals");
  await sees(/No rule approves a call without asking.*disk\s+0\s.*disk\s+19\s.*1–20 of 22/s);

  await press(button("Make a rule").first());
  expect(await field("Condition").inputValue()).toBe("args.disk == 0 && size(args) == 1");
  await press("Add rule");
  await sees("1 rule approves calls without asking.");
  expect(await wipe(0)).toMatchObject(said("wipe ran"));
  await other("POST", RULES, { caller: "ada", tools: ["wipe"] });
  await refocus();
  await sees("2 rules approve calls without asking.");

  await page.getByRole("tab", { name: "Recently decided" }).press("Enter");
  await sees(/wipe\s+approved\s+bot\s+ada/);
  await submit("Take back", { Reason: "Wrong disk" }, "Take it back");
  await sees(/wipe\s+denied\s+bot\s+ops.*Wrong disk/s);
  expect(JSON.stringify(await wipe(22))).toContain("Wrong disk");
  expect(gateway.runs).toEqual([{ disk: 0 }]);
});

test("an approver sees who stopped the gateway and why, and can't resume it or change a rule", async () => {
  const gateway = await consoleGateway();
  const ada = await secondPerson(gateway, { name: "ada" });
  await ada("POST", RULES, { caller: "ada", tools: ["wipe"] });
  const key = await gateway.key({ scopes: ["approvals:read", "approvals:write"], tools: [] });
  const { page, sees, refocus } = await tabAt(gateway, "rules", { key });
  await sees(/ada\s+wipe\s+active/);
  await ada("POST", "/api/v1/panic", { reason: "A key has leaked" });
  await refocus();
  await sees(/The emergency stop is on.*Stopped by ada .*: A key has leaked/s);
  expect(await page.getByRole("button", { name: /Resume|New rule|Edit|Remove/ }).count()).toBe(0);
});

test("by keyboard alone, a rule is written, mended, tried, changed beside another's change, and removed", async () => {
  const hold = [
    { name: "filed", caller: "*", tools: ["look"], when: "tainted" },
    { name: "typo", caller: "*", tools: ["absent_*"] },
  ];
  const gateway = await consoleGateway({ config: { approvals: { hold } } });
  const [bot, other] = [await secondPerson(gateway, { name: "bot" }), await secondPerson(gateway)];
  const look = (n) => bot("POST", CALL, { name: "look", arguments: { n } });
  await look(5);
  const { page, button, field, link, row, sees, refocus } = await tabAt(gateway, "approvals");
  const { keyboard } = page;
  const tabTo = async (target) => {
    await target.waitFor();
    const isFocused = () => target.evaluate((element) => element.matches(":focus"));
    await expect.poll(async () => (await isFocused()) || keyboard.press("Tab"), { interval: 1 }).toBe(true);
  };
  const enter = (target) => tabTo(target).then(() => keyboard.press("Enter"));
  const type = (label, text) => tabTo(field(label)).then(() => keyboard.type(text));

  await enter(link("Rules"));
  await sees(/hold\s+filed\s+anyone\s+look\s+if tainted\s+active\s+never\s+in postern\.toml/);
  await sees(/typo.*absent_\*.*absent_\*.*warning/s);
  await enter(button("New rule"));
  await type("Action", "Deny");
  await type("Caller", "bot");
  await type("Tools", "look, wipe");
  await type("Condition", "args.n = 5");
  await enter(button("Add rule"));
  await expect.poll(() => page.locator(".field:has(:focus) [role=alert]").innerText()).toMatch(/^At column 8.*==/);
  await keyboard.press("Control+a");
  await keyboard.type("args.n > 1");
  await enter(button("Try on recent calls"));
  await sees(/deny\s+(Arguments\s+)?{"n":5}/);
  await enter(button("Add rule"));
  await sees(/bot\s+look, wipe\s+if args\.n > 1/);

  const { id } = (await other("GET", RULES)).find(({ source }) => source === "api");
  await other("PATCH", `${RULES}/${id}`, { name: "few" });
  await other("POST", RULES, { caller: "bot", tools: ["wipe"], name: "brief", expires: "2s" });
  await refocus();
  await enter(button("Edit", row("few")));
  await tabTo(field("Condition"));
  await keyboard.press("Control+a");
  await keyboard.press("Delete");
  await other("PATCH", `${RULES}/few`, { reason: "Theirs" });
  await enter(button("Save"));
  await sees(/look, wipe\s+Theirs/);
  expect(JSON.stringify(await look(0))).toContain("the rule few denies it: Theirs");
  await enter(button("Remove", row("few")));
  await sees("The calls that it denies may run again");
  await enter(button("Remove"));
  await expect.poll(() => row("few").count()).toBe(0);
  await expect.poll(() => row("brief").filter({ hasText: "active" }).count()).toBe(0);
});

test("the audit log's filters and open event are in the address, and its total and download have every match", async () => {
  const gateway = await sharedGateway();
  await gateway.run("groups.create", { name: "auditors", scopes: ["tools:call"], tools: ["look"] });
  const member = await secondPerson(gateway, { name: "audited", user: "grace", groups: ["auditors"] });
  const other = await secondPerson(gateway);
  const look = (who, n) => who("POST", CALL, { name: "look", arguments: { n } });
  for (let n = 0; n < 52; n++) await look(member, n);
  await look(other, 0);
  const { page, button, fill, press, sees } = await tabAt(gateway, "audit?group=auditors&name=look");
  await sees(/Group: auditors.*Tool: look.*52 events.*1–50 of 52/s);
  await press("Clear Group", "More filters");
  await fill({ Person: "grace" });
  await press("Apply");
  await sees(/Person: grace.*1–50 of 52/s);
  await press("Next page");
  await sees("51–52 of 52");
  await look(member, 52);
  await press(button("look").last());
  await page.reload();
  await sees(/51–52 of 52.*Person\s+grace\s+Groups\s+auditors.*n\s+0/s);
  await press("Close", "Download");
  await sees("53 events");
  await page.route("**/audit/download*", (route) => route.abort(), { times: 1 });
  await press("CSV");
  await expect.poll(() => page.getByRole("dialog").innerText()).toContain("No file was saved");
  const [file] = await Promise.all([page.waitForEvent("download"), press("CSV")]);
  expect(file.suggestedFilename()).toMatch(/^audit-[\d-]+\.csv$/);
  const rows = readFileSync(await file.path(), "utf8").trimEnd();
  expect(rows.split("\r\n").map((line) => line.includes(",audited,"))).toEqual([false, ...Array(53).fill(true)]);
});
