import { textOf } from "@postern/testkit/clients";
import { lacksPostgres } from "@postern/testkit/postgres";
import { QUESTIONS } from "@postern/testkit/questions";
import { rawClient } from "@postern/testkit/raw-client";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { databaseOf } from "../support/database.js";
import { exportOf } from "../support/declared.js";
import { gatedGateway, heldAs, noting } from "../support/gated.js";
import { startGateway, writeConfig } from "../support/gateway.js";
import { startReplicas } from "../support/replicas.js";

const refund = (runs = []) => noting(runs, "refund", { effects: "write" });
const OVER_100 = { caller: "bot", tools: ["refund"], when: "args.amount > 100" };
const post = async ({ rest }, key, name, args) =>
  (await rest(key, "POST", "/mcp/tools/call", { name, arguments: args })).json;

test("a group's denial tells the model its reason on every path, and the audit row names the rule", async () => {
  const runs = [];
  const gateway = await gatedGateway({ tools: [refund(runs)] });
  const { run, url } = gateway;
  await run("groups.create", { name: "support", scopes: ["tools:call"], tools: ["*"] });
  const key = await gateway.key({ groups: ["support"] });
  const rule = { ...OVER_100, caller: "group:support", action: "deny", reason: "Ask finance." };
  await expect(run("rules.add", { ...rule, caller: "group:suport" })).rejects.toThrow('Did you mean "group:support"?');
  await expect(run("rules.add", { ...rule, when: "args.amount >" })).rejects.toThrow("when: at column 14");
  const { id } = await run("rules.add", rule);
  const everything = await run("rules.add", { ...rule, tools: ["*", "!refund"] });
  await run("virtual-servers.create", { name: "all", tools: ["*"], discovery: "search" });
  const search = await rawClient("modern", `${url}/servers/all/mcp`, key);
  const args = { amount: 100.5 };
  const results = [
    await post(gateway, key, "refund", args),
    (await (await rawClient("legacy", `${url}/mcp`, key)).call("refund", args)).result,
    (await search.call("tool_call", { name: "refund", arguments: args })).result,
  ];
  const denial = `refund was not run: the rule ${id} denies it: Ask finance.`;
  expect(results.map((result) => [result.isError, textOf(result)])).toEqual(Array(3).fill([true, denial]));
  expect(await gateway.events({ category: "tool_call" })).toMatchObject(
    Array(3).fill({ status: "denied", detail: denial }),
  );
  expect(textOf((await search.call("tool_search", { query: "refund" })).result)).not.toContain(everything.id);
  await post(gateway, key, "refund", { amount: 100 });
  await gateway.call("refund", args);
  expect(runs).toEqual([{ amount: 100 }, args]);
});

test("a waiting call runs once when it is approved or its hold is removed, and ends when it is denied", async () => {
  const runs = [];
  const { run, call, waiting, approve, statusOf, events } = await gatedGateway({
    patient: true,
    tools: [refund(runs)],
  });
  const hold = await run("rules.add", { ...OVER_100, action: "hold", name: "big" });
  await run("rules.add", { caller: "bot", tools: ["*"] });
  const approved = call("refund", { amount: 101 });
  await approve(await waiting());
  await approved;
  expect((await events({ category: "tool_call" }))[0].detail).toMatch(
    /^held by the rule big, and approved by \(operator\)/,
  );

  const denied = call("refund", { amount: 1001 });
  const id = await waiting();
  await run("rules.add", { ...OVER_100, action: "deny", name: "huge", when: "args.amount > 1000" });
  expect([textOf(await denied), await statusOf(id)]).toEqual([expect.stringContaining("huge denies it"), "cancelled"]);

  const released = call("refund", { amount: 102 });
  const last = await waiting();
  await run("rules.remove", { id: hold.id });
  expect([textOf(await released), await statusOf(last)]).toEqual(["refund ran", "used"]);
  expect(runs).toEqual([{ amount: 101 }, { amount: 102 }]);
});

