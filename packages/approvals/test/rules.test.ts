import { type AgentContext, OPERATOR, type Principal } from "@postern/core";
import { expect, onTestFinished, test, vi } from "vitest";
import type { TurnHooks } from "../src/index.js";
import type { RuleSettings } from "../src/rules/rule.js";
import { KEY, openFixture } from "./fixture.js";

async function withRules() {
  const fixture = await openFixture();
  const add = (action: RuleSettings["action"], more: Partial<RuleSettings> = {}) =>
    fixture.rules.add({ action, caller: "ide", tools: ["*"], expiresAt: null, ...more });
  const outcome = (name: string, args = {}, principal: Principal = KEY) =>
    fixture.call(name, args, principal).then(
      (text) => (text === "done" ? "runs" : String(text).includes("needs approval") ? "held" : "denied"),
      ({ code }) => code,
    );
  return { ...fixture, add, outcome };
}

function agentWith(changes: Partial<AgentContext> = {}) {
  const acting: AgentContext = { agent: "a", tier: "autonomous", context: "", causedBy: [], dryRun: false, ...changes };
  return { ...KEY, id: "agent:a", name: "agent:a", acting };
}

const HOOKS: TurnHooks = { taintedBy: () => undefined, taint() {}, review: () => undefined, onWait: () => () => {} };

test("deny beats hold and hold beats approve, in any order, and approve lifts only the policy's holds", async () => {
  const { add, outcome } = await withRules();
  await add("hold", { when: "args.path.contains('h')" });
  await add("approve", { when: "args.path.contains('a')" });
  await add("deny", { when: "args.path.contains('d')" });
  const always = { ...KEY, approval: "always" } as const;
  for (const [tool, principal, plain] of [
    ["look", KEY, "runs"],
    ["wipe", KEY, "held"],
    ["look", always, "held"],
  ] as const) {
    const outcomes = [];
    for (const path of ["", "a", "ah", "ahd"]) outcomes.push(await outcome(tool, { path }, principal));
    expect(outcomes).toEqual([plain, "runs", "held", "denied"]);
  }
});

test("a condition that fails denies, holds or does not approve, and the caller is told why", async () => {
  const { add, call, runs } = await withRules();
  const when = "args.path == 'a'";
  await add("deny", { name: "d", tools: ["look"], when, reason: "Only ours." });
  await add("hold", { name: "h", tools: ["save"], when });
  await add("approve", { name: "a", tools: ["wipe"], when });
  const why = "(`args.path` is missing)";
  expect(await call("look")).toBe(`look was not run: the rule d denies it, as its condition failed ${why}: Only ours.`);
  expect(await call("save")).toContain(`because the rule h holds it, as its condition failed ${why}`);
  expect(await call("wipe")).toContain(`dangerous, and the condition of the approving rule a failed ${why}`);
  expect(runs).toEqual([]);
});

test("a rule for a group covers its members and nobody who is merely named like it", async () => {
  const { add, outcome, rules } = await withRules();
  const { id } = await add("deny", { caller: "group:sup*", tools: ["*", "!save"] });
  await add("deny", { caller: "g*" });
  const [member, other] = [
    { ...KEY, groups: ["ops", "support"] },
    { ...KEY, name: "support", groups: ["ops"] },
  ];
  expect([
    await outcome("look", {}, member),
    await outcome("save", {}, member),
    await outcome("look", {}, other),
  ]).toEqual(["denied", "runs", "runs"]);
  expect(rules.naming("group:sup*")).toMatchObject([{ id }]);
});

test("the operator is never held, but is bound by a denial for everyone", async () => {
  const { add, outcome } = await withRules();
  await add("hold", { caller: "*" });
  await add("deny", { caller: "*", tools: ["wipe"] });
  expect([await outcome("save", {}, OPERATOR), await outcome("wipe", {}, OPERATOR)]).toEqual(["runs", "denied"]);
});

test("agents of every tier are denied and held by rules, which no supervisor overrules and no dry run escapes", async () => {
  const { add, outcome, policy, decide, pending, runs } = await withRules();
  await add("deny", { caller: "agent:*", when: "args.path == 'd'" });
  await add("hold", { caller: "agent:a", when: "args.path == 'h'" });
  const waited: string[] = [];
  const hooks: TurnHooks = {
    ...HOOKS,
    review: async () => ({ by: "boss", reason: "", verdict: "approve" }),
    onWait(id) {
      waited.push(id);
      void decide("denied");
      return () => {};
    },
  };
  for (const [tier, tool] of [
    ["restricted", "look"],
    ["supervised", "save"],
    ["autonomous", "save"],
  ] as const) {
    const [agent, dry] = [agentWith({ tier, context: tier }), agentWith({ tier, dryRun: true })];
    for (const path of ["d", "h"])
      expect(await policy.withTurn(agent.acting, hooks, () => outcome(tool, { path }, agent))).toBe("denied");
    const tried = () => Promise.all(["d", "h"].map((path) => outcome("look", { path }, dry)));
    expect(await policy.withTurn(dry.acting, hooks, tried)).toEqual(["denied", "suppressed"]);
  }
  expect([waited.length, await pending(), runs]).toEqual([3, [], []]);
});

