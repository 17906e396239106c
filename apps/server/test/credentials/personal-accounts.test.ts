import { browserOf } from "@postern/testkit/browser";
import { callTool, connectClient, ERAS, textOf } from "@postern/testkit/clients";
import { startIssuer } from "@postern/testkit/issuer";
import { sendJson } from "@postern/testkit/loopback";
import { protectedUpstream } from "@postern/testkit/protected-upstream";
import { attentive } from "@postern/testkit/questions";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { databaseOf, rowsOf, storedText } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { startToolkit, times } from "../support/toolkit.js";

const WHOAMI = "mcp__up__whoami";
const TOKENS = { ada: "personal-token-of-ada", bob: "personal-token-of-bob" };

const linkIn = (text) => /http\S+\/api\/v1\/connect\/\S+/.exec(text)?.[0];

/** Ada and Bob, each with a key and a browser. */
async function peopleAt(gateway) {
  const personOf = async (user) => {
    const key = await gateway.key({ name: user, user });
    const browser = browserOf(user);
    const rest = (...request) => gateway.rest(key, ...request);
    const say = async (name = WHOAMI) => textOf((await rest("POST", "/mcp/tools/call", { name })).json);
    const submit = (link, form, options) => browser.open(link, { form: { key, ...form }, ...options });
    const connect = async (form, name) => submit(linkIn(await say(name)), form);
    return { key, browser, rest, say, submit, connect };
  };
  return { ada: await personOf("ada"), bob: await personOf("bob") };
}

/** A per-user upstream, which is listed with a token of its own. */
async function start({ signIn = false, settings } = {}) {
  const issuer = await startIssuer({ people: { ada: { groups: ["dev"] }, bob: { groups: ["dev"] } } });
  const personal = { "listing-token": "lister", [TOKENS.ada]: "ada", [TOKENS.bob]: "bob" };
  const upstream = await protectedUpstream(issuer, { personal });
  const up = { url: upstream.url, credentials: "per-user", headers: { Authorization: "Bearer listing-token" } };
  const groups = [{ name: "dev", scopes: ["tools:call"], tools: ["*"] }];
  const auth = signIn ? { oidc: { issuer: issuer.url, client_id: "postern", groups } } : {};
  const config = { auth, tools: { up: { ...up, ...settings } } };
  const gateway = await startGateway({ config });
  issuer.addClient({ client_id: "postern", redirect_uris: [`${gateway.url}/api/v1/oauth/callback`] });
  return { issuer, upstream, gateway, config, ...(await peopleAt(gateway)) };
}

