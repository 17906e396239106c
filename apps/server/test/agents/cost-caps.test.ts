import { calling, inRounds } from "@postern/testkit/model-server";
import { expect, onTestFinished, test, vi } from "vitest";
import { agentGateway } from "../support/agents.js";

const FREE = { input: 0, output: 0 };
const PAID = { input: 1, output: 1 };

test("a written cap on a turn is refused for a model without a price, and the default lets that model work", async () => {
  const agents = [{ name: "capped", max_cost_per_turn: 1 }];
  const gateway = await agentGateway(inRounds(calling("look")), { agents });
  await expect(gateway.chat("Go", { agent: "capped", conversation_id: "c" })).rejects.toThrow(
    `The max_cost_per_turn of the agent "capped" can't be enforced: the model "capped" has no known price`,
  );
  expect(gateway.model.requests).toHaveLength(1);
  expect(await gateway.results("c")).toMatchObject([{ outcome: "denied" }]);
  expect(gateway.runs).toEqual([]);
  expect(await gateway.chat("Go")).toMatchObject({ status: "completed", rounds: 1, cost_usd: null });
});

test("written caps are refused for a provider that counts nothing, unless the model is free", async () => {
  const script = ({ round }) => ({ ...(round === 0 ? calling("look") : { text: "done" }), usage: null });
  const gateway = await agentGateway(script, {
    prices: { turn: PAID, day: PAID, free: FREE },
    agents: [
      { name: "turn", max_cost_per_turn: 1 },
      { name: "day", max_cost_per_day: 1 },
      { name: "free", max_cost_per_turn: 1, max_cost_per_day: 1 },
    ],
  });
  for (const agent of ["turn", "day"])
    await expect(gateway.chat("Go", { agent })).rejects.toThrow(
      new RegExp(`max_cost_per_${agent} .* can't be enforced: .* reported neither tokens nor cost`),
    );
  expect(await gateway.chat("Go", { agent: "free" })).toMatchObject({ status: "completed", cost_usd: 0 });
});

test("one reply without a count is not held against a daily cap once the provider counts again", async () => {
  const replies = [{ text: "uncounted", usage: null }, { text: "counted" }, { text: "cut off", broken: "error" }];
  const gateway = await agentGateway(() => replies.shift() ?? { text: "done" }, {
    prices: { default: PAID },
    agent: { max_cost_per_day: 1 },
  });
  await gateway.chat("Go");
  vi.setSystemTime(Date.now() + 25 * 3_600_000);
  onTestFinished(() => void vi.useRealTimers());
  // The reply that is cut off has no known cost either.
  for (let turn = 0; turn < 3; turn++) expect(await gateway.chat("Go")).toMatchObject({ status: "completed" });
});

test("with no cap written, a turn stops at five dollars", async () => {
  const gateway = await agentGateway(() => ({ ...calling("look"), usage: { cost: 2 } }));
  expect(await gateway.chat("Go")).toMatchObject({ status: "max_cost_per_turn", cost_usd: 6 });
});
