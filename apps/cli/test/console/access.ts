import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { expect } from "vitest";
import { secondPerson, sharedGateway, tabAt, test } from "../support/chromium.js";

/** The help and the error under a field. */
const under = async ({ page, field }, label) =>
  page.locator(`[id="${await field(label).getAttribute("aria-describedby")}"]`).innerText();

test("a key's edit puts errors by their fields, clears what is emptied, and keeps what another changed meanwhile", async () => {
  const gateway = await sharedGateway();
  const other = await secondPerson(gateway);
  await gateway.key({ name: "edited", tools: ["look"], user: "ann", rate_limit: "5/m", expires: "30d" });
  const tab = await tabAt(gateway, "keys/edited");
  const { page, field, fill, press, sees, refocus } = tab;
  await press("Edit");
  await page.getByText("More settings").press("Enter");
  await fill({ Tools: "w*, app_version", Person: "", "Rate limit": "fast" });
  await field("Expires").selectOption("Never");
  await page.getByText("More settings").press("Enter");
  await other("PATCH", "/api/v1/keys/edited", { add_tools: ["!wipe"] });
  await refocus();
  await sees(/would get 2 tools:\s+app_version\s+look/);
  await press("Save");
  await expect.poll(() => under(tab, "Rate limit")).toMatch(/^Expected a rate such as/);
  expect(await field("Rate limit").and(page.locator(":focus")).count()).toBe(1);

  await fill({ "Rate limit": "" });
  await page.route(
    "**/keys/edited",
    async (route) => {
      await other("PATCH", "/api/v1/keys/edited", { remove_tools: ["look"] });
      await route.continue();
    },
    { times: 1 },
  );
  await press("Save");
  await sees(/Expires\s+never.*Rate limit\s+None/s);
  const saved = (await gateway.run("keys.list", {})).find(({ name }) => name === "edited");
  expect(saved).toMatchObject({
    tools: ["!wipe", "w*", "app_version"],
    user: null,
    rate_limit: null,
    expires_at: null,
  });

  await other("DELETE", "/api/v1/keys/edited");
  await refocus();
  await sees(/edited\s+revoked/);
  expect(await page.getByRole("button", { name: /^(Edit|Rotate|Revoke)$/ }).count()).toBe(0);
});