describe("a per-user upstream", () => {
  test("two people log in and reach it as themselves, in both eras and after a restart", async () => {
    const { gateway, config, ada, bob } = await start({ settings: { headers: {} } });
    await browserOf("lister").open((await gateway.run("servers.login", { id: "up" })).url);
    for (const person of [ada, bob]) expect((await person.connect()).text).toContain("Connected");
    expect(await times(8, (n) => [ada, bob][n % 2].say())).toEqual(Array(4).fill(["ada", "bob"]).flat());

    await gateway.close();
    const { url } = await startGateway({ config, home: gateway.home });
    for (const era of ERAS) {
      for (const [name, { key }] of Object.entries({ ada, bob })) {
        const client = await connectClient(era, `${url}/mcp`, key);
        expect(textOf(await callTool(client, WHOAMI))).toBe(name);
        expect((await client.getPrompt({ name: "mcp__up__greet" })).messages[0].content.text).toBe(name);
        expect(JSON.stringify(await client.listResources())).not.toContain("lister");
      }
    }
  });

  test("when only Bob has connected, Ada is asked to, and no other token is used for her", async () => {
    const { gateway, upstream, ada, bob } = await start();
    await bob.connect({ token: TOKENS.bob });
    expect(await bob.say()).toBe("bob");
    expect(linkIn(await ada.say())).toContain(gateway.url);
    expect(upstream.calls).toEqual([{ sub: "bob", token: TOKENS.bob }]);
    expect(await gateway.events({ search: WHOAMI, status: "denied" })).toHaveLength(2);
  });

  test("a key that is no person's can't call it", async () => {
    const { gateway, upstream } = await start();
    const admin = await gateway.key({ scopes: ["admin"] });
    expect(textOf((await gateway.rest(admin, "POST", "/mcp/tools/call", { name: WHOAMI })).json)).toContain("--user");
    expect(upstream.calls).toEqual([]);
  });

  test("a personal token is encrypted and scrubbed", async () => {
    const { gateway, ada } = await start();
    await ada.rest("POST", "/api/v1/connections", { target: "up", token: TOKENS.ada });
    expect(await ada.say("mcp__up__echo")).toBe("You sent [redacted]");
    expect((await storedText(gateway.home)) + JSON.stringify([await gateway.events(), gateway.logs])).not.toContain(
      TOKENS.ada,
    );
  });

  test("one person's bad token gets them a working link, and troubles nobody else", async () => {
    const { ada, bob } = await start();
    await ada.connect({ token: "a-mistyped-token" });
    await bob.connect({ token: TOKENS.bob });
    await ada.submit(linkIn(await ada.say()), {}, { stopAt: /\/auth\?/ });
    expect(await bob.say()).toBe("bob");
    await ada.connect({ token: TOKENS.ada });
    expect(await ada.say()).toBe("ada");
  });

  test("a connection says whether its token has worked, and a person is told where they can connect", async () => {
    const { ada } = await start();
    const list = async (path = "") => (await ada.rest("GET", `/api/v1/connections${path}`)).json;
    expect(await list("/targets")).toEqual([{ target: "up", connected: false }]);
    await ada.rest("POST", "/api/v1/connections", { target: "up", token: "a-mistyped-token" });
    await ada.say();
    expect(await list()).toMatchObject([{ status: "failing", error: expect.stringContaining("refused") }]);
    await ada.rest("POST", "/api/v1/connections", { target: "up", token: TOKENS.ada });
    await ada.say();
    expect([await list(), await list("/targets")]).toMatchObject([[{ status: "working" }], [{ connected: true }]]);
  });

  test("text that one person stores as a token is left in other people's results", async () => {
    const { upstream, ada, bob } = await start();
    upstream.personal["You sent"] = "ada";
    await Promise.all([ada.connect({ token: "You sent" }), bob.connect({ token: TOKENS.bob })]);
    expect(await ada.say("mcp__up__echo")).toBe("[redacted] [redacted]");
    expect(await bob.say("mcp__up__echo")).toBe("You sent [redacted]");
  });

  test("the accounts of a server that has left the file are kept, listed, and can be deleted", async () => {
    const { gateway, config, ada, bob } = await start({ settings: { headers: {} } });
    await browserOf("lister").open((await gateway.run("servers.login", { id: "up" })).url);
    await Promise.all([ada.connect({ token: TOKENS.ada }), bob.connect({ token: TOKENS.bob })]);
    const { up } = config.tools;
    const reload = async (tools) => {
      config.tools = tools;
      await gateway.run("reload", {});
      await gateway.ready();
    };
    await reload({});
    expect((await bob.rest("GET", "/api/v1/connections")).json).toMatchObject([{ target: "up", in_use: false }]);
    expect((await bob.rest("DELETE", "/api/v1/connections/up")).status).toBe(200);
    await reload({ up });
    expect([await ada.say(), await bob.say()]).toEqual(["ada", expect.stringContaining("Connect at")]);

    await reload({ up: { ...up, url: `${up.url}?moved`, enabled: false } });
    await gateway.run("servers.logout", { id: "up" });
    await gateway.run("connections.revoke", { target: "up", user: "ada" });
    const { accounts, oauth_clients } = await rowsOf(gateway.home);
    expect([accounts, oauth_clients]).toEqual([[], []]);
  });

  test("a step-up is asked of the person who needs it", async () => {
    const { ada, bob } = await start();
    await Promise.all([ada.connect(), bob.connect()]);
    await ada.connect({}, "mcp__up__write");
    expect(await ada.say("mcp__up__write")).toBe("ada wrote");
    expect(await bob.say("mcp__up__write")).toContain("needs more scopes");
  });

  test("an OAuth token goes as a bearer token, whatever the style of the server's provider", async () => {
    const { gateway, upstream, ada } = await start();
    await gateway.run("credentials.create", {
      name: "c",
      type: "query",
      parameter: "k",
      value: "shared-secret",
      hosts: ["127.0.0.1"],
    });
    const headers = { Authorization: "Bearer listing-token" };
    await gateway.run("servers.add", {
      name: "q",
      url: upstream.url,
      headers,
      credentials: "per-user",
      credential_provider_name: "c",
    });
    await ada.connect({}, "mcp__q__whoami");
    expect(await ada.say("mcp__q__whoami")).toBe("ada");
    expect(upstream.requests.at(-1).url).toBe(upstream.url);
  });

  test("a key without a grant is not told that a target exists, but can revoke an account that it has", async () => {
    const { gateway, ada } = await start();
    await ada.connect({ token: TOKENS.ada });
    const connect = (key, target) => gateway.rest(key, "POST", "/api/v1/connections", { target });
    const eve = await gateway.key({ name: "eve", user: "eve", tools: ["other"] });
    const [real, unreal] = [await connect(eve, "up"), await connect(eve, "upp")];
    expect(real.status).toBe(404);
    expect(unreal.text.replaceAll("upp", "up")).toBe(real.text);
    const revoke = async (target) => (await gateway.rest(eve, "DELETE", `/api/v1/connections/${target}`)).text;
    expect(await revoke("up")).toBe((await revoke("upp")).replaceAll("upp", "up"));
    const narrow = await gateway.key({ name: "narrow", user: "eve", tools: [WHOAMI] });
    expect((await connect(narrow, "up")).json).toMatchObject({ status: "invited" });

    const former = await gateway.key({ name: "former", user: "ada", tools: ["other"] });
    expect((await gateway.rest(former, "DELETE", "/api/v1/connections/up")).status).toBe(200);
    expect((await connect(former, "up")).status).toBe(404);
  });

  test("people list and revoke their own connections, and an administrator anyone's", async () => {
    const { gateway, issuer, ada, bob } = await start();
    await Promise.all([ada.connect(), bob.connect({ token: TOKENS.bob })]);
    expect([await ada.say(), await bob.say()]).toEqual(["ada", "bob"]);
    expect((await ada.rest("GET", "/api/v1/connections")).json).toMatchObject([{ user: "ada", issuer: issuer.url }]);
    expect((await bob.rest("GET", "/api/v1/connections")).json).toMatchObject([{ user: "bob", issuer: null }]);
    expect((await ada.rest("DELETE", "/api/v1/connections/up?user=bob")).status).toBe(403);
    expect(
      (await ada.rest("POST", "/api/v1/connections", { target: "up", user: "bob", token: TOKENS.ada })).status,
    ).toBe(403);

    expect((await ada.rest("DELETE", "/api/v1/connections/up")).status).toBe(200);
    expect([await ada.say(), await bob.say()]).toEqual([expect.stringContaining("Connect at"), "bob"]);
    await gateway.run("connections.revoke", { target: "up", user: "bob" });
    expect(await gateway.run("connections.list", {})).toEqual([]);
  });
});

