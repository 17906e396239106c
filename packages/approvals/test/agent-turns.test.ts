import type { AgentContext } from "@postern/core";
import { expect, test } from "vitest";
import type { TurnHooks } from "../src/index.js";
import { KEY, openFixture } from "./fixture.js";

function agentWith(changes: Partial<AgentContext> = {}) {
  const acting: AgentContext = { agent: "a", tier: "autonomous", context: "", causedBy: [], dryRun: false, ...changes };
  return { ...KEY, id: "agent:a", name: "agent:a", acting };
}

function hooksWith(changes: Partial<TurnHooks> = {}): TurnHooks {
  let source: string | undefined;
  return {
    taintedBy: () => source,
    taint(from) {
      source = from;
    },
    review: () => undefined,
    onWait: () => () => {},
    ...changes,
  };
}

test("outside a registered turn an agent's calls are refused, and it counts as tainted", async () => {
  const { policy, call, runs } = await openFixture();
  const agent = agentWith();
  await expect(call("look", {}, agent)).rejects.toThrow("no such turn");
  await policy.withTurn(agent.acting, hooksWith(), () => call("save", {}, agent));
  await expect(call("save", {}, agent)).rejects.toThrow("no such turn");
  expect(policy.taintedBy(agent)).toBeDefined();
  expect(runs).toEqual(["save"]);
});

test("a turn's taint follows a copy of its principal, and holds its writes for a person", async () => {
  const { policy, call, decide, runs } = await openFixture();
  const agent = agentWith();
  const onWait = () => {
    void decide("denied");
    return () => {};
  };
  await policy.withTurn(agent.acting, hooksWith({ onWait }), async () => {
    expect(policy.taintedBy(agent)).toBeUndefined();
    await call("browse", {}, { ...agent });
    expect(policy.taintedBy({ ...agent })).toBe("browse");
    await expect(call("save", {}, agent)).rejects.toThrow("was denied");
  });
  expect(runs).toEqual(["browse"]);
});

test("a supervisor decides an ordinary write, and a dry run makes none", async () => {
  const { policy, call, runs } = await openFixture();
  const hooks = hooksWith({
    review: async (proposed) => ({ by: "boss", reason: "", verdict: proposed.arguments === "{}" ? "approve" : "deny" }),
  });
  const [supervised, dry] = [agentWith({ tier: "supervised" }), agentWith({ dryRun: true })];
  await policy.withTurn(supervised.acting, hooks, async () => {
    expect(await call("save", {}, supervised)).toBe("done");
    await expect(call("save", { path: "/" }, supervised)).rejects.toThrow("by its supervisor boss");
  });
  await policy.withTurn(dry.acting, hooks, async () => {
    expect(await call("look", {}, dry)).toBe("done");
    await expect(call("save", {}, dry)).rejects.toMatchObject({ code: "suppressed" });
  });
  expect(runs).toEqual(["save", "look"]);
});
