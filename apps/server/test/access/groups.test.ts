import { ERAS, textOf } from "@postern/testkit/clients";
import { startIssuer } from "@postern/testkit/issuer";
import { rawClient } from "@postern/testkit/raw-client";
import { expect, onTestFinished, test, vi } from "vitest";
import { agentGateway } from "../support/agents.js";
import { noting } from "../support/gated.js";
import { startGateway } from "../support/gateway.js";
import { heldTool } from "../support/held-tool.js";

const scopes = ["tools:call"];
const CHANGED = { method: "notifications/tools/list_changed" };

/** A gateway with the tools `read`, `write`, `drop` and `held`. */
async function start({ config = {}, home } = {}) {
  const [runs, held] = [[], heldTool()];
  const tools = [...["read", "write", "drop"].map((name) => noting(runs, name, { effects: "read" })), held.tool];
  const gateway = await startGateway({ config, home, tools });
  return {
    ...gateway,
    held,
    secretOf: async (name, input) => (await gateway.run("keys.create", { name, ...input })).key,
    client: (key, era = "legacy") => rawClient(era, `${gateway.url}/mcp`, key),
    async namesOf(key) {
      const { status, json } = await gateway.rest(key, "GET", "/mcp/tools/list");
      return json.tools?.map(({ name }) => name).sort() ?? status;
    },
    statusOf: async (name) => (await gateway.run("keys.list", {})).findLast((key) => key.name === name).status,
    reload(changes) {
      Object.assign(config, changes);
      return gateway.run("reload", {});
    },
  };
}

test("a key has what all its groups give, less every !pattern, under the strictest limit", async () => {
  const { run, rest, secretOf, namesOf } = await start();
  await run("groups.create", { name: "all", scopes, tools: ["read", "write", "drop"], rate_limit: "100/m" });
  await run("groups.create", { name: "careful", tools: ["!dr*"], rate_limit: "2/h" });
  const ann = await secretOf("ann", { groups: ["careful", "all"], tools: ["drop", "held"] });
  expect(await namesOf(ann)).toEqual(["held", "read", "write"]);
  expect((await rest(ann, "POST", "/mcp/tools/call", { name: "drop" })).status).toBe(404);
  expect(await namesOf(ann)).toBe(429);
  expect(await namesOf(await secretOf("root", { scopes: ["admin"], tools: ["!d*", "!app_*"] }))).toEqual([
    "held",
    "read",
    "write",
  ]);
  expect(await run("groups.show", { name: "careful" })).toMatchObject({ members: ["ann"], rate_limit: "2/1h" });
});

test.each(ERAS)("an update holds at once in a %s client's open session, which is told", async (era) => {
  const { run, secretOf, client } = await start();
  await run("groups.create", { name: "support", scopes, tools: ["read"] });
  const ann = await client(await secretOf("ann", { groups: ["support"] }), era);
  const stream = await ann.listen();
  const notices = () => stream.messages.filter(({ method }) => method === CHANGED.method).length;

  await run("groups.update", { name: "support", add_tools: ["write"] });
  await expect.poll(notices).toBe(1);
  expect(await ann.names()).toEqual(["read", "write"]);
  await run("keys.update", { name: "ann", add_tools: ["!read"] });
  await expect.poll(notices).toBe(2);
  expect(await ann.names()).toEqual(["write"]);
  expect((await ann.call("read")).error.message).toContain("not found");
});

test("a person's session and an agent follow their groups too", async () => {
  const issuer = await startIssuer();
  const oidc = { issuer: issuer.url, groups: [{ name: "helpdesk", groups: ["support"] }] };
  const config = {};
  const { run, url, client, reload, events } = await start({ config });
  await expect(reload({ auth: { oidc } })).rejects.toThrow('there is no group "support"');
  await run("groups.create", { name: "support", scopes, tools: ["read"] });
  await reload({});
  const ada = await client(await issuer.sign({ aud: `${url}/mcp`, sub: "ada", groups: ["helpdesk"] }));
  const stream = await ada.listen();
  await run("groups.update", { name: "support", tools: ["write"] });
  await expect.poll(() => stream.messages).toContainEqual(expect.objectContaining(CHANGED));
  expect(await ada.names()).toEqual(["write"]);
  await ada.call("write");
  expect(await events({ name: "write" })).toMatchObject([{ person: "ada", groups: ["support", "helpdesk"] }]);
  await expect(run("groups.remove", { name: "support" })).rejects.toThrow("auth.oidc.groups:helpdesk");
});

test("an agent has its groups' tools, and its turn stops when they lose one", async () => {
  const held = heldTool();
  const gateway = await agentGateway(() => ({ calls: [{ name: "held" }] }), {
    agent: { tools: [] },
    tools: [held.tool],
  });
  await gateway.run("groups.create", { name: "bots", scopes: ["admin"] });
  await gateway.run("groups.update", { name: "bots", scopes, tools: ["held"] });
  gateway.config.agents[0].groups = ["bots"];
  await gateway.run("reload", {});
  const turn = gateway.chat("Go.").catch((error) => error.message);
  const { context } = await held.begun();
  expect(context.principal).toMatchObject({ groups: ["bots"], scopes });
  await gateway.run("groups.update", { name: "bots", add_tools: ["!held"] });
  expect(JSON.stringify(await turn)).toContain("is now limited by");
});

