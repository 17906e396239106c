import { serveHttp } from "@postern/testkit/loopback";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect } from "vitest";
import { consoleGateway, gatewayWithIssuer } from "../../../server/test/support/console.js";
import { newTab, sharedGateway, tabAt, test } from "../support/chromium.js";

/** Runs in a page. */
async function postForm({ address, credentials, fields }) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  const response = await fetch(address, { method: "POST", credentials, body });
  return response.json();
}

test("a script in a signed-in page registers a server by a form, and one from another origin can't", async () => {
  const gateway = await consoleGateway();
  const { command, args } = (await rawUpstream({ tools: [tool("find")] })).settings;
  const fields = { name: "ours", transport: "stdio", command, args: JSON.stringify(args), env: '{"ROOT":"/srv"}' };
  const { page, sees } = await newTab();
  await page.goto((await gateway.run("console", {})).url);
  await sees("Sign out");
  const post = (address, credentials) => page.evaluate(postForm, { address, credentials, fields });
  expect(await post("/api/mcp/servers", "same-origin")).toMatchObject({ id: "ours", status: "connected" });
  expect(await page.evaluate("document.cookie")).toBe("");

  // Another port is the same site, so the browser does send the cookie.
  const other = await serveHttp((_, response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>"));
  await page.goto(other.url);
  expect(other.requests[0].headers.cookie).toContain("postern_session");
  const headers = { cookie: other.requests[0].headers.cookie, "sec-fetch-site": "same-origin" };
  expect((await fetch(`${gateway.url}/api/mcp/servers`, { headers })).status).toBe(401);
  fields.name = "theirs";
  for (const credentials of ["same-origin", "include"])
    await expect(post(`${gateway.url}/api/mcp/servers`, credentials)).rejects.toThrow("Failed to fetch");
  expect(await gateway.run("servers.list", {})).toMatchObject([{ id: "ours" }]);
});

test("pages and buttons follow the key's scopes, and go when it is revoked", async () => {
  const gateway = await sharedGateway();
  const key = await gateway.key({ name: "viewer", scopes: ["approvals:read", "audit:read"], tools: [] });
  await gateway.rest(await gateway.key(), "POST", "/mcp/tools/call", { name: "wipe" });
  const { page, fill, press, sees, refocus } = await newTab();
  await page.goto(gateway.url);
  await fill({ Key: "pst_wrong" });
  await press("Sign in");
  await sees("That key is unknown, expired or revoked.");
  const refused = [];
  page.on("response", (response) => response.ok() || refused.push(response.url()));
  await fill({ Key: key });
  await press("Sign in");
  await sees("Held because");
  await expect
    .poll(() => page.getByRole("navigation").getByRole("link").allTextContents())
    .toEqual(["Approvals1", "Rules", "Audit"]);
  expect(await page.getByRole("button").allTextContents()).toEqual(["Skip to content", "", "Sign out"]);
  await page.goto(`${gateway.url}/#/keys`);
  await sees("This key's scopes don't reach this page.");
  expect(refused).toEqual([]);

  await gateway.run("keys.revoke", { name: "viewer" });
  await refocus();
  await sees("Sign in to Postern");
});

test("rotating the key that one is signed in with shows its new secret, and signing out ends the session", async () => {
  const gateway = await consoleGateway();
  const { page, press, sees } = await tabAt(gateway, "keys");
  await press("Rotate", "Rotate", "Copy key");
  await sees("Copy snippet");
  const key = await page.evaluate("navigator.clipboard.readText()");
  expect((await gateway.rest(key, "GET", "/api/v1/keys")).status).toBe(200);
  await sees(key);
  expect(await page.evaluate("fetch('/api/v1/keys').then(({ status }) => status)")).toBe(200);
  await press("Done", "Sign out");
  await sees("Sign in to Postern");
  expect(await page.context().cookies()).toEqual([]);
});

test("a person signs in at the issuer, and comes back to the page that they opened", async () => {
  const gateway = await gatewayWithIssuer();
  const { page, fill, press, sees } = await newTab();
  await page.goto(`${gateway.url}/#/approvals`);
  await press("Sign in with your organisation");
  await fill({ Person: "ada" });
  await press("Continue");
  await page.waitForURL(`${gateway.url}/#/approvals`);
  await sees(/oidc:ada.*Nothing is waiting/s);
});

test("a gateway that has gone away is said to have", async () => {
  const gateway = await consoleGateway();
  const { sees, refocus } = await tabAt(gateway, "credentials");
  await sees("No credentials yet.");
  await gateway.close();
  await refocus();
  await sees(/The gateway can't be reached.\s+Try again/);
});
