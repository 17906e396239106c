import { calling, serveModel } from "@postern/testkit/model-server";
import { expect, test } from "vitest";
import { agentGateway } from "../support/agents.js";

const AT_ONCE = { "retry-after": "0" };
const prices = { "claude-opus-5-5": { input: 10, output: 0 }, "gemini-3-pro": { input: 1000, output: 0 } };

/** Claude, which falls back to a model without a price, and then to Gemini. */
async function start(script, agent) {
  const model = await serveModel(script);
  const providers = ["anthropic", "google"].map((type) => model.provider(type, { prices }));
  const fallback_models = [{ model: "unpriced" }, { provider: "google", model: "gemini-3-pro" }];
  return agentGateway(undefined, {
    model,
    providers,
    agent: { llm_model: "claude-opus-5-5", fallback_models, ...agent },
  });
}

test("a fallback takes over mid-turn, gets no other model's state, repeats no call, and is named with its cost", async () => {
  const gateway = await start(({ provider, model, said, round }) => {
    if (said === "Go" && provider === "anthropic" && round > 0)
      return model === "unpriced"
        ? { status: 429, headers: { "retry-after": "60" } }
        : { status: 529, headers: AT_ONCE };
    return { thinks: true, ...(round < 2 ? calling("look", { round }) : { text: "done" }) };
  });
  const { conversation_id, ...turn } = await gateway.chat("Go");
  expect(turn).toMatchObject({ reply: "done", provider: "google", model: "gemini-3-pro", cost_usd: 0.201 });
  expect(turn.warnings).toEqual([expect.stringContaining("HTTP 529"), expect.stringContaining("HTTP 429")]);
  expect(gateway.runs).toEqual([{ round: 0 }, { round: 1 }]);
  const asked = gateway.model.requests.map(({ model, thoughts }) => `${model.slice(0, 6)} ${thoughts}`);
  expect(asked).toEqual(["claude 0", "claude 1", "claude 1", "unpric 0", "gemini 0", "gemini 1"]);
  expect((await gateway.run("costs.summary", { group_by: "model" })).groups).toMatchObject([
    { model: "gemini-3-pro", calls: 2 },
    { model: "claude-opus-5-5", calls: 1 },
  ]);
  expect((await gateway.messages(conversation_id)).at(-1).model).toBe("gemini-3-pro");

  expect(await gateway.chat("Again", { conversation_id })).toMatchObject({ model: "claude-opus-5-5" });
  expect(gateway.model.requests[6].thoughts).toBe(1);
});

test("a refusal, a bad request, a wrong key, an unknown model or spent credit brings in no fallback", async () => {
  const replies = [
    { status: 400 },
    { status: 401 },
    { unknownModel: true },
    { status: 429, message: "insufficient_quota" },
  ];
  const gateway = await start(({ said }) => replies[said] ?? { refuses: true });
  for (const at of replies.keys()) await expect(gateway.chat(`${at}`)).rejects.toThrow('"anthropic" failed: HTTP');
  expect(await gateway.chat("refuse")).toMatchObject({ status: "refused" });
  expect(gateway.model.requests.map(({ model }) => model)).toEqual(Array(5).fill("claude-opus-5-5"));
});

test("cost caps bind a fallback, and one without a price is passed over", async () => {
  const gateway = await start(
    ({ provider }) => (provider === "anthropic" ? { status: 503, headers: AT_ONCE } : calling("look")),
    { max_cost_per_turn: 0.15, max_cost_per_day: 0.15 },
  );
  expect(await gateway.chat("Go")).toMatchObject({ status: "max_cost_per_turn", cost_usd: 0.2 });
  await expect(gateway.chat("Go")).rejects.toThrow("max_cost_per_day");
  expect(gateway.model.requests.map(({ model }) => model)).not.toContain("unpriced");
});