test("a group is made and joined, a verdict gives its reasons as they change, and deleting says what depends on it", async () => {
  const gateway = await sharedGateway();
  const other = await secondPerson(gateway);
  await gateway.key({ name: "joiner", tools: [] });
  const { page, go, link, fill, press, submit, sees, refocus } = await tabAt(gateway, "groups");
  await press("New group");
  await fill({ Name: "desk", Tools: "look, wipe" });
  await sees("Its members would get 2 tools");
  await press("Make group");
  await submit("Add a key", { Key: "joiner" }, "Add");
  expect(await link("See its members' activity").getAttribute("href")).toBe("#/audit?group=desk");
  await link("joiner").press("Enter");
  await sees(/look\s+allowed\s+Granted by look, from desk\s+wipe\s+needs approval/);
  await link("look").press("Enter");
  await sees(/Yes\..*grants it\s+look\s+from the group\s+desk/s);
  expect(page.url()).toMatch(/#\/why\?caller=joiner&tool=look$/);

  await gateway.run("rules.add", { name: "no-looking", caller: "group:desk", tools: ["look"], action: "deny" });
  await refocus();
  await sees(/its calls are denied.*deny\s+no-looking\s+always/s);
  await other("PATCH", "/api/v1/groups/desk", { add_tools: ["!look"] });
  await refocus();
  await sees(/can't see or call.*takes it away\s+!look/s);

  await go("groups/desk");
  await press("Delete");
  await sees(/2 things depend on it.*key\s+joiner.*rule\s+no-looking/s);
  await gateway.run("rules.remove", { id: "no-looking" });
  await press("Cancel", "Remove", "Remove");
  await sees("Nobody is in this group yet.");
  await press("Delete", "Delete");
  await expect.poll(() => page.url()).toMatch(/#\/groups$/);
});

test("a credential asks only for its type's fields, and an edit keeps its secret and another's change", async () => {
  const gateway = await sharedGateway();
  const api = await serveHttp((_, response) => sendJson(response, {}));
  const tab = await tabAt(gateway, "credentials");
  const { page, go, field, fill, press, sees } = tab;
  await press("New credential");
  await field("Type").selectOption("API key in a header");
  await fill({ Name: "typed", Secret: "typed-secret", Prefix: "Token ", Hosts: "a.example, https://b.example" });
  await press("Save");
  await expect.poll(() => under(tab, "Header")).toContain("This is required.");
  expect(await field("Region").count()).toBe(0);
  await fill({ Header: "X-Key" });
  await press("Save");
  await expect.poll(() => under(tab, "Hosts")).toMatch(/^Expected a host such as/);
  await fill({ Hosts: new URL(api.url).host });
  await press("Save");
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await gateway.run("toolkits.create", { name: "typed" });
  const backend = { function_name: api.url, credential_provider_name: "typed" };
  await gateway.run("tools.register", { toolkit_id: "typed", name: "typed_call", ...backend });
  await go("credentials/typed");
  await press("Edit");
  await fill({ Prefix: "" });
  await (await secondPerson(gateway))("PATCH", "/api/v1/credentials/typed", { header: "X-Other" });
  await press("Save");
  await sees(/Header\s+X-Other\s+Secret/);
  await gateway.run("tools.call", { name: "typed_call", arguments: {} });
  expect(api.requests).toMatchObject([{ headers: { "x-other": "typed-secret" } }]);
  await press("Delete");
  await sees(/1 thing depends on it\s+tool\s+typed_call/);
  await gateway.run("tools.delete", { id: "typed_call" });
});

test("erasing what was typed over a stored variable keeps it, and only Remove takes one away", async () => {
  const gateway = await sharedGateway();
  const env = { A_TOKEN: "first-stored-secret", B_TOKEN: "second-stored-secret" };
  await gateway.run("servers.add", { name: "entries", command: process.execPath, env, enabled: false });
  const { page, fill, press } = await tabAt(gateway, "servers/entries");
  await press("Edit");
  for (const text of ["a slip", ""]) await fill({ "Environment variables: value 1": text });
  await press("Remove B_TOKEN");
  const [request] = await Promise.all([page.waitForRequest((each) => each.method() === "PATCH"), press("Save")]);
  expect(request.postDataJSON()).toEqual({ set_env: {}, remove_env: ["B_TOKEN"] });
  await request.response();
  expect((await gateway.run("servers.settings", { id: "entries" })).env).toEqual({ A_TOKEN: null });
  await gateway.run("servers.remove", { id: "entries" });
});

test("a connection is not said to work until it has, and says when it fails", async () => {
  const gateway = await sharedGateway();
  const api = await serveHttp(({ headers }, response) =>
    sendJson(response, {}, headers.authorization === "Bearer right-token" ? 200 : 401),
  );
  await gateway.run("toolkits.create", { name: "crm", credentials: "per-user" });
  await gateway.run("tools.register", { toolkit_id: "crm", name: "crm_find", function_name: api.url });
  const key = await gateway.key({ user: "cy", tools: ["crm_find"] });
  const { page, field, fill, press, submit, sees, refocus } = await tabAt(gateway, "connections", { key });
  const call = () => gateway.rest(key, "POST", "/mcp/tools/call", { name: "crm_find" }).then(refocus);
  await sees(/no account connected at:\s+@crm/);
  await press("Connect an account");
  await field("Server or toolkit").press("ArrowDown");
  await page.getByRole("option", { name: "@crm" }).click();
  await fill({ Token: "wrong-token" });
  await press("Connect", "Done");
  await sees(/@crm\s+cy\s+not tried yet/);
  await call();
  await sees(/cy\s+failing\s+\S/);
  await submit("Reconnect", { Token: "right-token" }, "Connect");
  await press("Done");
  await call();
  await sees(/cy\s+working/);
  await gateway.run("tools.delete", { id: "crm_find" });
});