test("a call that asked a question continues past a hold only if a person approved it, and never past a denial", async () => {
  const { request: question, answer } = QUESTIONS.elicitation;
  const ask = ({ inputResponses }) =>
    inputResponses ? said("done") : { resultType: "input_required", inputRequests: { question } };
  const upstream = await rawUpstream({
    era: "modern",
    tools: [tool("ask"), tool("risky")],
    methods: { "tools/call": ask },
  });
  const { run, client, approve } = await gatedGateway({
    config: { tools: { up: { ...upstream.settings, dangerous_tools: ["risky"] } } },
  });
  const send = async (name, more) =>
    (await client.request("tools/call", { name: `mcp__up__${name}`, arguments: {}, ...more })).result;
  const resume = (name) => send(name, { inputResponses: { question: answer } });
  const add = (action) => run("rules.add", { action, caller: "bot", tools: ["mcp__up__*"] });
  await add("approve");
  for (const name of ["ask", "risky"]) expect((await send(name)).resultType).toBe("input_required");
  await add("hold");
  expect(heldAs(await resume("risky"))).toBeDefined();
  await approve(heldAs(await resume("ask")));
  await send("ask");
  expect(textOf(await resume("ask"))).toBe("done");

  await approve(heldAs(await send("ask")));
  await send("ask");
  await add("deny");
  expect(textOf(await resume("ask"))).toContain("denies it");
});

test("a rule sees what is forwarded, under the tool's own name, and an approver sees no fixed secret", async () => {
  const upstream = await rawUpstream({ era: "modern", tools: [tool("search")] });
  const overrides = { search: { name: "find", fixed: { owner: "acme", api_token: "marker-0123456789abcdef" } } };
  const { run, call, pending } = await gatedGateway({ config: { tools: { up: { ...upstream.settings, overrides } } } });
  const when = "tool.name == 'mcp__up__search' && args.owner == 'acme' && args.q == 'x'";
  await run("rules.add", { action: "hold", caller: "bot", tools: ["mcp__up__*"], when });
  expect([heldAs(await call("find", { q: "y" })), upstream.calls().length]).toEqual([undefined, 1]);
  await call("find", { q: "x" });
  expect(await pending()).toMatchObject([
    { tool: "mcp__up__search", arguments: { owner: "acme", api_token: "[redacted]" } },
  ]);
});

test("a rule is tried on given arguments or on logged calls, says when it can't be sure, and is not saved", async () => {
  const { run, call, key, rest } = await gatedGateway({ tools: [refund()] });
  const long = "word ".repeat(1000);
  for (const args of [{ amount: 50, note: long }, { amount: 150, password: "marker-0123456789" }, { amount: "150" }])
    await call("refund", args);
  await call("app_version", {});
  const tried = async (more) => (await run("rules.test", { ...OVER_100, action: "hold", ...more })).calls;
  expect(await tried()).toMatchObject([
    { caller: "bot", tool: "refund", outcome: "hold", failure: expect.stringContaining("a string and a number") },
    { outcome: "hold", failure: null, uncertain: null },
    { outcome: "none", failure: null, uncertain: null },
  ]);
  expect(await tried({ action: "approve", limit: 1 })).toMatchObject([{ outcome: "none" }]);
  expect((await tried({ when: "has(args.password) || has(args.note)" })).map(({ uncertain }) => uncertain)).toEqual([
    null,
    expect.stringContaining("redacted"),
    expect.stringContaining("cut"),
  ]);
  expect(await tried({ when: "tainted", limit: 1 })).toMatchObject([{ uncertain: expect.stringContaining("tainted") }]);
  const given = {
    when: "tainted && now.getFullYear() == 2020 && args.n == 1",
    tainted: true,
    at: "2020-05-05",
    arguments: { n: 1 },
  };
  expect(await tried(given)).toMatchObject([{ tool: "refund", outcome: "hold", uncertain: null }]);
  expect(await tried({ ...given, tool: "wipe" })).toMatchObject([{ outcome: "none" }]);
  await expect(tried({ when: "arg.n" })).rejects.toThrow("when: at column 1");

  const exact =
    '{"caller":"*","tools":["refund"],"when":"args.n == 9007199254740993","arguments":{"n":9007199254740993}}';
  const asked = async (scopes) => rest(await key({ scopes }), "POST", "/api/v1/approval-rules/test", exact);
  expect((await asked(["admin"])).json.calls).toMatchObject([{ outcome: "approve" }]);
  expect([(await asked(["approvals:write"])).status, await run("rules.list", {})]).toEqual([403, []]);
});

test("declared rules keep their ids when others are inserted, and a bad one refuses the reload", async () => {
  const rule = (list, more = "", caller = "*") =>
    `[[approvals.${list}]]\ncaller = "${caller}"\ntools = ["refund*"]\n${more}\n`;
  const { run, home } = await startGateway({ config: rule("deny") });
  const reload = (text) => writeConfig(home, text).then(() => run("reload", {}));
  const [{ id }] = await run("rules.list", {});
  await expect(reload(rule("hold", 'when = "args.a = 1"'))).rejects.toThrow("approvals.hold[0].when: at column 8");
  await expect(reload(rule("deny", "", "group:none"))).rejects.toThrow(
    'approvals.deny[0].caller: there is no group "none"',
  );
  await expect(reload(rule("deny", 'name = "a"') + rule("hold", 'name = "a"'))).rejects.toThrow(
    'another rule is named "a"',
  );
  await reload(rule("deny", 'name = "first"') + rule("deny") + rule("hold", 'expires = "2020-01-01"'));
  expect((await run("rules.list", {})).map((each) => each.id)).toEqual(["first", id]);
  const detail = expect.stringContaining('first: "refund*" matches no tool');
  expect(await run("doctor", {})).toContainEqual({ check: "rules", status: "warning", detail });
});

