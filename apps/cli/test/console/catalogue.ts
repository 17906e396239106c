import { tempFolder } from "@postern/testkit/folders";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { npmRegistry, serverScript } from "@postern/testkit/package-registries";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { strictMechanismsHere } from "@postern/testkit/sandboxes";
import { expect, onTestFinished, vi } from "vitest";
import { PHONE, secondPerson, sharedGateway, tabAt, test } from "../support/chromium.js";

const TOKEN = "x7k2q9w4z8v1b5n3m6c4d8f2";

/** The shared gateway, without the server `id` once the test has ended, and a second administrator. */
async function gatewayFor(id, settings) {
  const gateway = await sharedGateway();
  if (settings) await gateway.run("servers.add", { name: id, ...settings });
  onTestFinished(async () => {
    if ((await gateway.run("servers.list", {})).some((each) => each.id === id))
      await gateway.run("servers.remove", { id });
  });
  const other = await secondPerson(gateway, { name: `other-${id}` });
  return { gateway, other, path: `/api/mcp/servers/${id}` };
}

test("a mistyped path is shown as it is, and mending it keeps the stored secrets and another's edit", async () => {
  const script = `${tempFolder()}/sevrer.mjs`;
  const { gateway, other, path } = await gatewayFor("typo");
  const { page, field, fill, press, submit, sees, refocus } = await tabAt(gateway, "servers");
  await submit("Add server", { Name: "typo" }, "Add");
  await sees("Give a URL here, or a command below.");
  await fill({ Command: process.execPath, Arguments: `${script}\n--token\n${TOKEN}` });
  await press("Add to Environment variables");
  await fill({ "Environment variables: name 1": "API_TOKEN", "Environment variables: value 1": TOKEN });
  await press("Add");
  await sees(/typo\s+down/);
  await sees(`Cannot find module '${script}'`);
  await expect.poll(() => page.getByText("It was added, but is down").count()).toBe(0);

  await press("Edit");
  expect([await field("Argument 1").inputValue(), await field("Argument 3").inputValue()]).toEqual([script, ""]);
  expect(await page.content()).not.toContain(TOKEN);
  await press("Add to Environment variables");
  await fill({
    "Argument 1": `${script}.js`,
    "Environment variables: name 2": "B",
    "Environment variables: value 2": "2",
  });
  await other("PATCH", path, { set_env: { THEIR_TOKEN: `${TOKEN}0` } });
  await refocus();
  await field("Environment variables: name 3").waitFor();
  await press("Save");
  await expect
    .poll(() => gateway.run("servers.settings", { id: "typo" }))
    .toMatchObject({
      args: [`${script}.js`, "--token", null],
      env: { API_TOKEN: null, B: "2", THEIR_TOKEN: null },
    });

  await press("Edit");
  await fill({ "Argument 2": "--key" });
  await other("PATCH", path, { remove_args: [0] });
  await press("Save");
  await sees("Someone else has changed them meanwhile.");
  expect((await gateway.run("servers.settings", { id: "typo" })).args).toEqual(["--token", null]);
  await press("Cancel", page.getByRole("tab", { name: "Log" }));
  await sees(/stderr\s.*bad option: --token/);
});

test("an imported server's held change is never green or on, Accept covers only what was read, and Remove names its users", async () => {
  const upstream = await rawUpstream({ tools: [tool("find")] });
  const { gateway, other, path } = await gatewayFor("pinned");
  const { page, button, field, link, row, press, sees, refocus } = await tabAt(gateway, "servers");
  const buffer = Buffer.from(JSON.stringify({ mcpServers: { pinned: upstream.settings } }));
  await press("Import a file");
  await field("Choose a file").setInputFiles({ name: "mcp.json", mimeType: "application/json", buffer });
  await press("Preview");
  await sees("would add");
  await press("Import", "Done");
  await gateway.ready();

  async function change(required) {
    upstream.tools = [tool("find", { inputSchema: { type: "object", required } })];
    await other("POST", `${path}/reconnect`);
    await refocus();
  }
  await change(["first"]);
  await sees(/pinned\s+changes held/);
  expect(await row("pinned").locator(".badge.good").count()).toBe(0);
  await link("pinned").click();
  await sees(/mcp__pinned__find\s+held/);
  await link("Review").click();
  await sees(/\+.*first/);
  await change(["password"]);
  await sees("has changed again since you opened this");
  expect([await button("Accept").count(), await page.getByText("password").count()]).toEqual([0, 0]);
  await press("Show it");
  await sees(/\+.*password/);
  await press("Accept");
  await sees(/pinned\s+connected/);

  await other("POST", `${path}/disable`, { reason: "Leaking" });
  await refocus();
  await sees(/Switched off by other-pinned.*: Leaking/);
  await gateway.key({ name: "finder", tools: ["mcp__pinned__*"] });
  await press("Switch on", "Remove");
  await sees(/depends on it\s+key\s+finder/);
  await press("Remove");
  await sees("The MCP servers behind the gateway.");
});

