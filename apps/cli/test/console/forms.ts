import { startIssuer } from "@postern/testkit/issuer";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { protectedUpstream } from "@postern/testkit/protected-upstream";
import { expect } from "vitest";
import { consoleGateway } from "../../../server/test/support/console.js";
import { holding, taskFile } from "../../../server/test/support/evals.js";
import { sharedGateway, tabAt, test } from "../support/chromium.js";
import { withAgent } from "../support/console-agents.js";

test("a server is logged in to and out of, and a person's token is connected and revoked", async () => {
  const gateway = await consoleGateway();
  const { url } = await protectedUpstream(await startIssuer(), { personal: { "ada-token": "ada" } });
  await gateway.run("servers.add", { name: "shared", url });
  await gateway.run("toolkits.create", { name: "own", credentials: "per-user" });
  const { page, go, link, press, submit, sees, refocus } = await tabAt(gateway, "servers/shared");
  await press("Log in", "Get a link");
  const [login] = await Promise.all([page.context().waitForEvent("page"), link(/in a new tab/).click()]);
  await login.getByLabel("Person").fill("ada");
  await login.keyboard.press("Enter");
  await login.getByRole("heading", { name: "Connected" }).waitFor();
  await login.close();
  await refocus();
  await press("Done");
  await sees("whoami");

  await go("connections");
  await submit("Connect an account", { "Server or toolkit": "@own", Person: "ada", Token: "ada-token" }, "Connect");
  await press("Done", "Revoke", "Revoke", "Log out", "Log out");
  await sees("No accounts are connected.");
});

test("a credential, a toolkit, its tool and a virtual server are made, used, changed and deleted", async () => {
  const gateway = await consoleGateway();
  const api = await serveHttp((_, response) => sendJson(response, { paged: true }));
  const { page, go, button, link, field, row, fill, press, submit, sees } = await tabAt(gateway, "credentials");
  await press("New credential");
  await field("Type").selectOption("bearer");
  await fill({ Name: "pager", Secret: "first-secret", Hosts: new URL(api.url).host });
  await press("Save");
  await press("Edit");
  await fill({ Secret: "abandoned" });
  await press("Cancel", "Edit");
  expect(await field("Secret").inputValue()).toBe("");
  await fill({ Secret: "second-secret" });
  await page.keyboard.press("Escape");
  await press("Edit");
  expect(await field("Secret").inputValue()).toBe("second-secret");
  expect(await page.evaluate("JSON.stringify([sessionStorage, localStorage])")).not.toContain("second-secret");
  await press("Save", "Edit");
  expect(await field("Secret").inputValue()).toBe("");
  await press("Cancel");

  await go("toolkits");
  await submit("New toolkit", { Name: "Alerts" });
  const schema =
    '{"type":"object","properties":{"to":{"enum":["ann","bo"]},"tags":{"type":"array","items":{"type":"string"}}}}';
  await press("New tool", "Edit as JSON Schema");
  await fill({ Name: "page", URL: api.url, Arguments: schema, Credential: "pager" });
  await press("Save");
  await link("page").click();
  await field("to").selectOption("bo");
  await fill({ tags: "a\nb" });
  await field("As JSON").check();
  await fill({ arguments: "{" });
  await press("Call");
  await sees("That is not JSON.");
  await field("As JSON").uncheck();
  await press("Call");
  await sees('"paged": true');
  const sent = { body: '{"to":"bo","tags":["a","b"]}', headers: { authorization: "Bearer second-secret" } };
  expect(api.requests).toMatchObject([sent]);

  await go("virtual-servers");
  await submit("New virtual server", { Name: "few", Toolkits: "alerts" });
  await submit("Edit", { Tools: "look" });
  await sees(/Toolkits\s+alerts\s+Tools\s+look/);
  await press("Delete", "Delete");
  await sees("No virtual servers yet.");

  await go("toolkits/alerts");
  await gateway.run("tools.update", { id: "page", display_name: "Wake someone" });
  await page.reload();
  await sees("Wake someone");
  await submit(button("Edit", row("page")), { Credential: "" });
  await expect.poll(() => row("page").innerText()).not.toContain("pager");
  await press(button("Delete", row("page")), "Delete");
  await sees("No tools yet.");
  await submit("Edit", { Description: "Wakes people" });
  await expect.poll(() => page.locator("h1 + p").allTextContents()).toEqual(["Wakes people"]);
  await press("Delete", "Delete");
  await sees("No toolkits yet.");
  await go("credentials");
  await press("Delete", "Delete");
  await sees("No credentials yet.");
});