test("a key's own limit on agents is not lifted by a group that names none", async () => {
  const { run, rest, secretOf } = await start({ config: { agents: [{ name: "a" }, { name: "b" }, { name: "c" }] } });
  await run("groups.create", { name: "readers", scopes: ["agents:read"] });
  await run("groups.create", { name: "b-users", agents: ["b"] });
  const agentsOf = async (key) =>
    JSON.stringify((await rest(key, "GET", "/api/v1/agents")).json).match(/(?<="name":")\w+/g);
  expect(await agentsOf(await secretOf("one", { groups: ["readers", "b-users"], agents: ["a"] }))).toEqual(["a", "b"]);
  expect(await agentsOf(await secretOf("two", { groups: ["readers", "b-users"] }))).toEqual(["a", "b", "c"]);
});

test("an update changes only what it names, and a mistaken one changes nothing", async () => {
  const { run, secretOf } = await start();
  await run("groups.create", { name: "support", scopes, tools: ["*"] });
  await secretOf("ann", { groups: ["support"], tools: ["r*"], approval: "always", rate_limit: "5/m", expires: "1d" });
  const kept = { groups: ["support"], tools: ["r*"], approval: "always" };
  expect(await run("keys.update", { name: "ann", user: "ann", rate_limit: null, unset: ["expires"] })).toMatchObject({
    ...kept,
    user: "ann",
    rate_limit: null,
    expires_at: null,
  });
  for (const [input, message] of [
    [{ add_groups: ["suport"] }, 'Did you mean "support"?'],
    [{ remove_tools: ["read"] }, 'add "!read"'],
    [{ add_tools: ["! read"] }, 'straight after one "!"'],
    [{ groups: [] }, 'needs "scopes"'],
    [{ scopes: ["admin"] }, "would not narrow it"],
    [{}, "something to change"],
  ])
    await expect(run("keys.update", { name: "ann", ...input })).rejects.toThrow(message);
  await expect(run("groups.remove", { name: "support" })).rejects.toThrow("still has members: ann");
  expect(await run("keys.list", {})).toMatchObject([kept]);
});

test("an old secret works for a rotation's overlap, and then its streams and console sessions end", async () => {
  const { run, rest, secretOf, client, namesOf } = await start();
  const first = await secretOf("ci", { scopes, tools: ["read"] });
  const session = await client(first);
  const stream = await session.listen();
  const { key: second, old_secret_until } = await run("keys.rotate", { name: "ci", overlap: "1h" });
  const { key: third } = await run("keys.rotate", { name: "ci", overlap: "3h" });
  expect(Date.parse(old_secret_until) - Date.now()).toBeGreaterThan(3_500_000);
  expect(await session.names()).toEqual(["read"]);

  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 7_200_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect(await Promise.all([first, second, third].map(namesOf))).toEqual([401, ["read"], ["read"]]);
  await stream.ended;
  const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
  expect((await session.http({ headers: { authorization: `Bearer ${third}` }, body: ping })).status).toBe(200);
  await run("keys.rotate", { name: "ci" });
  expect((await rest(second, "GET", "/mcp/tools/list")).status).toBe(401);
});

test("a declared key gets its secret by name, follows the file, and stops when it leaves the file", async () => {
  const support = { name: "support", scopes, tools: ["read"] };
  const config = { groups: [support], keys: [{ name: "ann", groups: ["support"] }] };
  const gateway = await start({ config });
  const { run, secretOf, namesOf, statusOf, reload, client } = gateway;
  expect(await statusOf("ann")).toBe("unissued");
  await expect(secretOf("ann", { scopes: ["admin"] })).rejects.toThrow("declared in postern.toml");
  const ann = await secretOf("ann");
  await expect(run("keys.update", { name: "ann", tools: ["*"] })).rejects.toThrow("declared in postern.toml");
  await expect(run("groups.update", { name: "support", tools: ["*"] })).rejects.toThrow("declared in postern.toml");

  // A group that is renamed in one edit is never missing in between.
  const session = await client(ann);
  await reload({ groups: [{ ...support, name: "care", tools: ["write"] }], keys: [{ name: "ann", groups: ["care"] }] });
  expect(await session.names()).toEqual(["write"]);
  expect((await run("groups.list", {})).map(({ name }) => name)).toEqual(["care"]);

  await reload({ keys: [] });
  expect([await namesOf(ann), await statusOf("ann")]).toEqual([401, "suspended"]);
  await reload({ keys: [{ name: "ann", groups: ["care"] }] });
  expect(await namesOf(ann)).toEqual(["write"]);
});

test("the file takes over stored keys and groups, whose older access does not come back", async () => {
  const first = await start();
  await first.run("groups.create", { name: "support", scopes, tools: ["*"] });
  const [ann, bob] = [
    await first.secretOf("ann", { scopes, tools: ["*"] }),
    await first.secretOf("bob", { groups: ["support"] }),
  ];
  const groups = [{ name: "support", scopes, tools: ["read"] }];
  await first.reload({ groups, keys: [{ name: "ann", groups: ["support"] }] });
  expect([await first.namesOf(ann), await first.namesOf(bob)]).toEqual([["read"], ["read"]]);
  await expect(first.reload({ groups: [], keys: [] })).rejects.toThrow("while these keys belong to it: bob");
  await first.close();

  const { run, namesOf } = await start({ home: first.home });
  expect([await namesOf(ann), await namesOf(bob)]).toEqual([401, 401]);
  expect(JSON.stringify(await run("doctor", {}))).toContain('its group \\"support\\" does not exist');
  await run("groups.create", { name: "support", scopes, tools: ["write"] });
  expect([await namesOf(ann), await namesOf(bob)]).toEqual([401, ["write"]]);
  await run("keys.update", { name: "ann", add_tools: ["drop"] });
  expect(await namesOf(ann)).toEqual(["drop", "write"]);
});

test("narrowing cancels the calls to tools that it takes away, and leaves the others running", async () => {
  const { run, secretOf, client, held } = await start();
  const ann = await client(await secretOf("ann", { scopes, tools: ["held", "read"] }));
  const first = ann.call("held");
  const { finish } = await held.begun();
  await run("keys.update", { name: "ann", remove_tools: ["read"] });
  finish("done");
  expect(textOf((await first).result)).toBe("done");

  const second = ann.call("held");
  const { context } = await held.begun(1);
  await run("keys.update", { name: "ann", tools: ["read"] });
  expect(context.signal.aborted).toBe(true);
  expect((await second).error.message).toContain("no longer granted");
});

test("a held call does not run on access that was taken away while it waited", async () => {
  const { run, secretOf, client } = await start();
  const ann = await client(await secretOf("ann", { scopes, tools: ["*"], approval: "always" }));
  const call = ann.call("drop");
  const pending = async () => (await run("approvals.list", {})).approvals;
  await expect.poll(pending).toHaveLength(1);
  await run("keys.update", { name: "ann", add_tools: ["!drop"] });
  expect(JSON.stringify(await call)).toContain("no longer granted");
  await expect.poll(pending).toEqual([]);
});

test("a waiting call does not slip past the rules of a group that its caller joins", async () => {
  const { run, secretOf, client } = await start();
  await run("groups.create", { name: "contractors" });
  await run("rules.add", { caller: "group:contractors", tools: ["drop"], action: "deny", reason: "Staff only." });
  const ann = await client(await secretOf("ann", { scopes, tools: ["*"], approval: "always" }));
  const call = ann.call("drop");
  await expect.poll(async () => (await run("approvals.list", {})).approvals).toHaveLength(1);
  await run("keys.update", { name: "ann", add_groups: ["contractors"] });
  expect((await call).error.message).toContain("access changed while it waited");
  expect(textOf((await ann.call("drop")).result)).toContain("Staff only.");
});

test("the audit log finds a person, a group and a pattern of actors, by day", async () => {
  const { run, rest, secretOf, events } = await start();
  for (const name of ["support", "support-2"]) await run("groups.create", { name, scopes, tools: ["*"] });
  const keys = [
    await secretOf("sup-ann", { groups: ["support"], user: "ann" }),
    await secretOf("ann-laptop", { groups: ["support-2"], user: "ann" }),
    await secretOf("sup-bob", { groups: ["support-2", "support"] }),
  ];
  const callAll = (name) => Promise.all(keys.map((key) => rest(key, "POST", "/mcp/tools/call", { name })));
  const [year, month, day] = [2031, 2, 10];
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(year, month, day - 1, 23, 59) });
  onTestFinished(() => void vi.useRealTimers());
  await callAll("read");
  vi.setSystemTime(new Date(year, month, day, 0, 1));
  await run("keys.update", { name: "sup-bob", remove_groups: ["support"], user: "bob" });
  await callAll("write");

  const found = async (filter) =>
    (await events({ category: "tool_call", ...filter })).map(({ actor, name }) => `${actor} ${name}`).sort();
  expect(await found({ person: "ann", since: "yesterday", until: "today" })).toEqual([
    "ann-laptop read",
    "sup-ann read",
  ]);
  expect(await found({ person: "bob" })).toEqual(["sup-bob read", "sup-bob write"]);
  expect(await found({ group: "support" })).toEqual(["sup-ann read", "sup-ann write", "sup-bob read"]);
  expect(await found({ actor: "sup-*", since: "Today" })).toEqual(["sup-ann write", "sup-bob write"]);
  expect(await found({ actor: "SUP-*,s_p-*,s?p-*" })).toEqual([]);
});
