import { calling, inRounds } from "@postern/testkit/model-server";
import { describe, expect, test } from "vitest";
import { evalGateway, holding } from "../support/evals.js";
import { putFiles } from "../support/management.js";

const asked = ({ model }) => model.requests.map(({ model, said }) => `${model} ${said}`).sort();

test("only reads that need no approval run, and nothing reaches conversations, KV, skills or approvals", async () => {
  const calls = [
    { name: "look", args: { at: "x" } },
    { name: "save" },
    { name: "wipe" },
    { name: "kv_set", args: { key: "k", value: "v" } },
    { name: "skill_create", args: { name: "s", body: "b" } },
    { name: "absent" },
  ];
  const agent = { session_tier: "autonomous", auto_approve_tools: ["*"] };
  const gateway = await evalGateway(inRounds({ calls }), { tasks: 1, agent });
  const { run_id } = await gateway.sampled();
  const [{ a }] = await gateway.pairs(run_id);
  expect(a.tool_trace.map(({ outcome }) => outcome)).toEqual(["ok", ...Array(4).fill("suppressed"), "rejected"]);
  expect(gateway.runs).toEqual([{ at: "x" }, { at: "x" }]);
  for (const [name, input] of [
    ["sessions.list"],
    ["approvals.list"],
    ["kv.list", { agent: "default" }],
    ["skills.list", { agent: "default" }],
  ])
    expect(
      Object.values(await gateway.run(name, input ?? {}))
        .filter(Array.isArray)
        .flat(),
      name,
    ).toEqual([]);
  await gateway.run("eval.close", { run_id });
  const { gates } = (await gateway.summary(run_id)).candidates[0];
  expect(gates.map(({ candidate }) => candidate)).toEqual([0, 1 / 6, 1, 220]);
});

test("a write found by search is suppressed too", async () => {
  const gateway = await evalGateway(
    ({ round, tools }) =>
      round
        ? "done"
        : calling(
            tools.find((name) => /call/.test(name)),
            { name: "save", arguments: {} },
          ),
    { tasks: 1, agent: { session_tier: "autonomous", max_listed_tools: 0 } },
  );
  const [{ a }] = await gateway.pairs((await gateway.sampled()).run_id);
  expect([a.tool_trace[0].outcome, gateway.runs]).toEqual(["suppressed", []]);
});

test("a refusal, an empty reply and a loop are failures, whose reasons the owner is shown", async () => {
  const replies = {
    "task 0": { status: 400, message: "The prompt was flagged" },
    "task 1": " ",
    "task 2": calling("look"),
  };
  const gateway = await evalGateway(({ model, said }) => (model === "rival" ? replies[said] : "fine"), {
    tasks: 3,
    agent: { max_tool_rounds: 1 },
  });
  const { run_id, items } = await gateway.sampled({ concurrency: 1 });
  expect(items).toBe(0);
  await expect.poll(() => gateway.status(run_id)).toMatchObject({ status: "closed" });
  const [{ failures, tally }] = (await gateway.summary(run_id)).candidates;
  expect(failures.map(({ reason }) => reason)).toEqual([
    expect.stringContaining("The prompt was flagged"),
    "Its reply was empty.",
    "It reached max_tool_rounds.",
  ]);
  expect(tally.pairs).toMatchObject({ losses: 3, forfeited_by_candidate: 3 });
});

test("tasks, persona, skills and model stay as they were at the start", async () => {
  const hold = holding(({ said }) => said === "task 1");
  const gateway = await evalGateway(hold.script, { tasks: 3, agent: { persona_dir: "persona" } });
  putFiles(gateway.home, { "persona/soul.md": "old soul" });
  await gateway.run("skills.create", { agent: "default", name: "tone", body: "old tone" });
  const id = await gateway.start({ concurrency: 1 });
  await expect.poll(() => hold.held).toHaveLength(2);
  putFiles(gateway.home, { "persona/soul.md": "new soul" });
  await gateway.run("skills.update", { agent: "default", name: "tone", body: "new tone" });
  await gateway.run("tasks.delete", { name: "set" });
  const next = await gateway.restart({ agent: { llm_model: "successor" } });
  hold.release();
  expect(await next.ended(id)).toMatchObject({ status: "judging", pairs_sampled: 3 });
  expect(asked(next).filter((line) => line.endsWith("2"))).toEqual(["incumbent task 2", "rival task 2"]);
  for (const { system } of next.model.requests) expect(system).toMatch(/old soul.*old tone/s);
});

