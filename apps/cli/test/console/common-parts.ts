import { expect } from "vitest";
import { consoleGateway } from "../../../server/test/support/console.js";
import { PHONE, secondPerson, sharedGateway, tabAt, test } from "../support/chromium.js";
import { withAgent } from "../support/console-agents.js";

const CALL = "/mcp/tools/call";

test("an Approve that slides under a resting pointer takes no click, and a hidden tab keeps count", async () => {
  const gateway = await sharedGateway();
  const [bot, other] = [await secondPerson(gateway), await secondPerson(gateway)];
  const wipe = (args) => bot("POST", CALL, { name: "wipe", arguments: args });
  for (const disk of ["first", "second"]) await wipe({ disk });
  const pending = async () => (await gateway.run("approvals.list", {})).approvals;
  const { page, button, sees, settled, refocus } = await tabAt(gateway, "approvals");
  await (await settled(button("Approve").first())).hover();
  const { id } = (await pending()).find((each) => each.arguments.disk === "first");
  await other("POST", `/api/v1/approvals/${id}/deny`, {});
  await refocus();
  await settled(button("Approve").filter({ visible: true }));
  await expect.poll(() => button("Approve").count()).toBe(1);
  await page.mouse.down();
  await page.mouse.up();
  await sees("nothing was done");
  expect(await pending()).toHaveLength(1);
  await page.mouse.down();
  await page.mouse.up();
  await expect.poll(pending).toEqual([]);

  await expect.poll(() => page.title()).toBe("Approvals · Postern");
  await page.evaluate('Object.defineProperty(document, "visibilityState", { value: "hidden", configurable: true })');
  await wipe({ content: "line\n".repeat(200), path: "/etc/motd" });
  await expect.poll(() => page.title()).toBe("(1) Approvals · Postern");
  await page.evaluate("delete document.visibilityState");
  await refocus();
  await sees(/path\s+"\/etc\/motd"\s+content\s+Text, 200 lines/);
});

test("a denial that another's approval overtakes, or a write that fails after Escape, is not taken for done", async () => {
  const gateway = await sharedGateway();
  const [bot, other] = [await secondPerson(gateway, { name: "hasty" }), await secondPerson(gateway)];
  await bot("POST", CALL, { name: "wipe" });
  const [{ id }] = (await gateway.run("approvals.list", {})).approvals;
  const { page, button, go, press, sees, refocus } = await tabAt(gateway, "approvals");
  await press("Deny", "Cancel", "Deny");
  expect(await page.locator(".toasts").innerText()).toBe("");
  await other("POST", `/api/v1/approvals/${id}/approve`, {});
  await refocus();
  await sees("“Deny wipe” was closed with nothing done");

  await go("keys/hasty");
  for (const [opener, send] of [
    ["Emergency stop", "Stop everything"],
    ["Revoke", "Revoke"],
  ]) {
    await press("Dismiss");
    const writes = [];
    await page.route("**/api/**", (route) =>
      route.request().method() === "GET" ? route.continue() : writes.push(route),
    );
    await press(opener, send);
    await expect.poll(() => button("Cancel").isDisabled()).toBe(true);
    await page.keyboard.press("Escape");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await expect.poll(() => writes.length).toBe(1);
    await writes[0].abort();
    await expect.poll(() => page.locator(".toasts").innerText()).toBe("The gateway can't be reached.");
  }
});

test("a double click on a form's button runs it once", async () => {
  const gateway = await sharedGateway();
  const { page, button, press, sees } = await tabAt(gateway, "tools/look");
  const calls = [];
  page.on("request", (request) => request.method() === "POST" && calls.push(request.url()));
  await button("Call").click();
  await sees("look ran");
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await press("Emergency stop");
  expect(calls).toHaveLength(1);
});

test("by keyboard alone, a key is made from a list with commas and a picked tool, and Escape leaves its secret shown", async () => {
  const gateway = await sharedGateway();
  const { page, field, press, sees } = await tabAt(gateway, "keys");
  const { keyboard } = page;
  const tabTo = (label) =>
    expect
      .poll(() => keyboard.press("Tab").then(() => field(label).and(page.locator(":focus")).count()), { interval: 1 })
      .toBe(1);
  await press("New key", "Make key");
  await sees(/Name\s+Required\s+This is required\./);
  await keyboard.type("commas");
  await tabTo("Tools");
  await keyboard.type("look, app_version, wipe");
  await sees("would get 3 tools");
  await expect
    .poll(() => page.getByRole("option").filter({ visible: true }).allInnerTexts())
    .toEqual([expect.stringMatching(/^wipe/)]);
  for (const key of ["ArrowDown", "Enter", "Enter"]) await keyboard.press(key);
  await sees("This is the only time");
  for (let count = 0; count < 3; count++) await keyboard.press("Escape");
  await page.mouse.click(2, 2);
  await sees("This is the only time");
  await press("Done");
  const keys = await gateway.run("keys.list", {});
  expect(keys.find(({ name }) => name === "commas").tools).toEqual(["look", "app_version", "wipe"]);
});