describe("asking to connect", () => {
  test.each(ERAS)("a %s client that can't open a link gets it in a tool error", async (era) => {
    const { gateway, ada } = await start();
    const client = await connectClient(era, `${gateway.url}/mcp`, ada.key, { capabilities: { elicitation: {} } });
    const result = await callTool(client, WHOAMI);
    expect(result.isError).toBe(true);
    await ada.submit(linkIn(textOf(result)));
    expect(textOf(await callTool(client, WHOAMI))).toBe("ada");
  });

  test("a 2025 client that can gets a URL elicitation", async () => {
    const { gateway, ada } = await start();
    const client = await connectClient("legacy", `${gateway.url}/mcp`, ada.key, attentive());
    const { code, data } = await callTool(client, WHOAMI).catch((error) => error);
    expect([code, data.elicitations]).toMatchObject([-32042, [{ mode: "url", elicitationId: expect.any(String) }]]);
    await ada.submit(data.elicitations[0].url);
    expect(textOf(await callTool(client, WHOAMI))).toBe("ada");
  });

  const answering = ({ gateway, ada }, answer) =>
    connectClient("modern", `${gateway.url}/mcp`, ada.key, {
      capabilities: { elicitation: { url: {} } },
      prepare: (client) => client.setRequestHandler("elicitation/create", ({ params }) => answer(params.url)),
    });

  test("a 2026 client that accepts has its call go on once the person has connected", async () => {
    const parts = await start();
    const links = [];
    const client = await answering(parts, (url) => links.push(url) && { action: "accept" });
    const call = callTool(client, WHOAMI);
    await expect.poll(() => links).toHaveLength(1);
    await parts.ada.submit(links[0]);
    expect(textOf(await call)).toBe("ada");
  });

  test("it is asked again if what the person connected is refused too", async () => {
    const parts = await start();
    const tokens = ["a-mistyped-token", TOKENS.ada];
    const client = await answering(parts, async (url) => {
      await parts.ada.submit(url, { token: tokens.shift() });
      return { action: "accept" };
    });
    expect(textOf(await callTool(client, WHOAMI))).toBe("ada");
  });

  test("one that declines gets a tool error", async () => {
    const client = await answering(await start(), () => ({ action: "decline" }));
    expect(await callTool(client, WHOAMI)).toMatchObject({ isError: true });
  });
});

