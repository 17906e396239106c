import { browserOf } from "@postern/testkit/browser";
import { expect, test } from "vitest";
import { consoleGateway, gatewayWithIssuer } from "../support/console.js";
import { rowsOf, storedText } from "../support/database.js";
import { skipMinutes } from "../support/gated.js";

const SESSION = "/api/v1/session";
const OURS = { "sec-fetch-site": "same-origin" };

async function ask({ url }, cookie, method, path, body, headers = OURS) {
  const response = await fetch(url + path, { method, headers: { cookie, ...headers }, body: JSON.stringify(body) });
  const [set = ""] = response.headers.getSetCookie();
  return { status: response.status, set, cookie: set.split(";")[0], json: await response.json() };
}

const signIn = (gateway, proof, cookie = "") => ask(gateway, cookie, "POST", SESSION, proof);
const statusWith = async (gateway, cookie) => (await ask(gateway, cookie, "GET", "/api/v1/tools")).status;
const linkIn = ({ url }) => url.split("/#/link/")[1];

async function signedIn(keyInput, options) {
  const gateway = await consoleGateway(options);
  const key = await gateway.key({ name: "ops", scopes: ["admin"], ...keyInput });
  return { gateway, key, ...(await signIn(gateway, { key })) };
}

test("a key is exchanged for a cookie that scripts can't read, with that key's scopes", async () => {
  const { gateway, key, set, cookie, json } = await signedIn({ scopes: ["tools:read"], tools: [] });
  expect(json).toEqual({ caller: { name: "ops", scopes: ["tools:read"], user: null }, oidc: false });
  expect(set).toMatch(/^postern_session=[\w-]{32}; Max-Age=4[23]\d{3}; Path=\/; HttpOnly; SameSite=Strict$/);
  expect(await statusWith(gateway, cookie)).toBe(200);
  expect((await ask(gateway, cookie, "GET", "/api/v1/keys")).status).toBe(403);
  expect(await gateway.events({ category: "auth" })).toMatchObject([{ name: "sign_in", actor: "ops", status: "ok" }]);

  await gateway.close();
  const stored = await storedText(gateway.home);
  expect(stored).toContain((await rowsOf(gateway.home)).browser_sessions[0].hash);
  for (const secret of [key, cookie.split("=")[1]]) expect(stored).not.toContain(secret);
});

test("behind HTTPS the cookie is secure, and bound to its host", async () => {
  const { gateway, set, cookie } = await signedIn({}, { config: { api: { external_url: "https://mcp.example" } } });
  expect(set).toMatch(/^__Host-postern_session=.*; Path=\/; HttpOnly; Secure; SameSite=Strict$/);
  expect(await statusWith(gateway, cookie)).toBe(200);
  expect(await statusWith(gateway, cookie.replace("__Host-", ""))).toBe(401);
});

test.each([
  [{ key: "pst_unknown" }, 401],
  [{ key: "" }, 401],
  [{ link: "unknown" }, 401],
  [{}, 400],
  [{ key: 1 }, 400],
])("signing in with %j gives %i and no cookie", async (proof, status) => {
  expect(await signIn(await consoleGateway(), proof)).toMatchObject({ status, set: "" });
});

test.each([
  ["its key is revoked", ({ gateway }) => gateway.run("keys.revoke", { name: "ops" })],
  ["its key is rotated", ({ gateway }) => gateway.run("keys.rotate", { name: "ops" })],
  ["its key expires", () => skipMinutes(61), { expires: "1h" }],
  ["its time is up", () => skipMinutes(12 * 60 + 1)],
  ["its browser signs out", ({ gateway, cookie }) => ask(gateway, cookie, "DELETE", SESSION)],
  ["its browser signs in again", ({ gateway, key, cookie }) => signIn(gateway, { key }, cookie)],
])("a session ends when %s", async (_, end, keyInput = {}) => {
  const session = await signedIn(keyInput);
  const { gateway, cookie } = session;
  expect(await statusWith(gateway, cookie)).toBe(200);
  await end(session);
  expect(await statusWith(gateway, cookie)).toBe(401);
  expect((await ask(gateway, cookie, "GET", SESSION)).json.caller).toBeNull();
});

test("a session outlasts a restart, and so does a sign-out", async () => {
  const { gateway, key, cookie } = await signedIn();
  const other = (await signIn(gateway, { key })).cookie;
  expect((await ask(gateway, other, "DELETE", SESSION)).set).toMatch(/^postern_session=; Max-Age=0/);
  await gateway.close();
  const again = await consoleGateway({ home: gateway.home });
  expect([await statusWith(again, cookie), await statusWith(again, other)]).toEqual([200, 401]);
});

test("a key has at most a hundred sessions, and the oldest gives way", async () => {
  const { gateway, key, cookie } = await signedIn();
  const later = [];
  for (let count = 0; count < 100; count++) later.push((await signIn(gateway, { key })).cookie);
  expect([await statusWith(gateway, cookie), await statusWith(gateway, later[0])]).toEqual([401, 200]);
});