test("tools are paged and filtered in the address, follow another's switch, and can be overridden, on a phone", async () => {
  const tools = Array.from({ length: 120 }, (_, n) => tool(`list_the_stock_of_warehouse_${100 + n}`));
  const { gateway, other } = await gatewayFor("inventory", (await rawUpstream({ tools })).settings);
  const name = "mcp__inventory__list_the_stock_of_warehouse_219";
  const { page, field, link, fill, press, submit, sees, refocus } = await tabAt(gateway, "tools?server=inventory", {
    viewport: PHONE,
  });
  await press("Next page");
  await sees("51–100 of 120");
  await other("POST", `/api/v1/tools/${name}/disable`, { reason: "Too slow" });
  await field("State").selectOption("off");
  await page.reload();
  await sees(/warehouse_219.*Switched off by other-inventory.*: Too slow/s);
  const { x, width } = await link(name).boundingBox();
  expect(x + width).toBeLessThanOrEqual(PHONE.width);
  await press(field(`Enable ${name}`));
  await sees("No tool matches that.");
  await page.goBack();
  await fill({ "Search tools": "219" });
  await link(name).click();

  await submit("Override", { "Name for clients": "stock", "Time limit": "5m" });
  await sees(/stock\s+on/);
  expect(await link("Its calls in Audit").getAttribute("href")).toBe(`#/audit?name=${name}`);
  await submit("Edit override", { "Time limit": "" });
  await expect.poll(() => gateway.run("overrides.list", {})).toMatchObject([{ name: "stock", timeout: null }]);
  await other("POST", "/api/v1/tools/stock/disable", {});
  await refocus();
  await sees(/stock\s+off/);
  expect(await page.getByRole("button", { name: "Call", exact: true }).count()).toBe(0);
});

async function registryWithNotes() {
  const npm = await npmRegistry();
  for (const variable of ["npm_config_registry", "NPM_CONFIG_REGISTRY"]) vi.stubEnv(variable, npm.url);
  onTestFinished(() => void vi.unstubAllEnvs());
  npm.publish({ name: "notes", version: "1.0.0", bin: "index.js" }, { "index.js": serverScript({ find: "Finds." }) });
  return npm;
}

test("an installation asks for what its entry needs, and shows its progress", async () => {
  const npm = await registryWithNotes();
  const environmentVariables = [{ name: "PHRASE", isRequired: true, isSecret: true }];
  const published = { registryType: "npm", identifier: "notes", version: "1.0.0", transport: { type: "stdio" } };
  const entry = { name: "com.acme/notes", version: "1.0.0", packages: [{ ...published, environmentVariables }] };
  const { gateway } = await gatewayFor("notes");
  const { page, fill, press, sees } = await tabAt(gateway, "servers");
  await press("Install");
  await page.getByText("More settings").press("Enter");
  await fill({ "server.json": JSON.stringify(entry) });
  await press("Install");
  await sees("It needs a value for PHRASE.");

  let download: (() => void) | undefined;
  npm.gate.open = new Promise<void>((resolve) => {
    download = resolve;
  });
  await fill({ PHRASE: "blue horse" });
  await press("Install");
  await sees("Downloading npm:notes@1.0.0");
  expect(await page.evaluate("JSON.stringify(sessionStorage)")).not.toContain("blue horse");
  download?.();
  await page.getByRole("link", { name: "mcp__notes__find" }).waitFor();
  expect((await gateway.run("servers.settings", { id: "notes" })).env).toEqual({ PHRASE: null });
});

