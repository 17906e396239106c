import { RUN_TIME_NAME_SCHEMA } from "@postern/approvals";
import { AuditLog } from "@postern/audit";
import { CHAT_APP_SCHEMA } from "@postern/chat-apps/config";
import { defaultLimits, silentLogger } from "@postern/core";
import { LastClaims } from "@postern/scopes";
import { browserOf } from "@postern/testkit/browser";
import { textOf } from "@postern/testkit/clients";
import { startIssuer } from "@postern/testkit/issuer";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { protectedUpstream } from "@postern/testkit/protected-upstream";
import { rawClient } from "@postern/testkit/raw-client";
import { expect } from "vitest";
import { defineTool, z } from "../../dist/index.js";
import { CONSOLE_FILES } from "./console.js";
import { storeOf } from "./database.js";
import { evalGateway, judgeAll } from "./evals.js";
import { heldAs } from "./gated.js";
import { CALLBACK, oauthClient, toolsOf } from "./sign-in.js";

const ODD_TEXT = "We deployed the café\0 \uffff0 😀 明天部署网站";

/** Enough events to fill a block, and its summary. */
async function fillAuditBlock(home) {
  const store = await storeOf(home);
  const log = await AuditLog.open({ store, limits: defaultLimits(), logger: silentLogger });
  const entry = { category: "tool_call", principal: undefined, via: "mcp", status: "ok" };
  log.fingerprints.add(["a-digest"]);
  await Promise.all(
    Array.from({ length: 8192 }, (_, at) => log.record({ ...entry, name: `old-${at}!`, durationMs: at / 7 })),
  );
  await log.summarise();
  await log.close();
  await store.close();
}

async function recordClaims(home) {
  const store = await storeOf(home);
  const claims = await LastClaims.open(store);
  await claims.record("oidc:ada", { sub: "ada", groups: [ODD_TEXT] });
  await claims.close();
  await store.close();
}

async function noteRunTimeName(home) {
  const store = await storeOf(home);
  const db = await store.tables(RUN_TIME_NAME_SCHEMA);
  await db.insertInto("run_time_tool_names").values({ name: "ask", seen_at: Date.now() }).execute();
  await store.close();
}

async function noteChatPost(home) {
  const store = await storeOf(home);
  const db = await store.tables(CHAT_APP_SCHEMA);
  const post = { app: "ops", chat: "-1", message_id: "1", kind: "summary", shown: ODD_TEXT, posted_at: Date.now() };
  await db.insertInto("chat_posts").values(post).execute();
  await db.insertInto("chat_receipts").values({ app: "ops", id: "press 1", at: Date.now() }).execute();
  await store.close();
}

