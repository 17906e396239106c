import { randomUUID } from "node:crypto";
import { browserOf } from "@postern/testkit/browser";
import { callTool, connectClient, ERAS, textOf } from "@postern/testkit/clients";
import { startIssuer } from "@postern/testkit/issuer";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { protectedUpstream } from "@postern/testkit/protected-upstream";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { databaseOf, storedText } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { times } from "../support/toolkit.js";

const CALLBACK = /\/api\/v1\/oauth\/callback\?/;

async function gatewayWith(config, home) {
  const gateway = await startGateway({ config, home });
  const key = await gateway.key({ name: `key-${randomUUID()}` });
  const link = async () => (await gateway.run("servers.login", { id: "up" })).url;
  return {
    ...gateway,
    link,
    logIn: async (person = "ada") => browserOf(person).open(await link()),
    status: async () => (await gateway.run("servers.list", {})).find(({ id }) => id === "up").status,
    say: async (name) =>
      textOf((await gateway.rest(key, "POST", "/mcp/tools/call", { name: `mcp__up__${name}` })).json),
    restart: () => gateway.close().then(() => gatewayWith(config, gateway.home)),
  };
}

async function start({ settings, metadata, config, ...options } = {}) {
  const issuer = await startIssuer({ metadata });
  const upstream = await protectedUpstream(issuer, options);
  const gateway = await gatewayWith({ ...config, tools: { up: { url: upstream.url, ...settings } } });
  return { issuer, upstream, gateway };
}

async function loggedIn(options) {
  const parts = await start(options);
  expect((await parts.gateway.logIn()).text).toContain("Connected");
  return parts;
}

/** Makes the upstream refuse every access token that has been given so far. */
function expireTokens({ issuer, upstream }) {
  const given = issuer.exchanges.map(({ body }) => body?.access_token);
  upstream.refuse = (token) => given.includes(token);
}

const paramsOf = (url) => Object.fromEntries(new URL(url).searchParams);
const registrations = (issuer) => issuer.exchanges.filter(({ path }) => path === "/reg");