test("released rules open as approving ones, and all rules go through an export with their ids and are not doubled", async () => {
  const old = await startGateway({ config: "" });
  const [key] = [await old.key({ name: "bot" }), await old.close()];
  await (await databaseOf(old.home)).exec(
    ...["action", "source", "condition", "reason"].map((column) => `alter table approval_rules drop column ${column}`),
    ...["script_id", "granted"].map((column) => `alter table approvals drop column ${column}`),
    `insert into approval_rules (id, caller, tools, expires_at) values ('rule_0a1b2c3d', 'bot', '["wipe"]', 4102444800000)`,
    "update schema_versions set version = 2 where owner = 'approvals'",
  );
  const tools = [noting([], "wipe", { effects: "write", dangerous: true }), refund()];
  const gateway = await startGateway({ config: "", home: old.home, tools });
  const { run } = gateway;
  expect(textOf(await post(gateway, key, "wipe", {}))).toBe("wipe ran");
  await run("rules.add", { ...OVER_100, action: "deny", reason: 'Say "no".', expires: "2h" });
  await run("rules.add", { ...OVER_100, action: "hold", name: "big", when: "args.a > 1 &&\n  args.b == '\\\\'" });
  const rulesOf = async (each) => (await each.run("rules.list", {})).map(({ source, ...rule }) => rule);
  const [rules, { toml }] = [await rulesOf(gateway), await run("export", {})];
  expect(rules[2]).toMatchObject({
    id: "rule_0a1b2c3d",
    action: "approve",
    when: null,
    expires_at: "2100-01-01T00:00:00.000Z",
  });

  const { toml: declared } = await exportOf(gateway);
  const empty = await startGateway({ config: declared, tools });
  await writeConfig(gateway.home, declared);
  await run("reload", {});
  for (const each of [empty, gateway])
    expect([await rulesOf(each), (await each.run("export", {})).toml]).toEqual([rules, toml]);
  await writeConfig(gateway.home, "");
  await run("reload", {});
  expect(await rulesOf(gateway)).toEqual([]);
});

test("a tainted key's mail to our own domain passes, in a row that names the rule, and other mail waits", async () => {
  const runs = [];
  const tools = [
    noting([], "browse", { effects: ["read", "outside"] }),
    noting(runs, "send", { effects: ["write", "outside"] }),
  ];
  const rule = { name: "ours", caller: "*", tools: ["send"], when: 'args.to.all(to, domain(to) == "example.com")' };
  const gateway = await gatedGateway({ tools, config: { approvals: { auto_approve: [rule] } } });
  const key = await gateway.key({ name: "assistant", approval: "tainted" });
  await post(gateway, key, "browse", {});
  for (const to of [["Ann <ann@example.com>"], ["ann@example.com", "x@other.test"], ["x@other.test, ann@example.com"]])
    await post(gateway, key, "send", { to });
  expect([runs, (await gateway.pending()).length]).toEqual([[{ to: ["Ann <ann@example.com>"] }], 2]);
  expect((await gateway.events({ name: "send" }))[0].detail).toBe("approved by the rule ours");
});

test("replacing a key ends its approving rules, and lifts none that deny or hold", async () => {
  const gateway = await gatedGateway({ tools: [refund()] });
  const ids = [];
  for (const action of ["deny", "hold", "approve"])
    ids.push((await gateway.run("rules.add", { ...OVER_100, action })).id);
  expect((await gateway.run("keys.revoke", { name: "bot" })).ended_rules).toEqual([ids[2]]);
  expect(textOf(await post(gateway, await gateway.key({ name: "bot" }), "refund", { amount: 101 }))).toContain(ids[0]);
});

if (!lacksPostgres)
  test("a denial that is added on one replica holds at once on another", async () => {
    const { a, b } = await startReplicas({ tools: [refund()] });
    const key = await a.key({ name: "bot" });
    expect(textOf(await post(b, key, "refund", { amount: 101 }))).toBe("refund ran");
    await a.run("rules.add", { ...OVER_100, action: "deny" });
    expect(textOf(await post(b, key, "refund", { amount: 101 }))).toContain("denies it");
  });