/** A stopped gateway with a row in every table. `expectWorking` uses what it stored, through a later gateway. */
export async function gatewayWithEveryRow() {
  const upstream = await protectedUpstream(await startIssuer());
  const api = await serveHttp((_, response) => sendJson(response, {}));
  const gateway = await evalGateway(({ model }) => `Says ${model}`, {
    console: CONSOLE_FILES,
    tasks: 1,
    tools: [
      defineTool({
        name: "large",
        description: "Large.",
        input: z.object({}),
        effects: "read",
        handler: () => ({ filler: "x".repeat(2000), odd: ODD_TEXT }),
      }),
    ],
    channels: [{ name: "ops", webhook: `${api.url}/hook` }],
    limits: { approval_wait: "1ms" },
  });
  const { run } = gateway;
  const [key, admin] = [await gateway.key(), await gateway.key({ scopes: ["admin"] })];
  const call = async ({ rest }, name, args) =>
    (await rest(key, "POST", "/mcp/tools/call", { name, arguments: args })).json;

  await run("servers.add", { name: "up", url: upstream.url, idle_timeout: "1h" });
  await browserOf("ada").open((await run("servers.login", { id: "up" })).url);
  await run("overrides.set", { tool: "mcp__up__whoami", name: "who" });
  await run("tools.disable", { name: "app_version" });
  await run("credentials.create", { name: "cred", type: "bearer", hosts: ["127.0.0.1"], value: "the-token" });
  await run("toolkits.create", { name: "kit" });
  await run("tools.register", {
    name: "ask",
    toolkit_id: "kit",
    function_name: api.url,
    credential_provider_name: "cred",
  });
  await run("virtual-servers.create", { name: "some", toolkits: ["kit"] });
  await run("groups.create", { name: "team", description: ODD_TEXT, tools: ["look"] });
  await run("rules.add", { caller: "nobody-*", tools: ["*"], expires: "1h" });
  await run("skills.create", { agent: "default", name: "brief", body: "Be brief." });
  await run("skills.get", { agent: "default", name: "brief" });
  await run("skills.update", { agent: "default", name: "brief", body: "Be very brief." });
  await run("skills.get", { agent: "default", name: "brief" });
  await run("kv.set", { agent: "default", key: "odd", value: ODD_TEXT, ttl: "1h" });
  await run("schedules.create", { name: "job", schedule: "@every 24h", message: "Report." });
  await run("schedules.run", { name: "job" });
  await expect.poll(async () => (await run("schedules.runs", { name: "job" })).runs).toMatchObject([{ status: "ok" }]);
  await gateway.chat(ODD_TEXT, { channel: "ops" });
  const { run_id } = await gateway.sampled();
  await judgeAll((await gateway.manager("modern")).call, run_id);
  const approval = heldAs(await call(gateway, "wipe", { what: ODD_TEXT }));
  await run("virtual-servers.create", { name: "code", tools: ["*"], discovery: "code" });
  const code = `await tools.save({}); return [await tools.wipe({}), ${JSON.stringify(ODD_TEXT)}];`;
  const script = async (at) => {
    const { url } = await at.run("virtual-servers.show", { name: "code" });
    return (await (await rawClient("modern", url, key)).call("run_code", { code })).result;
  };
  const scriptApproval = heldAs(await script(gateway));
  const marked = await gateway.key({ approval: "tainted" });
  await gateway.rest(marked, "POST", "/mcp/tools/call", { name: "browse" });
  const signIn = { method: "POST", headers: { "sec-fetch-site": "same-origin" }, body: JSON.stringify({ key: admin }) };
  const [cookie] = (await fetch(`${gateway.url}/api/v1/session`, signIn)).headers.getSetCookie();
  await run("groups.create", { name: "guests", scopes: ["tools:call"], tools: ["look"] });
  await run("oauth-clients.create", { name: "by-hand", redirect_uris: [CALLBACK] });
  const { invitation } = await run("invitations.create", { person: "guest", groups: ["guests"] });
  const client = await oauthClient(gateway.url);
  const { access_token, refresh_token } = await client.signIn({ secret: invitation });
  const limited = await gateway.key({ result_limit: "1KiB" });
  const large = await gateway.rest(limited, "POST", "/mcp/tools/call", { name: "large" });
  await run("panic", {});
  await gateway.close();
  await fillAuditBlock(gateway.home);
  await recordClaims(gateway.home);
  await noteChatPost(gateway.home);
  await noteRunTimeName(gateway.home);

  async function expectWorking(later) {
    expect(textOf(await call(later, "look"))).toContain("postern resume");
    await later.run("resume", {});
    expect(textOf(await call(later, "who"))).toBe("ada");
    expect(await later.run("tools.list", { disabled: true })).toMatchObject([{ name: "app_version" }]);
    expect(await toolsOf(`${later.url}/mcp`, access_token)).toEqual(["look"]);
    expect((await (await oauthClient(later.url, { id: client.id })).refresh(refresh_token)).status).toBe(200);
    const read = { name: "result_read", arguments: { id: large.json._meta["postern/result"].id, path: "odd" } };
    expect(textOf((await later.rest(limited, "POST", "/mcp/tools/call", read)).json)).toBe(ODD_TEXT);
    await call(later, "ask");
    expect(api.requests.findLast(({ url }) => url === "/").headers.authorization).toBe("Bearer the-token");
    expect((await fetch(`${later.url}/api/v1/keys`, { headers: { cookie: cookie.split(";")[0] } })).status).toBe(200);
    expect(await later.run("approvals.show", { id: approval })).toMatchObject({ arguments: { what: ODD_TEXT } });
    await later.run("approvals.approve", { id: scriptApproval });
    expect(JSON.parse(textOf(await script(later)))).toEqual(["wipe ran", ODD_TEXT]);
    expect(await later.events({ name: "save", category: "tool_call" })).toHaveLength(1);
    expect(await later.run("kv.get", { agent: "default", key: "odd" })).toMatchObject({ value: ODD_TEXT });
    expect(await later.events({ search: "OLD-4711!" })).toHaveLength(1);
    expect((await later.events({ name: "ask" }))[0].id).toBeGreaterThan(8192);

    await later.chat("Deploying again");
    const found = async (query) =>
      (await later.run("sessions.search", { query })).results.map(({ snippet }) => snippet);
    expect([await found("deploys"), await found("CAFE 部署")]).toEqual([["Deploying again", ODD_TEXT], [ODD_TEXT]]);
    expect(await later.start()).toBe(run_id + 1);
    await later.run("skills.revert", { agent: "default" });
    expect(await later.run("skills.get", { agent: "default", name: "brief" })).toMatchObject({ body: "Be brief." });
  }
  return { ...gateway, expectWorking };
}