test("a write with a cookie must show that it comes from the console's origin", async () => {
  const { gateway, key, cookie } = await signedIn();
  for (const headers of [
    {},
    { origin: "http://127.0.0.1:1" },
    { origin: "https://elsewhere.example" },
    { origin: "null" },
    { "sec-fetch-site": "same-site", origin: gateway.url },
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "none" },
  ]) {
    for (const [method, path, body] of [
      ["POST", "/api/v1/panic", {}],
      ["POST", SESSION, { key }],
      ["DELETE", SESSION],
    ])
      expect((await ask(gateway, cookie, method, path, body, headers)).status, JSON.stringify(headers)).toBe(403);
  }
  const read = await ask(gateway, cookie, "GET", "/api/v1/keys", undefined, { "sec-fetch-site": "same-site" });
  expect(read.status).toBe(403);
  expect((await gateway.run("status", {})).emergency_stop).toBe(false);

  // Over plain HTTP to another machine, a browser sends only Origin.
  await ask(gateway, cookie, "POST", "/api/v1/panic", {}, { origin: gateway.url });
  expect((await gateway.run("status", {})).emergency_stop).toBe(true);
});

test("a cookie opens no MCP endpoint, and does not stand in for a bad key", async () => {
  const { gateway, cookie } = await signedIn({}, { config: { api: { mcp_server: { enabled: true } } } });
  const list = { jsonrpc: "2.0", id: 1, method: "tools/list" };
  for (const path of ["/mcp", "/api/v1/mcp"]) expect((await ask(gateway, cookie, "POST", path, list)).status).toBe(401);
  const withKey = { ...OURS, authorization: "Bearer pst_unknown" };
  expect((await ask(gateway, cookie, "GET", "/api/v1/keys", undefined, withKey)).status).toBe(401);
});

test("a link works once and not for long, and the operator's session can't make another", async () => {
  const gateway = await consoleGateway();
  const [link, late] = [linkIn(await gateway.run("console", {})), linkIn(await gateway.run("console", {}))];
  const { cookie, json } = await signIn(gateway, { link });
  expect(json.caller.scopes).toEqual(["admin"]);
  expect((await signIn(gateway, { link })).status).toBe(401);
  expect((await ask(gateway, cookie, "POST", "/api/v1/console-links")).status).toBe(403);
  skipMinutes(11);
  expect((await signIn(gateway, { link: late })).status).toBe(401);
});

test("a key's link signs in as that key, and only while it works", async () => {
  const { gateway, key } = await signedIn();
  const linkFor = async () => linkIn((await gateway.rest(key, "POST", "/api/v1/console-links")).json);
  const [first, second] = [await linkFor(), await linkFor()];
  expect((await signIn(gateway, { link: first })).json.caller.name).toBe("ops");
  await gateway.run("keys.revoke", { name: "ops" });
  expect(await signIn(gateway, { link: second })).toMatchObject({ status: 401, set: "" });
});

test("signing in at the issuer gives a person's groups, and leads back to the page they wanted", async () => {
  const gateway = await gatewayWithIssuer();
  const ada = browserOf("ada");
  const wanted = new URLSearchParams({ page: "conversations/chan%3Aops" });
  const { url } = await ada.open(`${gateway.url}${SESSION}/oidc?${wanted}`, { stopAt: /#/ });
  expect(url).toBe(`${gateway.url}/#/conversations/chan%3Aops`);
  expect(JSON.parse((await ada.open(gateway.url + SESSION)).text)).toEqual({
    caller: { name: "oidc:ada", user: "ada", scopes: ["approvals:read", "approvals:write"] },
    oidc: true,
  });
  const statusAt = async (path) => (await ada.open(gateway.url + path)).status;
  expect([await statusAt("/api/v1/approvals"), await statusAt("/api/v1/keys")]).toEqual([200, 403]);
  skipMinutes(11);
  expect(await statusAt("/api/v1/approvals")).toBe(401);
});

test("a person's session ends with the configuration that admitted them", async () => {
  const gateway = await gatewayWithIssuer();
  const ada = browserOf("ada");
  const { url: callback } = await ada.open(`${gateway.url}${SESSION}/oidc`, { stopAt: /callback\?/ });
  const seen = [];
  await ada.open(callback, { onPage: ({ headers }) => seen.push(...headers.getSetCookie()) });
  const cookie = seen[0].split(";")[0];
  await gateway.close();

  const { oidc } = gateway.config.auth;
  for (const [groups, status] of [
    [oidc.groups, 200],
    [[], 401],
  ]) {
    const again = await consoleGateway({ home: gateway.home, config: { auth: { oidc: { ...oidc, groups } } } });
    expect((await ask(again, cookie, "GET", "/api/v1/approvals")).status).toBe(status);
    await again.close();
  }
});

test("nobody is signed in by no group, another's trip or an issuer that is down, and a page says why", async () => {
  const gateway = await gatewayWithIssuer();
  const start = `${gateway.url}${SESSION}/oidc`;
  const eve = browserOf("eve");
  const cutOff = await gatewayWithIssuer();
  cutOff.issuer.down = true;
  expect((await eve.open(`${cutOff.url}${SESSION}/oidc`)).text).toContain("<h1>That did not work");

  expect(await eve.open(start)).toMatchObject({ status: 403, text: expect.stringContaining("none of the groups") });
  const { url: callback } = await browserOf("ada").open(start, { stopAt: /callback\?/ });
  expect((await eve.open(callback)).status).toBe(403);
  expect(JSON.parse((await eve.open(gateway.url + SESSION)).text).caller).toBeNull();
});