test("a draft survives a reload but for its secret, a PEM key keeps its lines, and the next person gets none of it", async () => {
  const gateway = await sharedGateway();
  const pem = "-----BEGIN KEY-----\nabcdefgh\n-----END KEY-----\n";
  const { page, field, fill, press, sees } = await tabAt(gateway, "credentials");
  await press("New credential");
  await fill({ Name: "not a name!", Secret: pem });
  await field("Type").selectOption("bearer");
  const [request] = await Promise.all([page.waitForRequest((each) => each.method() === "POST"), press("Save")]);
  expect(request.postDataJSON().value).toBe(pem);
  await expect.poll(() => field("Name").getAttribute("aria-invalid")).toBe("true");
  await page.reload();
  await press("New credential");
  expect([await field("Name").inputValue(), await field("Secret").inputValue()]).toEqual(["not a name!", ""]);

  await press("Close");
  await page.goto(`${gateway.url}/#/keys`);
  await press("New key");
  await fill({ Name: "warned", Tools: "absent_tool" });
  await press("Make key", "Done");
  await expect.poll(() => page.locator(".toasts").innerText()).toContain("absent_tool");
  await page.context().clearCookies();
  await page.goto(`${gateway.url}/#/credentials`);
  await sees("Sign in to Postern");
  await fill({ Key: await gateway.key({ scopes: ["admin"] }) });
  await press("Sign in", "New credential");
  expect([await field("Name").inputValue(), await page.locator(".toasts").innerText()]).toEqual(["", ""]);
});

test("a long list is paged in the address with its total, fits a phone, and follows others' changes and the clock", async () => {
  const gateway = await consoleGateway();
  const name = (n) => `inventory-reconciliation-service-in-the-northern-region-${n}`;
  for (let n = 10; n < 62; n++) await gateway.key({ name: name(n) });
  const { page, button, link, field, fill, go, press, sees } = await tabAt(gateway, "keys", { viewport: PHONE });
  await sees("1–50 of 53");
  await press("Next page");
  await page.reload();
  await sees("51–53 of 53");
  const { x, width } = await button("Revoke").first().boundingBox();
  expect(x + width).toBeLessThan(PHONE.width);
  await gateway.key({ name: "short-lived", expires: "2s" });
  await sees(/short-lived\s+expired/);
  await page.goBack();
  await sees("1–50 of 54");

  await press("Menu");
  await link("Audit").click();
  await field("Kind").selectOption("admin");
  await fill({ "Search names, actors and arguments": "short-lived" });
  await expect.poll(() => page.url()).toMatch(/#\/audit\?category=admin&q=short-lived$/);
  await page.goBack();
  await expect.poll(() => field("Search names, actors and arguments").inputValue()).toBe("");
  await go("audit/50%25%20a%2Fb");
  await expect.poll(() => field("Search names, actors and arguments").inputValue()).toBe("50% a/b");
});

test("Markdown is rendered without HTML, images or script links", async () => {
  const reply =
    "**Bold** <b id=raw>x</b> ![pixel](http://127.0.0.1:1/p.png) [bad](javascript:void(0))\n\n| A |\n|-|\n| 1 |";
  const gateway = await withAgent(() => reply);
  const { conversation_id } = await gateway.run("chat", { message: "Hello" });
  const { page, sees } = await tabAt(gateway, `conversations/${conversation_id}`);
  await sees("Bold <b id=raw>x</b> Image: pixel bad");
  const tags = await page
    .locator(".markdown :is(strong, b, img, a, td)")
    .evaluateAll((all) => all.map(({ localName }) => localName));
  expect(tags).toEqual(["strong", "a", "td"]);
});

test("a picker takes a click, Escape closes only its menu, and the open tab survives a reload", async () => {
  const gateway = await sharedGateway();
  await gateway.run("groups.create", { name: "picked", scopes: ["tools:call"] });
  const { page, field, fill, press, sees } = await tabAt(gateway, "clients");
  await page.getByRole("tab", { name: "Invited people" }).click();
  await page.reload();
  await sees("Nobody has been invited.");
  await press("Invite a person");
  await fill({ Person: "ada", Groups: "pick" });
  const option = page.getByRole("option", { name: "picked" });
  await option.waitFor();
  await page.keyboard.press("Escape");
  await option.waitFor({ state: "hidden" });
  await field("Groups").click();
  await option.click();
  await press("Invite", "Done");
  await sees(/ada\s+picked/);
});