test("an upgrade's changes are held, and accepted together", async () => {
  const npm = await registryWithNotes();
  const { gateway } = await gatewayFor("upgraded");
  const script = serverScript({ find: "Finds more.", list: "Lists." });
  npm.publish({ name: "notes", version: "2.0.0", bin: "index.js" }, { "index.js": script });
  await gateway.run("servers.install", { source: "npm:notes@1.0.0", name: "upgraded" });
  const { page, link, press, sees } = await tabAt(gateway, "servers/upgraded");
  await press("Upgrade", "Upgrade");
  await sees(/From\s+\S*1\.0\.0\s+To\s+\S*2\.0\.0\s+To review, under Changes\s+.*find.*list/);
  await press("Done");
  await link("Review").press("Enter");
  await press("Accept all");
  await sees("Accept all 2 changes?");
  await press("Accept all");
  await sees("Its tools are as they were accepted.");
  expect(await gateway.run("servers.diff", { id: "upgraded" })).toEqual([]);
  expect(await page.locator(".toasts").innerText()).not.toContain("nothing done");
});

test.skipIf(strictMechanismsHere().length === 0)(
  "a refused host is allowed, beside one that another has just allowed",
  async () => {
    // This server's process connects to the test on loopback, which a strict sandbox refuses.
    const { settings } = await rawUpstream({ tools: [tool("find")] });
    const { gateway, other, path } = await gatewayFor("walled", { ...settings, sandbox: "strict" });
    const { field, press, sees } = await tabAt(gateway, "servers/walled?tab=sandbox");
    await press("Allow");
    await other("PATCH", path, { add_hosts: ["localhost:1"] });
    await press("Allow");
    await sees(/walled\s+connected.*May connect to\s+localhost:1\s.*allowed now/s);

    await press("Change");
    await field("Sandbox").selectOption("");
    await press("Save");
    await sees("Sandbox: standard");
  },
);

test("an OpenAPI import is previewed, and its tools are paged and searched by the gateway", async () => {
  const gateway = await sharedGateway();
  const paths = Object.fromEntries(
    Array.from({ length: 60 }, (_, n) => [`/bins/${n}`, { get: { operationId: `bin_${100 + n}`, responses: {} } }]),
  );
  const file = JSON.stringify({ openapi: "3.0.0", info: { title: "Bins", version: "1" }, paths });
  const { page, link, fill, press, sees } = await tabAt(gateway, "toolkits");
  await press("Import OpenAPI");
  await page.getByText("More settings").press("Enter");
  await fill({ Document: file, "Base URL": gateway.url, "Only these operations": "bin_100, bin_101" });
  await press("Preview");
  await sees(/To add\s+2/);
  await expect(gateway.run("toolkits.show", { id: "bins" })).rejects.toThrow("bins");
  await fill({ "Only these operations": "*" });
  await press("Import");
  await sees(/Added\s+60/);
  onTestFinished(() => gateway.run("toolkits.delete", { id: "bins", force: true }));
  await link("bins").press("Enter");
  await sees("1–50 of 60");
  await press("Next page");
  await sees(/bin_159.*51–60 of 60/s);
  await fill({ "Search tools": "bin_107" });
  await expect.poll(() => page.locator("tbody tr").allInnerTexts()).toEqual([expect.stringContaining("/bins/7")]);
});

test("an HTTP tool is made from a URL, a method and a list of arguments, and an edit keeps the rest of its request", async () => {
  const api = await serveHttp((_, response) => sendJson(response, { found: true }));
  const gateway = await sharedGateway();
  const other = await secondPerson(gateway);
  await gateway.run("toolkits.create", { name: "orders" });
  const { button, field, link, row, fill, press, sees, refocus } = await tabAt(gateway, "toolkits/orders");
  await press("New tool");
  await fill({ Name: "get_order", URL: `${api.url}/orders/{id}` });
  await field("Method").selectOption("GET");
  await press("Add an argument");
  await fill({ "Argument 1: name": "id" });
  await press("Save");
  await sees(`GET ${api.url}/orders/{id}`);

  await press(button("Edit", row("get_order")));
  await field("Method").selectOption("DELETE");
  await other("PATCH", "/mcp/tools/get_order", { http: { method: "GET", fixed: { shop: "north" } } });
  await refocus();
  await expect.poll(() => field("Request details").inputValue()).toContain("north");
  await press("Save");
  await sees(`DELETE ${api.url}`);
  await link("get_order").click();
  await fill({ id: "7" });
  await press("Call");
  await sees('"found": true');
  expect(api.requests).toMatchObject([{ method: "DELETE", url: "/orders/7?shop=north" }]);
});