test("a rule that is added while a supervisor thinks outweighs its approval", async () => {
  const { add, call, policy, runs } = await withRules();
  const agent = agentWith({ tier: "supervised" });
  const review: TurnHooks["review"] = async () => {
    await add("deny", { caller: "agent:a", name: "late" });
    return { by: "boss", reason: "", verdict: "approve" };
  };
  await expect(policy.withTurn(agent.acting, { ...HOOKS, review }, () => call("save", {}, agent))).rejects.toThrow(
    "late",
  );
  expect(runs).toEqual([]);
});

test("a call that was approved and then gets a denying rule does not run, and its approval is spent", async () => {
  const { add, outcome, decide, queue, rules, runs } = await withRules();
  await outcome("wipe");
  const approval = await decide("approved");
  const { id } = await add("deny");
  expect(await outcome("wipe")).toBe("denied");
  expect(await queue.get(approval.id)).toMatchObject({ status: "cancelled", reason: `the rule ${id} denies it` });
  await rules.remove(id);
  expect([await outcome("wipe"), runs]).toEqual(["held", []]);
});

test("a condition sees the taint of a key of any policy, from before the rule and after a restart", async () => {
  const { add, outcome, restart } = await withRules();
  await outcome("browse");
  expect(await outcome("save")).toBe("runs");
  expect(await outcome("save", {}, { ...KEY, approval: "tainted" })).toBe("held");
  await add("deny", { caller: "*", tools: ["save"], when: "tainted" });
  expect([await outcome("save"), await outcome("save", {}, { ...KEY, id: "key_2" })]).toEqual(["denied", "runs"]);
  expect(await outcome("browse")).toBe("runs");
  expect(await (await restart()).call("save")).toContain("denies it");
});

test("a denial that expires leaves its lasting twin, and adding a rule again changes nothing", async () => {
  const { add, outcome, rules } = await withRules();
  const [lasting, again] = [await add("deny", { tools: ["look"] }), await add("deny", { tools: ["look"] })];
  for (const tools of [["look"], ["save"]]) await add("deny", { tools, expiresAt: Date.now() + 60_000 });
  expect([again.id, rules.list().length, await outcome("save")]).toEqual([lasting.id, 3, "denied"]);
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 61_000);
  onTestFinished(() => clock.mockRestore());
  expect([await outcome("look"), await outcome("save")]).toEqual(["denied", "runs"]);
  await add("deny", { name: "taken" });
  await expect(add("approve", { name: "taken" })).rejects.toThrow("already a rule named");
});

test("the outlook agrees with what calls do, for every mix of rules, policies and tools", async () => {
  const { add, outcome, policy, registry, rules } = await withRules();
  const actions = ["deny", "hold", "approve"] as const;
  // Each action is absent, unconditional or conditional, and has a group of its own for either.
  for (const action of actions) {
    await add(action, { caller: `group:${action}-always` });
    await add(action, { caller: `group:${action}-when`, when: `args.path.contains('${action}')` });
  }
  const mixes = actions.reduce<string[][]>(
    (all, action) => all.flatMap((groups) => [groups, [...groups, `${action}-always`], [...groups, `${action}-when`]]),
    [[]],
  );
  for (const [at, groups] of mixes.entries()) {
    for (const name of ["save", "wipe"]) {
      const principal = { ...KEY, id: `key_${at}`, groups };
      const seen = new Set<string>();
      for (const path of ["approve", "deny hold"]) seen.add(await outcome(name, { path }, principal));
      const tool = registry.catalogue.tool(name) ?? expect.unreachable();
      expect(policy.outlook(principal, tool).outcome, `${groups} ${name}`).toBe(
        seen.size > 1 ? "depends" : [...seen][0],
      );
      expect(rules.applyingTo(principal, tool).map(({ caller }) => caller)).toEqual(
        groups.map((each) => `group:${each}`),
      );
    }
  }
  const save = registry.catalogue.tool("save") ?? expect.unreachable();
  expect(policy.outlook({ ...KEY, approval: "tainted" }, save)).toEqual({
    outcome: "depends",
    reason: "it depends on whether the caller has received untrusted content",
  });
});