test("models that demand reasoning with every step take over from one that gave none", async () => {
  const model = await serveModel(({ provider, said, round }) => {
    if (provider !== "anthropic") return "done";
    if (said === "Hello") return "Hi";
    return round > 0 ? { status: 529, headers: AT_ONCE } : { calls: [{ name: "look" }, { name: "look" }] };
  });
  const fallbacks = [
    { provider: "google", model: "gemini-3-pro" },
    { provider: "openrouter", model: "google/gemini-3-pro" },
    { provider: "openai", model: "gemini-3-pro" },
    { provider: "openai", model: "deepseek-v4" },
  ];
  const gateway = await agentGateway(undefined, {
    model,
    providers: ["anthropic", "google", "openrouter", "openai"].map((type) => model.provider(type)),
    agents: fallbacks.map((fallback, at) => ({ name: `agent${at}`, fallback_models: [fallback] })),
  });
  for (const [at, fallback] of fallbacks.entries()) {
    const { conversation_id } = await gateway.chat("Hello", { agent: `agent${at}` });
    expect(await gateway.chat("Go", { conversation_id })).toMatchObject({ reply: "done", ...fallback });
  }
  expect(gateway.runs).toHaveLength(2 * fallbacks.length);
});

test("a fallback that its provider doesn't know does not hide the next", async () => {
  const replies = { "claude-opus-5-5": { status: 503, headers: AT_ONCE }, unpriced: { unknownModel: true } };
  const gateway = await start(({ model }) => replies[model] ?? "done");
  const warnings = [expect.stringContaining("HTTP 503"), expect.stringContaining("HTTP 404")];
  expect(await gateway.chat("Go")).toMatchObject({ reply: "done", model: "gemini-3-pro", warnings });
});

test("a connection that breaks during a reply is named as the cause, and its reported input is costed", async () => {
  const gateway = await start(
    ({ provider }) => ({ text: "Half", broken: provider === "anthropic" ? "drop" : undefined }),
    {
      max_cost_per_turn: 1,
    },
  );
  expect(await gateway.chat("Go")).toMatchObject({
    warnings: [expect.stringContaining("the connection broke during its reply")],
    input_tokens: 300,
    cost_usd: 0.102,
  });
});

test("a schedule's trial names the fallback that answered", async () => {
  const gateway = await start(({ model }) => (model === "unpriced" ? "done" : { status: 503, headers: AT_ONCE }));
  await gateway.run("schedules.create", { name: "daily", schedule: "@daily", message: "Go" });
  const warnings = [expect.stringContaining("HTTP 503")];
  expect(await gateway.run("schedules.try", { name: "daily" })).toMatchObject({ model: "unpriced", warnings });
});

test("replies that break off before they report any tokens count against the daily cap", async () => {
  const gateway = await agentGateway(() => ({ text: "Half", broken: "drop" }), {
    provider: "openai",
    prices: { default: { input: 1000, output: 1000 } },
    agent: { max_cost_per_day: 0.01 },
  });
  for (const message of ["Go", "Again"])
    await expect(gateway.chat(message)).rejects.toThrow(
      /spent \$0 in 24 hours, and about \$[\d.]+ on replies that broke off/,
    );
  expect(gateway.model.requests).toHaveLength(1);
});

test.each([
  ["openai", { max_cost_per_turn: 0.01 }, null],
  ["anthropic", { max_cost_per_turn: 0.01 }, expect.any(Number)],
  ["openai", { max_tokens_per_turn: 10 }, null],
])(
  "a broken reply from %s counts against %o, which ends the retries and fallbacks",
  async (provider, cap, cost_usd) => {
    const price = { input: 1000, output: 1000 };
    const gateway = await agentGateway(() => ({ text: "Half", broken: "drop" }), {
      provider,
      prices: { default: price, spare: price },
      agent: { ...cap, fallback_models: [{ model: "spare" }] },
    });
    expect(await gateway.chat("Go")).toMatchObject({ status: Object.keys(cap)[0], calls: 1, cost_usd });
    expect(gateway.model.requests).toHaveLength(1);
  },
);

test("a broken reply from a model with no configured price is estimated from what its others cost", async () => {
  const gateway = await agentGateway(
    ({ said }) => (said === "Go" ? { text: "Half", broken: "drop" } : { text: "Hi", usage: { cost: 1 } }),
    {
      provider: "openrouter",
      agent: { max_cost_per_turn: 0.01 },
    },
  );
  await gateway.chat("Hello");
  expect(await gateway.chat("Go")).toMatchObject({ status: "max_cost_per_turn", calls: 1, cost_usd: null });
});