test("schedules and conversations are managed, and a key is revoked", async () => {
  const gateway = await withAgent(() => "All is quiet.");
  const { page, go, link, fill, press, submit, sees, refocus } = await tabAt(gateway, "schedules");
  await submit("New schedule", { Name: "yearly", When: "0 7 1 1 *", Message: "Report" });
  await submit("Edit", { Message: "Report briefly" });
  await press("Pause");
  await sees(/paused.*Report briefly/s);
  await press("Enable", "Run now");
  await expect.poll(async () => (await gateway.run("schedules.runs", { name: "yearly" })).runs[0]?.status).toBe("ok");
  for (let count = 0; count < 20; count++) {
    await gateway.run("schedules.run", { name: "yearly" });
    await expect.poll(async () => (await gateway.run("schedules.runs", { name: "yearly" })).runs[0].status).toBe("ok");
  }
  await refocus();
  await sees(/1–20 (?:of 21|and more)/);
  await press("Next page");
  await sees("21–21 of 21");
  await expect.poll(() => link("Conversation").count()).toBe(1);
  await link("Conversation").click();
  await sees("All is quiet.");

  await go("conversations");
  await fill({ "Search messages": "quiet" });
  await link(/quiet/).first().click();
  await press("Compact");
  await sees("Summary of what came before");
  await press("Clear", "Clear");
  await sees("Nothing has been said yet.");
  await go("schedules/yearly");
  await press("Delete", "Delete");
  await sees("No schedules yet.");

  await gateway.key({ name: "bot" });
  await go("keys");
  await press(page.getByRole("row", { name: "bot" }).getByText("Revoke"), "Revoke");
  await sees(/bot\s+revoked/);
});

test("an eval run is started, stopped, resumed, closed and deleted", async () => {
  const slow = holding(({ model }) => model === "rival");
  const gateway = await withAgent(slow.script);
  await gateway.run("chat", { message: "A question" });
  const { button, row, press, submit, sees, refocus } = await tabAt(gateway, "evals");
  await submit("Draw from conversations", { Name: "drawn" }, "Draw");
  await submit("Import tasks", { Name: "set", File: taskFile(2) }, "Import");
  await submit("New run", { "Task set": "set", Candidates: "rival", "Samples of each task": "1" }, "Start");
  await press("Stop");
  await sees(/Run 1\s+stopped/);
  slow.release();
  await press("Resume sampling");
  await expect.poll(async () => (await gateway.status(1)).pairs_sampled).toBe(2);
  await gateway.ended(1);
  await refocus();
  await press("Close judging", "Close judging");
  await sees(/Run 1\s+closed/);
  await press("Delete", "Delete");
  await sees("No runs yet.");
  await press(button("Delete", row("drawn")), "Delete");
  await expect.poll(async () => (await gateway.run("tasks.list", {})).task_sets).toMatchObject([{ name: "set" }]);
});

test("the audit log is paged, filtered, opened and followed", async () => {
  const gateway = await sharedGateway();
  const look = (n) => gateway.run("tools.call", { name: "look", arguments: { n } });
  for (let n = 0; n < 60; n++) await look(`call-${n}.`);
  const { page, field, fill, press, sees } = await tabAt(gateway, "audit?q=call-");
  const rows = () => page.locator("tbody tr").count();
  await field("Kind").selectOption("tool_call");
  await expect.poll(() => page.getByRole("button", { name: "look" }).count()).toBe(50);
  await press("Next page");
  await expect.poll(rows).toBe(10);
  await press("Previous page");
  await expect.poll(rows).toBe(50);
  await fill({ "Search names, actors and arguments": "call-7" });
  await expect.poll(rows).toBe(1);
  await press("look");
  await sees(/n\s+"call-7."/);
  await press("Close");
  await look("call-7 again");
  await sees("call-7 again");
});