describe("a link", () => {
  test("shows whose it is, outlasts a malformed token, and works once", async () => {
    const { ada } = await start();
    const link = linkIn(await ada.say());
    expect((await ada.browser.open(link)).text).toContain("<b>ada</b>");
    const statuses = [];
    for (const token of ["two\nlines", TOKENS.ada, TOKENS.bob])
      statuses.push((await ada.submit(link, { token })).status);
    expect([statuses, await ada.say()]).toEqual([[400, 200, 404], "ada"]);
  });

  test("expires", async () => {
    const { ada } = await start();
    const link = linkIn(await ada.say());
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 600_001 });
    onTestFinished(() => void vi.useRealTimers());
    expect((await ada.submit(link, { token: TOKENS.ada })).status).toBe(404);
    expect((await ada.connect({ token: TOKENS.ada })).status).toBe(200);
  });

  test("is useless to anyone it is forwarded to, and still works for its owner", async () => {
    const { gateway, ada, bob } = await start();
    const link = linkIn(await ada.say());
    const statuses = [];
    for (const key of [bob.key, await gateway.key({ scopes: ["admin"] }), "pst_unknown", ""])
      statuses.push((await bob.submit(link, { key, token: TOKENS.bob })).status);
    expect(statuses).toEqual([403, 403, 401, 401]);
    expect(await gateway.run("connections.list", {})).toEqual([]);
    expect((await ada.submit(link)).status).toBe(200);
  });

  test("leads to an authorization URL that is useless in another browser", async () => {
    const { gateway, issuer, ada, bob } = await start();
    const { url } = await ada.submit(linkIn(await ada.say()), {}, { stopAt: /\/auth\?/ });
    expect((await bob.browser.open(url)).text).toContain("begun in another browser");
    expect([await gateway.run("connections.list", {}), issuer.grants("authorization_code")]).toEqual([[], []]);
  });

  test.each(["https://elsewhere.test", "null"])("takes no form from the origin %s", async (origin) => {
    const { ada } = await start();
    expect((await ada.submit(linkIn(await ada.say()), {}, { headers: { origin } })).status).toBe(403);
  });

  test.each([
    ["OAuth", ""],
    ["a personal token", TOKENS.ada],
  ])("takes a sign-in at the issuer as proof, of its owner only, before %s", async (_, token) => {
    const { gateway, issuer, ada, bob } = await start({ signIn: true });
    const jwt = await issuer.sign({ sub: "ada", aud: `${gateway.url}/mcp` });
    const say = async () => textOf((await gateway.rest(jwt, "POST", "/mcp/tools/call", { name: WHOAMI })).json);
    const link = linkIn(await say());
    expect((await bob.submit(link, { key: "", token })).text).toContain("made for someone else");
    expect((await ada.submit(link, { key: "", token })).text).toContain("Connected");
    expect([await say(), await ada.say()]).toEqual(["ada", "ada"]);
  });
});

