import { browserOf } from "@postern/testkit/browser";
import { tempFolder } from "@postern/testkit/folders";
import { startIssuer } from "@postern/testkit/issuer";
import { lacksPostgres } from "@postern/testkit/postgres";
import { protectedUpstream } from "@postern/testkit/protected-upstream";
import { describe, expect, test } from "vitest";
import { startReplicas } from "../support/replicas.js";
import { times } from "../support/toolkit.js";

const SESSION = "/api/v1/session";
const CALLBACK = "/api/v1/oauth/callback";

/** As a browser on plain HTTP asks: with its origin, and no `Sec-Fetch-Site`. */
async function ask({ url }, cookie, method, path, body) {
  const response = await fetch(url + path, { method, headers: { cookie, origin: url }, body: JSON.stringify(body) });
  const [set = ""] = response.headers.getSetCookie();
  return { status: response.status, cookie: set.split(";")[0], json: await response.json() };
}

const at = ({ url }, address) => address.replace(/^http:\/\/[^/]+/, url);

describe.skipIf(lacksPostgres)("among replicas", () => {
  test("a console link made on one signs in once on the other, and the session begins and ends on both", async () => {
    const { a, b } = await startReplicas({ console: tempFolder() });
    const linkOf = async (replica) => (await replica.run("console", {})).url.split("/#/link/")[1];
    const link = await linkOf(a);
    const { status, cookie } = await ask(b, "", "POST", SESSION, { link });
    expect(status).toBe(200);
    const statuses = () => times(2, async (n) => (await ask([a, b][n], cookie, "GET", "/api/v1/keys")).status);
    expect(await statuses()).toEqual([200, 200]);
    expect((await ask(b, "", "POST", SESSION, { link })).status).toBe(401);
    await ask(b, cookie, "DELETE", SESSION);
    expect(await statuses()).toEqual([401, 401]);

    const orphan = await linkOf(a);
    const foreign = { method: "POST", headers: { origin: a.url }, body: JSON.stringify({ link: orphan }) };
    expect((await fetch(b.url + SESSION, foreign)).status).toBe(403);
    await a.close();
    expect((await ask(b, "", "POST", SESSION, { link: orphan })).json.error.message).toContain("Get another");
  });

  test("a person signs in at the issuer through the proxy, and their token works on both", async () => {
    const issuer = await startIssuer({ people: { ada: { groups: ["dev"] } } });
    const groups = [{ name: "dev", scopes: ["tools:call"], tools: ["*"] }];
    const config = { auth: { oidc: { issuer: issuer.url, client_id: "console", groups } } };
    const { a, b, url } = await startReplicas({ config, console: tempFolder() });
    issuer.addClient({ client_id: "console", redirect_uris: [url + CALLBACK] });
    const ada = browserOf("ada");
    await ada.open(`${url}${SESSION}/oidc`, { stopAt: /#/ });
    for (const { text } of await times(2, () => ada.open(url + SESSION))) expect(text).toContain("oidc:ada");
    const token = await issuer.sign({ sub: "ada", aud: `${url}/mcp` });
    for (const replica of [a, b]) expect(await replica.say(token, "look")).toBe("look ran");
  });

  test("a connect link is opened and finished on the other, and the account is revoked on both", async () => {
    const upstream = await protectedUpstream(await startIssuer(), { personal: { listing: "lister" } });
    const up = { url: upstream.url, credentials: "per-user", headers: { Authorization: "Bearer listing" } };
    const { a, b } = await startReplicas({ config: { tools: { up } } });
    const [key, ada] = [await a.key({ user: "ada" }), browserOf("ada")];
    const whoami = (replica) => replica.say(key, "mcp__up__whoami");
    const link = at(b, /http\S+/.exec(await whoami(a))[0]);
    expect((await ada.open(link)).text).toContain("Connect up");
    const back = await ada.open(link, { form: { key }, stopAt: /oauth\/callback\?/ });
    expect((await ada.open(at(b, back.url))).text).toContain("Connected");
    expect([await whoami(b), await whoami(a)]).toEqual(["ada", "ada"]);
    expect((await ada.open(link)).status).toBe(404);

    await b.run("connections.revoke", { target: "up", user: "ada" });
    expect(await whoami(a)).toContain("Connect at");
  });

  test("calls on both with an expired token make one refresh, for each of several servers at once", async () => {
    const issuer = await startIssuer();
    const upstreams = await times(3, () => protectedUpstream(issuer));
    const tools = Object.fromEntries(upstreams.map(({ url }, n) => [`up${n}`, { url }]));
    const { a, b } = await startReplicas({ config: { tools } });
    const key = await a.key();
    for (const id of Object.keys(tools)) {
      const back = await browserOf("ada").open((await a.run("servers.login", { id })).url, { stopAt: /callback\?/ });
      expect((await browserOf("ada").open(at(b, back.url))).text).toContain("Connected");
      expect(await b.say(key, `mcp__${id}__whoami`)).toBe("ada");
    }
    for (const round of [1, 2, 3, 4]) {
      const expired = issuer.exchanges.map(({ body }) => body?.access_token);
      for (const upstream of upstreams) upstream.refuse = (token) => expired.includes(token);
      const said = await times(12, (n) => [a, b][n % 2].say(key, `mcp__up${n % 3}__whoami`));
      expect(said).toEqual(Array(12).fill("ada"));
      expect(issuer.grants("refresh_token")).toHaveLength(3 * round);
    }
  });
});