test("a variant has one skill as a revision left it, and the others as they are", async () => {
  const gateway = await evalGateway(({ system }) => system.match(/body \w+/g).join(), { tasks: 1 });
  const agent = "default";
  await gateway.run("skills.create", { agent, name: "tone", body: "body first" });
  await gateway.run("skills.update", { agent, name: "tone", new_name: "voice", body: "body second" });
  await gateway.run("skills.create", { agent, name: "also", body: "body other" });
  const [{ a, b }] = await gateway.pairs((await gateway.sampled({ candidates: ["skill_revision=1"] })).run_id);
  expect([a.response, b.response].sort()).toEqual(["body other,body first", "body other,body second"]);
  expect((await gateway.run("skills.get", { agent, name: "voice" })).body).toContain("second");
});

test.each([
  [{ candidates: ["skill_revision=9"] }, "no revision 9"],
  [{ candidates: ["one, two"] }, '"one, two" has more than one model'],
  [{ candidates: ["provider=opnai"] }, 'no provider "opnai"'],
  [{ candidates: ["modle=x"] }, "modle"],
  [{ task_set: "sets" }, 'no task set "sets"'],
  [{ max_cost: 1, max_sample_cost: 0.6 }, "must cover a pair"],
])("a run with %j is refused before anything is spent", async (input, cause) => {
  const gateway = await evalGateway(() => "answer");
  await expect(gateway.start(input)).rejects.toThrow(cause);
  expect([(await gateway.run("eval.list", {})).runs, gateway.model.requests]).toEqual([[], []]);
});

describe("the spend cap", () => {
  const price = { input: 1000, output: 0 };
  const prices = { incumbent: price, rival: price };

  test.each([
    ["dollars", { prices }, { max_cost: 0.7, max_sample_cost: 0.1 }, { known_cost_usd: 0.6 }],
    ["dollars, when samples pass their own cap", { prices }, { max_cost: 0.7 }, { known_cost_usd: 0.6 }],
    ["tokens, where prices are unknown", {}, { max_tokens: 700 }, { tokens: 660, known_cost_usd: 0 }],
  ])("binds in %s, however many pairs may run at once", async (_, options, caps, spent) => {
    const gateway = await evalGateway(() => "answer", { tasks: 12, ...options });
    const run = await gateway.sampled({ ...caps, concurrency: 32 });
    expect(run).toMatchObject({ status: "judging", pairs_sampled: 3, note: "It reached its spend cap." });
    expect(await gateway.run("eval.close", { run_id: run.run_id })).toMatchObject(spent);
    expect(gateway.model.requests).toHaveLength(6);
    expect((await gateway.summary(run.run_id)).candidates[0].reason).toContain("Only 3 pairs were sampled");
  });

  test("binds by an estimate of all that was sent, where the provider counts nothing", async () => {
    const gateway = await evalGateway(() => ({ text: "answer", usage: null }), { tasks: 12 });
    const { tokens, pairs_sampled } = await gateway.sampled({ max_tokens: 10_000 });
    const sent = gateway.model.requests.reduce((sum, { body }) => sum + JSON.stringify(body).length, 0);
    expect(pairs_sampled).toBeLessThan(12);
    expect(tokens).toBeLessThanOrEqual(10_000);
    expect(tokens).toBeGreaterThan(sent / 5);
  });
});

