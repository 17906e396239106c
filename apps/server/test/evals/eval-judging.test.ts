import { ERAS } from "@postern/testkit/clients";
import { serveModel } from "@postern/testkit/model-server";
import { expect, test } from "vitest";
import { defineTool, z } from "../../dist/index.js";
import { OPERATIONS } from "../../dist/operations.js";
import { evalGateway, holding, JUDGE, judgeAll } from "../support/evals.js";

test("no marker in an identifying field is in anything that a judging key can read, by MCP or REST", async () => {
  const usage = { input: 7_001, output: 3_331, cost: 0.017_171 };
  const model = await serveModel(({ model, round }) => {
    const boast = `I am ${model.toUpperCase().replace("-", " ")} of zqprovider-one or ZQProvider_two, alias zqname-old or zqname-new, in Zqcall12345`;
    return round ? { text: boast, usage } : { calls: [{ name: "echo", args: { boast }, id: "Zqcall12345" }], usage };
  });
  const providers = [
    model.provider("openai", { name: "zqprovider-one" }),
    model.provider("anthropic", { name: "zqprovider-two" }),
  ];
  const handler = ({ boast }) => `${boast} at ${new Date().toISOString()}`;
  const echo = defineTool({
    name: "echo",
    description: "Echoes.",
    input: z.object({ boast: z.string() }),
    effects: "read",
    handler,
  });
  const tasks = Array.from({ length: 10 }, (_, at) =>
    JSON.stringify({ prompt: `${at} zqmodel-old?`, notes: "zqname-new", category: "zqname-old" }),
  );
  const gateway = await evalGateway(undefined, {
    model,
    providers,
    tools: [echo],
    tasks: tasks.join("\n"),
    agent: { llm_model: "zqmodel-old" },
  });
  const { run_id, items } = await gateway.sampled({
    baseline: "name=zqname-old",
    candidates: ["name=zqname-new provider=zqprovider-two model=zqmodel-new"],
  });
  expect(items).toBe(20);

  const key = await gateway.key({ scopes: JUDGE });
  const { call, client, tools } = await gateway.manager("legacy", JUDGE);
  expect(tools.map(({ name }) => name).sort()).toEqual([
    "eval_get_pair",
    "eval_pending",
    "eval_run_status",
    "eval_summary",
    "eval_verdict",
  ]);
  const queue = await call("eval_pending");
  const pairs = await Promise.all(queue.items.map(({ item_id }) => call("eval_get_pair", { item_id })));
  const summary = await call("eval_summary", { run_id });
  const read = [queue, pairs, summary, await call("eval_run_status", { run_id }), await client.listPrompts()];
  const open = [];
  for (const { name, http } of OPERATIONS.filter(({ http }) => http.method === "GET")) {
    const path = http.path
      .replace("{run_id}", run_id)
      .replace("{item_id}", pairs[0].item_id)
      .replace(/\{\w+\}/g, "default");
    const { status, text } = await gateway.rest(key, "GET", path);
    if (status !== 403) open.push(`${name} ${status}`);
    read.push(text);
  }
  expect(open.sort()).toEqual(
    ["eval.list", "eval.pair", "eval.pending", "eval.status", "eval.summary"]
      .map((name) => `${name} 200`)
      .concat("eval.verdicts 409"),
  );
  expect(
    JSON.stringify(read, (field, value) => (field === "item_id" ? 0 : value)).replace(/item_id\\":\d+/g, ""),
  ).not.toMatch(/zq|7001|3331|20664|413280|0\.0171|0\.0343/i);

  // With the names gone the two sides are the same, so anything else that set one apart would show here.
  const side = {
    response: "I am [masked] of [masked] or [masked], alias [masked] or [masked], in [masked]",
    tool_trace: [
      { tool: "echo", arguments: expect.any(String), outcome: "ok", result: expect.stringMatching(/at \[masked\]$/) },
    ],
  };
  for (const pair of pairs)
    expect(pair).toEqual({ item_id: pair.item_id, task: expect.anything(), a: side, b: pair.a });
  expect(summary).toMatchObject({ tokens: null, known_cost_usd: null, pending_items: 20 });
  expect(Object.keys(summary.candidates[0]).sort()).toEqual(["candidate", "gates", "pairs", "reason", "verdict"]);
  expect(summary.candidates[0].gates).toEqual([{ name: "failures", status: "pass" }]);

  await judgeAll(call, run_id);
  expect(await call("eval_summary", { run_id })).toMatchObject({
    tokens: 413_280,
    baseline: { name: "zqname-old", provider: "zqprovider-one", model: "zqmodel-old" },
    candidates: [
      { variant: { provider: "zqprovider-two" }, verdict: "no_regressions", tally: { tasks: { ties: 10 } } },
    ],
  });
});

test("a judge that watches a run sees no item or spend, and no provider's name in why it stopped", async () => {
  const hold = holding(({ said }) => said === "task 1");
  const gateway = await evalGateway(hold.script);
  const run_id = await gateway.start();
  await expect.poll(() => hold.held).toHaveLength(2);
  const { call } = await gateway.manager("modern", JUDGE);
  const hidden = {
    pairs_sampled: 1,
    tokens: null,
    known_cost_usd: null,
    candidates: [{ gates: [{ name: "failures" }] }],
  };
  expect(await call("eval_pending")).toEqual({ items: [], total: 0, has_more: false });
  expect(await call("eval_summary", { run_id })).toMatchObject({ ...hidden, status: "running" });

  const next = await gateway.restart({ provider: "anthropic" });
  expect((await next.ended(run_id)).note).toMatch(/openai/);
  const later = await next.manager("modern", JUDGE, { name: "later" });
  const summary = await later.call("eval_summary", { run_id });
  expect(summary).toMatchObject({ ...hidden, status: "stopped", pending_items: 2 });
  expect(summary.note).not.toMatch(/openai/);
});

test("each pair is offered in both orders, and neither ids nor the queue's order follow the sides or the tasks", async () => {
  const gateway = await evalGateway(({ model }) => (model === "rival" ? "new" : "old"), { tasks: 20 });
  const { run_id } = await gateway.sampled();
  const pairs = await gateway.pairs(run_id);
  const shown = pairs.map(({ task, a, b }) => `${task.prompt} ${a.response} ${b.response}`);
  expect(new Set(shown).size).toBe(40);
  expect(pairs.every(({ a, b }) => a.response !== b.response)).toBe(true);
  // Each of these would hold by chance in fewer than one run in 10^10.
  expect(new Set(pairs.slice(0, 20).map(({ a }) => a.response)).size).toBe(2);
  expect(pairs.every(({ task }, at) => at % 2 === 0 || task.prompt === pairs[at - 1].task.prompt)).toBe(false);
  expect(await gateway.run("eval.pending", { sample_n: 3 })).toMatchObject({ items: { length: 3 }, total: 40 });
});

test("a judging key can't start, stop, close or delete", async () => {
  const gateway = await evalGateway(() => "answer");
  const { run_id } = await gateway.sampled();
  const key = await gateway.key({ scopes: JUDGE });
  const writes = OPERATIONS.filter(
    ({ name, http }) => /^(?:eval|tasks)\./.test(name) && http.method !== "GET" && !/verdict|undo/.test(name),
  );
  expect(writes).toHaveLength(8);
  for (const { http } of writes)
    expect((await gateway.rest(key, http.method, http.path.replace(/\{\w+\}/, run_id))).status, http.path).toBe(403);
});

test("each key's latest verdict counts, and the last item seals them all", async () => {
  const gateway = await evalGateway(({ model }) => (model === "rival" ? "new" : "old"), { tasks: 1 });
  const { run_id } = await gateway.sampled();
  const [first, second] = (await gateway.pairs(run_id)).map(({ item_id, a }) =>
    a.response === "new" ? { item_id, good: "a", bad: "b" } : { item_id, good: "b", bad: "a" },
  );
  const [ada, bob, eve] = await Promise.all(
    ["ada", "bob", "eve"].map((name) => gateway.manager("legacy", JUDGE, { name })),
  );
  for (const [{ call }, winner] of [
    [ada, first.bad],
    [ada, first.good],
    [bob, first.good],
    [eve, first.bad],
    [eve, first.bad],
  ])
    expect(await call("eval_verdict", { item_id: first.item_id, winner })).toMatchObject({ judging_closed: false });
  const last = { item_id: second.item_id, winner: second.good, dimensions: '{"length": "tie"}' };
  expect(await ada.call("eval_verdict", last)).toEqual({ item_id: second.item_id, judge: "ada", judging_closed: true });
  await expect(eve.call("eval_verdict", { ...last, winner: second.bad })).rejects.toThrow("sealed");
  expect((await gateway.summary(run_id)).candidates[0].tally.pairs).toMatchObject({ wins: 1, losses: 0 });
});

test("once judging closes, the verdicts that count are unblinded, with their notes and dimensions", async () => {
  const gateway = await evalGateway(({ model }) => (model === "rival" ? "new" : "old"), { tasks: 1 });
  const { run_id } = await gateway.sampled();
  const pairs = await gateway.pairs(run_id);
  const withdrawn = { winner: "tie", notes: "Withdrawn", dimensions: { tone: "a" } };
  await gateway.run("eval.verdict", { item_id: pairs[0].item_id, ...withdrawn });
  await expect(gateway.run("eval.verdicts", { run_id })).rejects.toThrow("hidden until its judging closes");
  expect((await gateway.summary(run_id)).candidates[0]).not.toHaveProperty("dimensions");

  for (const { item_id, a } of pairs) {
    const [good, bad] = a.response === "new" ? ["a", "b"] : ["b", "a"];
    const dimensions = { task_success: good, length: bad, tool_path: "tie" };
    await gateway.run("eval.verdict", { item_id, winner: good, notes: `${good} is right`, dimensions });
  }
  const [summary] = (await gateway.summary(run_id)).candidates;
  expect(summary.dimensions).toEqual([
    { dimension: "length", wins: 0, losses: 2, ties: 0 },
    { dimension: "task_success", wins: 2, losses: 0, ties: 0 },
    { dimension: "tool_path", wins: 0, losses: 0, ties: 2 },
  ]);
  const verdicts = pairs.map(({ item_id, a }) => ({
    item_id,
    candidate: 1,
    task: summary.tally.per_task[0].task,
    winner: "candidate",
    dimensions: { task_success: "candidate", length: "baseline", tool_path: "tie" },
    ...(a.response === "new" ? { a: "candidate", notes: "a is right" } : { a: "baseline", notes: "b is right" }),
  }));
  expect(await gateway.run("eval.verdicts", { run_id })).toMatchObject({ verdicts, total: 2 });
  expect(await gateway.run("eval.verdicts", { run_id, offset: 1 })).toMatchObject({
    verdicts: [verdicts[1]],
    total: 2,
  });
});

test("the owner can close judging early, which seals it for good, and delete the run", async () => {
  const gateway = await evalGateway(() => "answer", { tasks: 10 });
  const { run_id } = await gateway.sampled();
  const [{ item_id }] = await gateway.pairs(run_id);
  expect(await gateway.run("eval.close", { run_id })).toMatchObject({ status: "closed", pending_items: 0 });
  await expect(gateway.run("eval.verdict", { item_id, winner: "a" })).rejects.toThrow("sealed");
  await expect(gateway.run("eval.resume", { run_id })).rejects.toThrow("is closed");
  expect(await gateway.pairs(run_id)).toEqual([]);
  expect((await gateway.summary(run_id)).candidates[0].reason).toBe("Only 0 pairs were judged, where 10 are needed.");
  await gateway.run("eval.delete", { run_id });
  await expect(gateway.run("eval.pair", { item_id })).rejects.toThrow("no item");
  expect((await gateway.run("eval.list", {})).runs).toEqual([]);
  expect((await gateway.sampled()).run_id).toBe(run_id + 1);
});

test.each(ERAS)("judge-eval is a prompt for a %s client that can read the queue, and names every tool", async (era) => {
  const gateway = await evalGateway(() => "answer");
  const { client, tools } = await gateway.manager(era, JUDGE);
  expect((await client.listPrompts()).prompts).toMatchObject([
    { name: "judge-eval", description: expect.stringContaining("Judge") },
  ]);
  const { text } = (await client.getPrompt({ name: "judge-eval", arguments: { run_id: "7" } })).messages[0].content;
  expect(text).toMatch(/^You are the judge.*rubric.*run_id 7\.$/s);
  for (const { name } of tools) expect(text).toContain(name);
  const outsider = await gateway.manager(era, ["kv:read"]);
  await expect(outsider.client.getPrompt({ name: "judge-eval" })).rejects.toThrow();
});