describe("logging in to an upstream", () => {
  test("a server that needs a login says so, and the others serve meanwhile", async () => {
    const upstream = await protectedUpstream(await startIssuer());
    const other = await rawUpstream({ tools: [tool("ping")] });
    const gateway = await gatewayWith({ tools: { up: { url: upstream.url }, other: other.settings } });
    expect(await gateway.run("servers.list", {})).toMatchObject([
      { status: "needs_login", error: expect.stringContaining("postern servers login up") },
      { status: "connected" },
    ]);
    const client = await connectClient("modern", `${gateway.url}/mcp`, await gateway.key());
    expect(textOf(await callTool(client, "mcp__other__ping"))).toBe("ping");
  });

  test.each(["sse", undefined])("so does one of HTTP+SSE, with the transport %s", async (transport) => {
    const { url } = await serveHttp(({ method }, response) =>
      method === "GET" ? sendJson(response, {}, 401, { "www-authenticate": "Bearer" }) : sendJson(response, {}, 405),
    );
    expect(await (await gatewayWith({ tools: { up: { url, transport } } })).status()).toBe("needs_login");
  });

  test("a login serves both eras, and survives a restart and a refresh", async () => {
    const parts = await loggedIn();
    expect(await parts.gateway.status()).toBe("connected");
    for (const era of ERAS) {
      const client = await connectClient(era, `${parts.gateway.url}/mcp`, await parts.gateway.key());
      expect(textOf(await callTool(client, "mcp__up__whoami"))).toBe("ada");
    }
    let gateway = parts.gateway;
    for (const refreshes of [0, 1, 2]) {
      gateway = await gateway.restart();
      expect(await gateway.say("whoami")).toBe("ada");
      expect(parts.issuer.grants("refresh_token")).toHaveLength(refreshes);
      expireTokens(parts);
    }
  });

  test("it asks with PKCE, for the resource and the scopes of the challenge, to come back under external_url", async () => {
    const { gateway, upstream } = await start({ config: { api: { external_url: "https://postern.test" } } });
    expect(paramsOf(await gateway.link())).toMatchObject({
      code_challenge_method: "S256",
      resource: upstream.url,
      scope: "read offline_access",
      redirect_uri: "https://postern.test/api/v1/oauth/callback",
    });
  });

  test("tokens are encrypted at rest, and scrubbed from results, logs and the audit log", async () => {
    const { gateway, issuer } = await loggedIn();
    expect(await gateway.say("echo")).toBe("You sent [redacted]");
    const { access_token, refresh_token } = issuer.grants("authorization_code")[0].body;
    const shown = [await gateway.events(), await gateway.run("connections.list", {}), gateway.logs];
    for (const secret of [access_token, refresh_token, registrations(issuer)[0].body.client_secret])
      expect((await storedText(gateway.home)) + JSON.stringify(shown)).not.toContain(secret);
  });

  test("a callback works once", async () => {
    const { gateway } = await start();
    const { url } = await browserOf("ada").open(await gateway.link(), { stopAt: CALLBACK });
    expect([(await fetch(url)).status, (await fetch(url)).status]).toEqual([200, 404]);
  });

  test("logging out deletes the login", async () => {
    const { gateway } = await loggedIn();
    await gateway.run("servers.logout", { id: "up" });
    expect(await gateway.status()).toBe("needs_login");
    expect(await (await gateway.restart()).run("connections.list", {})).toEqual([]);
  });

  test("a login does not follow a server to a new URL, nor come back with the old one", async () => {
    const issuer = await startIssuer();
    const [first, second] = [await protectedUpstream(issuer), await protectedUpstream(issuer)];
    const gateway = await gatewayWith({});
    await gateway.run("servers.add", { name: "up", url: first.url });
    await gateway.logIn();
    for (const { url } of [second, first])
      expect(await gateway.run("servers.update", { id: "up", url })).toMatchObject({ status: "needs_login" });
    expect(second.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });
});

describe("refreshing", () => {
  test("five calls on an expired token make one refresh, which is stored before it is used", async () => {
    const parts = await loggedIn();
    const { gateway, issuer, upstream } = parts;
    const { db } = await databaseOf(gateway.home);
    const stored = () => db.selectFrom("accounts").select("sealed").executeTakeFirst();
    const before = await stored();
    const expired = issuer.grants("authorization_code")[0].body.access_token;
    const atUses = [];
    upstream.refuse = (token) => {
      if (token !== expired) atUses.push(stored());
      return token === expired;
    };
    expect(await times(5, () => gateway.say("whoami"))).toEqual(Array(5).fill("ada"));
    expect(issuer.grants("refresh_token")).toMatchObject([{ params: { resource: upstream.url } }]);
    expect(await atUses[0]).not.toEqual(before);
  });

  test("a token near its end is refreshed before the server has to refuse it", async () => {
    const { gateway, issuer, upstream } = await loggedIn();
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 570_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect(await times(5, () => gateway.say("whoami"))).toEqual(Array(5).fill("ada"));
    const refreshed = issuer.grants("refresh_token").map(({ body }) => body.access_token);
    expect([...new Set(upstream.calls.map(({ token }) => token))]).toEqual(refreshed);
  });

  test("an issuer that is down loses no login", async () => {
    const parts = await loggedIn();
    expireTokens(parts);
    parts.issuer.down = true;
    expect(await parts.gateway.say("whoami")).toContain("can't be refreshed");
    parts.issuer.down = false;
    await expect.poll(() => parts.gateway.say("whoami")).toBe("ada");
  });

  test.each(["RefreshToken", "Client"])("an issuer that has lost the %s needs a new login", async (model) => {
    const parts = await loggedIn();
    expireTokens(parts);
    parts.issuer.forget(model);
    expect(await parts.gateway.say("whoami")).toContain("postern servers login up");
    await expect.poll(parts.gateway.status).toBe("needs_login");
    await parts.gateway.logIn("bob");
    expect(await parts.gateway.say("whoami")).toBe("bob");
  });
});

describe("scopes", () => {
  test("a step-up keeps the scopes that were held, and ends with the login", async () => {
    const { gateway } = await loggedIn();
    expect(await gateway.say("write")).toContain("needs more scopes");
    expect(await gateway.say("whoami")).toBe("ada");
    await gateway.logIn();
    expect(await gateway.say("write")).toBe("ada wrote");
    expect(await gateway.run("connections.list", {})).toMatchObject([
      { user: null, scope: "read offline_access write" },
    ]);
    await gateway.run("servers.logout", { id: "up" });
    expect(paramsOf(await gateway.link()).scope).toBe("read offline_access");
  });

  test("oauth_scopes takes the place of the server's", async () => {
    const { gateway } = await loggedIn({ settings: { oauth_scopes: ["read", "write"] } });
    expect(await gateway.say("write")).toBe("ada wrote");
  });

  test("after three logins that did not help, no more are asked for", async () => {
    const { gateway } = await start({ writeScope: "never-given" });
    const said = [];
    for (let logins = 0; logins < 3; logins++) said.push(await gateway.logIn().then(() => gateway.say("write")));
    expect(said.map((text) => text.includes("servers login"))).toEqual([true, true, false]);
    expect(said[2]).toContain("after 3 logins");
  });
});

describe("clients", () => {
  test("a client registers once, and again if its last login never came back", async () => {
    const { gateway, issuer } = await loggedIn();
    await gateway.logIn();
    expect(registrations(issuer)).toHaveLength(1);
    issuer.forget("Client");
    expect((await gateway.logIn()).text).toContain("invalid_client");
    expect((await gateway.logIn()).text).toContain("Connected");
  });

  test("it registers for a way of authenticating that the issuer has", async () => {
    const { issuer } = await loggedIn({ metadata: { token_endpoint_auth_methods_supported: ["none"] } });
    expect(registrations(issuer)).toMatchObject([{ body: { token_endpoint_auth_method: "none" } }]);
  });

  test("a pre-registered client is used, and never shown to another issuer", async () => {
    const client = { client_id: "ours", client_secret: "our-secret" };
    const settings = { oauth_client_id: "ours", oauth_client_secret: "our-secret" };
    const { gateway, issuer, upstream } = await start({ settings });
    issuer.addClient({ ...client, redirect_uris: [`${gateway.url}/api/v1/oauth/callback`] });
    await gateway.logIn();
    expect([await gateway.say("whoami"), registrations(issuer)]).toEqual(["ada", []]);
    upstream.issuer = await startIssuer();
    await expect(gateway.link()).rejects.toThrow(`its client is registered at ${issuer.url}`);
  });

  test("client_metadata_url is the client's id where the issuer takes one, and Postern serves such a document", async () => {
    const client_id = "https://postern.test/api/v1/oauth/client.json";
    const { gateway, issuer } = await start({
      config: { api: { external_url: "https://postern.test" } },
      settings: { client_metadata_url: client_id },
    });
    expect(paramsOf(await gateway.link()).client_id).toBe(registrations(issuer)[0].body.client_id);
    issuer.metadata.client_id_metadata_document_supported = true;
    const asked = paramsOf(await gateway.link());
    expect(asked.client_id).toBe(client_id);
    const { json } = await gateway.rest(undefined, "GET", "/api/v1/oauth/client.json");
    expect(json).toMatchObject({ client_id, client_name: "Postern", redirect_uris: [asked.redirect_uri] });
  });
});

describe("issuer checks", () => {
  test.each([
    ["advertises no PKCE", { code_challenge_methods_supported: undefined }, "does not advertise PKCE"],
    ["advertises only plain PKCE", { code_challenge_methods_supported: ["plain"] }, "does not advertise PKCE"],
    ["calls itself something else", { issuer: "http://127.0.0.1/other" }, /issuer/i],
    ["has an endpoint without TLS", { token_endpoint: "http://issuer.invalid/token" }, "is not https"],
  ])("an issuer that %s is refused", async (_, metadata, message) => {
    const { gateway, issuer } = await start({ metadata });
    await expect(gateway.link()).rejects.toThrow(message);
    expect(registrations(issuer)).toEqual([]);
  });

  test("metadata of another resource is refused", async () => {
    const { gateway } = await start({ resource: "http://127.0.0.1/other" });
    await expect(gateway.link()).rejects.toThrow("another resource");
  });

  test("a server that names another issuer than oauth_issuer is refused, and that one is not asked", async () => {
    const { gateway, issuer } = await start({ settings: { oauth_issuer: (await startIssuer()).url } });
    await expect(gateway.link()).rejects.toThrow("not its oauth_issuer");
    expect(issuer.exchanges).toEqual([]);
  });

  test.each([
    ["another iss", (query) => query.set("iss", "http://127.0.0.1/other")],
    ["no iss", (query) => query.delete("iss")],
    ["another state", (query) => query.set("state", "other")],
  ])("a code that comes back with %s is never redeemed", async (_, change) => {
    const { gateway, issuer } = await start();
    const callback = new URL((await browserOf("ada").open(await gateway.link(), { stopAt: CALLBACK })).url);
    change(callback.searchParams);
    expect((await fetch(callback)).ok).toBe(false);
    expect(issuer.grants("authorization_code")).toEqual([]);
  });

  test("a server that moves to another issuer gets a new client, and the old tokens do not go there", async () => {
    const { gateway, issuer, upstream } = await loggedIn();
    upstream.issuer = await startIssuer();
    expect(await gateway.say("whoami")).toContain("needs a login");
    await gateway.logIn("bob");
    expect(await gateway.say("whoami")).toBe("bob");
    expect(registrations(upstream.issuer)).toHaveLength(1);
    expect(upstream.issuer.grants("refresh_token")).toEqual([]);
    expect(issuer.grants("refresh_token")).toHaveLength(1);
  });
});