describe("a per-user toolkit", () => {
  async function startKit(account, handler) {
    const kit = await startToolkit({ handler });
    await kit.run("toolkits.update", { id: "kit", credentials: "per-user", ...account });
    return { kit, ...(await peopleAt(kit)) };
  }

  test("two people log in at its issuer, and its API sees each one's own token", async () => {
    const issuer = await startIssuer();
    const { kit, ada, bob } = await startKit(
      { oauth_issuer: issuer.url, oauth_scopes: ["openid"] },
      async ({ headers }, response) =>
        sendJson(
          response,
          await (await fetch(`${issuer.url}/me`, { headers: { authorization: headers.authorization } })).text(),
        ),
    );
    await kit.register("me");
    await bob.connect({}, "me");
    expect([await ada.say("me"), kit.api.requests]).toEqual([expect.stringContaining("Connect at"), []]);
    await ada.connect({}, "me");
    expect([await ada.say("me"), await bob.say("me")]).toEqual(['{"sub":"ada"}', '{"sub":"bob"}']);
  });

  test("a personal token takes the place of the provider's secret, and is scrubbed", async () => {
    const { kit, ada } = await startKit({}, ({ headers }, response) => sendJson(response, { sent: headers["x-key"] }));
    await kit.provide({ type: "header", header: "X-Key", value: "shared-secret" });
    await kit.register("me", { requires_credentials: true, credential_provider_name: "cred" });
    await ada.connect({ token: TOKENS.ada }, "me");
    expect(await ada.say("me")).toBe('{"sent":"[redacted]"}');
    expect(kit.api.requests.map(({ headers }) => [headers["x-key"], headers.authorization])).toEqual([
      [TOKENS.ada, undefined],
    ]);
  });

  test("a token that works is kept from everyone, after a restart too, and what was refused from its owner alone", async () => {
    const known = { ...TOKENS, id: "issue-4f9a1c77e2b0" };
    const { kit, ada, bob } = await startKit({}, ({ headers }, response) =>
      sendJson(response, Object.values(known).join(" "), headers.authorization.includes(known.id) ? 401 : 200),
    );
    await kit.register("me");
    await Promise.all([ada.connect({ token: known.id }, "me"), bob.connect({ token: TOKENS.bob }, "me")]);
    await ada.connect({ token: TOKENS.ada }, "me");
    expect(await ada.say("me")).not.toMatch(/of-ada|issue/);
    expect(await bob.say("me")).toContain(`[redacted] [redacted] ${known.id}`);

    await kit.close();
    const { rest } = await startGateway({ home: kit.home });
    const { json } = await rest(bob.key, "POST", "/mcp/tools/call", { name: "me" });
    expect(textOf(json)).toContain(`[redacted] [redacted] ${known.id}`);
  });

  test("only a key that is granted one of its tools can connect to it", async () => {
    const { kit } = await startKit();
    await kit.register("me");
    for (const [name, status] of [
      ["me", 200],
      ["other", 404],
    ]) {
      const key = await kit.key({ name, user: name, tools: [name] });
      expect((await kit.rest(key, "POST", "/api/v1/connections", { target: "@kit" })).status).toBe(status);
    }
  });

  test("a function gets its caller's token, and the accounts go with the toolkit", async () => {
    const { kit, ada, bob } = await startKit();
    await kit.define("me", "(_, { credentials }) => credentials.value.slice(-3)");
    await Promise.all([ada.connect({ token: TOKENS.ada }, "me"), bob.connect({ token: TOKENS.bob }, "me")]);
    expect([await ada.say("me"), await bob.say("me")]).toEqual(["ada", "bob"]);
    await kit.run("toolkits.delete", { id: "kit", force: true });
    const { db } = await databaseOf(kit.home);
    expect(await db.selectFrom("accounts").selectAll().execute()).toEqual([]);
  });
});
