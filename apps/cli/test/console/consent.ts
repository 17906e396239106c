import { serveHttp } from "@postern/testkit/loopback";
import axe from "axe-core";
import { expect, onTestFinished } from "vitest";
import { oauthClient, signInGateway, toolsOf } from "../../../server/test/support/sign-in.js";
import { newTab, PHONE, test } from "../support/chromium.js";

const MARKUP = "<img src=x onerror=alert(1)><b id=planted>Editor</b>";

test("a browser that opened the console link lets clients in with one click, and returns to loopback or an app", async () => {
  const gateway = await signInGateway();
  const program = await serveHttp((_, response) => response.end("Back at the client"));
  const [loopback, app] = [`${program.url}/callback`, "editor://app/callback"];
  const metadata = { client_name: MARKUP, redirect_uris: [loopback, app] };
  const client = await oauthClient(gateway.url, { redirect: loopback, metadata });
  const { page, press, sees, field, row } = await newTab({ viewport: PHONE, colorScheme: "dark" });
  const expectTidy = async (title) => {
    await sees(title);
    await sees(`${MARKUP}\nThis name is its own claim`);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(PHONE.width);
    await page.evaluate(axe.source);
    expect(
      await page.evaluate("axe.run({ preload: false }).then((found) => found.violations.map(({ id }) => id))"),
    ).toEqual([]);
  };

  await page.goto(client.authorizeUrl());
  await expectTidy("Sign in to connect a client");
  await page.goto((await gateway.run("console", {})).url);
  await sees("Overview");
  // A client's link comes from another site, so the session's strict cookie is not sent with it.
  await page.goto("about:blank");
  await page.evaluate((url) => globalThis.location.assign(url), client.authorizeUrl());
  await page.waitForURL(/\/oauth\/consent/);
  await expectTidy("The gateway's operator");
  await field("wipe").uncheck();
  await press("Allow");
  await page.waitForURL(`${loopback}?*`);
  const { access_token } = (await client.exchange(new URL(page.url()).searchParams.get("code"))).json;
  expect(await toolsOf(gateway.mcpUrl, access_token)).toEqual(["app_version", "look"]);

  await page.goto(`${gateway.url}/#/clients`);
  await press(row("Editor").getByRole("button"), "Revoke");
  await sees("No client has signed in.");
  expect(await toolsOf(gateway.mcpUrl, access_token)).toBe(401);

  await page.goto("about:blank");
  const mistyped = client.authorizeUrl({ resource: `${gateway.url}/servers/absent/mcp` });
  await page.evaluate((url) => globalThis.location.assign(url), mistyped);
  await sees("Nothing is served at");
  await page.getByRole("link", { name: "Tell the client" }).click();
  await page.waitForURL(`${loopback}?error=invalid_target*`);

  // In a tab of its own: Chromium asks whether to open the app, and that tab then takes no input.
  const other = await page.context().newPage();
  onTestFinished(() => other.close());
  await other.goto(client.authorizeUrl({ redirect_uri: app }));
  await other.waitForURL(/\/oauth\/consent/);
  const leaving = other.waitForRequest((request) => request.url().startsWith(`${app}?code=`));
  await other.getByRole("button", { name: "Allow" }).click({ noWaitAfter: true });
  await leaving;
});
