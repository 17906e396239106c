import { expect, test } from "vitest";
import { evalGateway } from "../support/evals.js";

const price = { input: 1, output: 1 };

test("a cap in dollars is refused for a model of unknown price, and a run without one carries a warning", async () => {
  const gateway = await evalGateway(() => "answer", { prices: { incumbent: price } });
  for (const cap of [{ max_cost: 5 }, { max_sample_cost: 1 }])
    await expect(gateway.start(cap)).rejects.toThrow('"rival" has no known price');
  expect(gateway.model.requests).toEqual([]);
  expect(await gateway.sampled()).toMatchObject({ status: "judging", warning: expect.stringContaining("max_tokens") });
  expect(await gateway.sampled({ candidates: ["incumbent"], max_cost: 5 })).not.toHaveProperty("warning");
});

test("a cap in dollars is accepted for a model whose provider has stated its cost", async () => {
  const gateway = await evalGateway(() => ({ text: "answer", usage: { cost: 0.01 } }));
  await gateway.sampled();
  const { run_id, status } = await gateway.sampled({ max_cost: 5 });
  expect([status, (await gateway.run("eval.close", { run_id })).known_cost_usd]).toEqual(["judging", 0.04]);
});

test("a run with a cap in dollars stops when a provider counts nothing", async () => {
  const prices = { incumbent: price, rival: price };
  const gateway = await evalGateway(() => ({ text: "answer", usage: null }), { prices, tasks: 6 });
  expect(await gateway.sampled({ max_cost: 5 })).toMatchObject({
    status: "stopped",
    note: expect.stringContaining("can't be enforced"),
  });
  expect(gateway.model.requests.length).toBeLessThanOrEqual(2);
});

test("an agent with a daily cap is stopped once its model's replies turn out to have no price", async () => {
  const gateway = await evalGateway(() => "answer", { agent: { max_cost_per_day: 1 } });
  await gateway.chat("first");
  await expect(gateway.chat("second")).rejects.toThrow('"incumbent" has no known price');
  expect(gateway.model.requests).toHaveLength(1);
  const priced = await gateway.restart({ prices: { incumbent: price } });
  expect((await priced.chat("third")).status).toBe("completed");
});

test("replies that break off count against a run's cap in dollars, and are no failure of the variant", async () => {
  const dear = { input: 1000, output: 1000 };
  const prices = { incumbent: dear, rival: dear };
  const gateway = await evalGateway(() => ({ text: "Half", broken: "drop" }), { prices, tasks: 6 });
  const run = await gateway.sampled({ max_cost: 0.05, concurrency: 1 });
  expect(run.pairs_sampled).toBe(0);
  expect(gateway.model.requests).toHaveLength(2);
});