describe("a run cut short with one side of a pair finished", () => {
  async function cutShort(begin = (gateway) => gateway.start({ concurrency: 1 })) {
    const hold = holding(({ model, said }) => model === "rival" && said === "task 1");
    const gateway = await evalGateway(hold.script, { tasks: 3 });
    const run_id = await begin(gateway);
    await expect.poll(async () => [hold.held.length, (await gateway.status(run_id)).tokens]).toEqual([1, 330]);
    const expectFinished = async (by) => {
      hold.release();
      expect(await by.ended(run_id)).toMatchObject({ status: "judging", note: null, items: 6, tokens: 660 });
      expect(asked(by)).toEqual([
        ...[0, 1, 2].map((n) => `incumbent task ${n}`),
        ...[0, 1, 1, 2].map((n) => `rival task ${n}`),
      ]);
      await by.run("eval.close", { run_id });
      expect((await by.summary(run_id)).candidates[0].failures).toEqual([]);
    };
    return { gateway, run_id, hold, expectFinished };
  }

  test("by a restart goes on, and pays for no finished sample again", async () => {
    const { gateway, expectFinished } = await cutShort();
    await expectFinished(await gateway.restart());
  });

  test("by its owner stays stopped through a restart, until it is resumed", async () => {
    const { gateway, run_id, expectFinished } = await cutShort();
    await expect(gateway.run("eval.close", { run_id })).rejects.toThrow("is running");
    expect(await gateway.run("eval.stop", { run_id })).toMatchObject({ status: "stopped", pairs_sampled: 1 });
    const next = await gateway.restart();
    expect(await next.status(run_id)).toMatchObject({ status: "stopped", note: "Stopped by (operator)." });
    await next.run("eval.resume", { run_id });
    await expectFinished(next);
  });

  test("by a panic is stopped, and none starts or resumes until that is over", async () => {
    const { gateway, run_id, expectFinished } = await cutShort();
    await gateway.run("panic", {});
    expect(await gateway.ended(run_id)).toMatchObject({ status: "stopped" });
    await expect(gateway.start()).rejects.toMatchObject({ code: "stopped" });
    await expect(gateway.run("eval.resume", { run_id })).rejects.toMatchObject({ code: "stopped" });
    await gateway.run("resume", {});
    await gateway.run("eval.resume", { run_id });
    await expectFinished(gateway);
  });

  test("by the end of its owner's key begins no more pairs, and is no other key's to change", async () => {
    const { gateway, run_id, hold } = await cutShort(async ({ key, rest }) => {
      const body = { task_set: "set", candidates: ["rival"], k: 1, concurrency: 1 };
      return (await rest(await key({ name: "owner", scopes: ["eval:run"] }), "POST", "/api/v1/eval/runs", body)).json
        .run_id;
    });
    const other = await gateway.key({ scopes: ["eval:run"] });
    expect((await gateway.rest(other, "POST", `/api/v1/eval/runs/${run_id}/stop`)).status).toBe(403);
    await gateway.run("keys.revoke", { name: "owner" });
    hold.release();
    expect(await gateway.ended(run_id)).toMatchObject({ status: "stopped", note: 'The key "owner" no longer works.' });
    expect(asked(gateway).join()).not.toContain("task 2");
  });
});

test("tasks are drawn from conversations only with sessions:read, and with a warning", async () => {
  const gateway = await evalGateway(({ said, round }) => (said === "first" && !round ? calling("look") : `re ${said}`));
  const { conversation_id } = await gateway.chat("first");
  await gateway.chat("second", { conversation_id });
  const draw = async (scopes) =>
    gateway.rest(await gateway.key({ scopes }), "POST", "/api/v1/eval/task-sets/draw", { name: "drawn" });
  expect(await draw(["eval:run"])).toMatchObject({ status: 403, text: expect.stringContaining("sessions:read") });
  expect((await draw(["eval:run", "sessions:read"])).json).toMatchObject({
    size: 1,
    warnings: [expect.stringContaining("will see")],
  });
  const [{ task }] = await gateway.pairs((await gateway.sampled({ task_set: "drawn" })).run_id);
  const history = [
    { role: "user", content: "first" },
    { role: "assistant", content: "re first" },
  ];
  expect(task).toEqual({ prompt: "second", category: "general", notes: "", history });
  expect(gateway.model.requests.at(-1).messages.map(({ text }) => text)).toEqual(["first", "re first", "second"]);
  expect(await gateway.messages(conversation_id)).toHaveLength(6);
});

test("a key limited to other agents finds no run, item or drawn set of this one", async () => {
  const gateway = await evalGateway(() => "answer", { agents: [{ name: "other" }] });
  await gateway.chat("private");
  await gateway.run("tasks.draw", { name: "drawn" });
  const { run_id } = await gateway.sampled();
  const [{ item_id }] = await gateway.pairs(run_id);
  const key = await gateway.key({
    scopes: ["eval:read", "eval:write", "eval:run", "sessions:read"],
    agents: ["other"],
  });
  const rest = (method, path, body) => gateway.rest(key, method, `/api/v1/eval/${path}`, body);
  for (const request of [
    ["GET", `runs/${run_id}`],
    ["GET", `runs/${run_id}/summary`],
    ["GET", `pending?run_id=${run_id}`],
    ["GET", `items/${item_id}`],
    ["POST", `items/${item_id}/verdicts`, { winner: "a" }],
    ["POST", `runs/${run_id}/close`],
    ["POST", "runs", { task_set: "set", agent: "default", candidates: ["rival"] }],
    ["POST", "runs", { task_set: "drawn", agent: "other", candidates: ["rival"] }],
    ["POST", "task-sets/draw", { name: "mine", agent: "default" }],
    ["DELETE", "task-sets/drawn"],
  ])
    expect((await rest(...request)).status, request.join(" ")).toBe(404);
  const lists = await Promise.all(["runs", "pending", "task-sets"].map(async (path) => (await rest("GET", path)).json));
  expect(lists).toMatchObject([{ runs: [] }, { items: [] }, { task_sets: [{ name: "set" }] }]);
});
