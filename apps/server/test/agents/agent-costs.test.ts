import { calling } from "@postern/testkit/model-server";
import { expect, test } from "vitest";
import { agentGateway } from "../support/agents.js";
import { skipMinutes } from "../support/gated.js";

test("a price is the provider's, else the configured one, else unknown and never zero", async () => {
  const gateway = await agentGateway(({ said }) => ({ text: "ok", usage: said === "stated" ? { cost: 0.5 } : {} }), {
    agents: [{ name: "free" }, { name: "unpriced" }],
    prices: { default: { input: 10, output: 100 }, free: { input: 0, output: 0 } },
  });
  expect((await gateway.chat("stated")).cost_usd).toBe(0.5);
  expect((await gateway.chat("Hi")).cost_usd).toBe(0.002);
  expect((await gateway.chat("Hi", { agent: "free" })).cost_usd).toBe(0);
  const { conversation_id, cost_usd } = await gateway.chat("Hi", { agent: "unpriced" });
  expect(cost_usd).toBeNull();

  const summary = await gateway.run("costs.summary", { group_by: "model" });
  expect(summary).toMatchObject({
    calls: 4,
    input_tokens: 400,
    cost_usd: null,
    known_cost_usd: 0.502,
    unpriced_calls: 1,
  });
  const byModel = Object.fromEntries(summary.groups.map((group) => [group.model, group.cost_usd]));
  expect(byModel).toEqual({ default: 0.502, free: 0, unpriced: null });
  expect((await gateway.run("costs.summary", { group_by: "agent,conversation" })).groups).toContainEqual(
    expect.objectContaining({ agent: "unpriced", conversation: conversation_id, output_tokens: 10 }),
  );
});

test("an MCP client finds out why the 7am job cost so much yesterday", async () => {
  let stuck = false;
  const script = ({ round }) =>
    round < (stuck ? 8 : 1) ? { ...calling("look", { page: 1 }), usage: { input: 10_000 * (round + 1) } } : "Done.";
  const gateway = await agentGateway(script, {
    agents: [{ name: "analyst", llm_model: "large" }],
    prices: { default: { input: 1, output: 1 }, large: { input: 3, output: 15 } },
  });
  await gateway.run("skills.create", { agent: "analyst", name: "digest", body: "Sum up.", triggers: ["command:d"] });
  const paused = { enabled: false, timezone: "UTC" };
  await gateway.run("schedules.create", {
    name: "morning",
    schedule: "0 7 * * *",
    agent: "analyst",
    skill: "digest",
    ...paused,
  });
  await gateway.run("schedules.create", { name: "noon", schedule: "0 12 * * *", ...paused });
  const runAt = async (name, time) => {
    skipMinutes(Math.ceil((time - Date.now()) / 60_000));
    const { id } = await gateway.run("schedules.run", { name });
    await expect.poll(async () => (await gateway.run("schedules.runs", { name })).runs[0].status).toBe("ok");
    return id;
  };
  const start = new Date().setUTCHours(24, 0, 0, 0);
  const hour = (hours) => start + hours * 3_600_000;
  await runAt("morning", hour(7));
  stuck = true;
  const dear = await runAt("morning", hour(24 + 7));
  stuck = false;
  await runAt("noon", hour(24 + 12));
  await runAt("morning", hour(48 + 7));

  const { call } = await gateway.manager("modern", ["costs:read", "audit:read"], { tools: [] });
  const yesterday = { since: new Date(hour(24)).toISOString(), until: new Date(hour(48)).toISOString() };
  const { groups } = await call("cost_summary", { ...yesterday, group_by: "schedule,run,model,skill" });
  expect(groups).toMatchObject([
    {
      schedule: "morning",
      run: dear,
      model: "large",
      skill: "digest",
      calls: 9,
      first_at: expect.stringContaining("T07:"),
    },
    { schedule: "noon", calls: 2 },
  ]);
  const [{ run, cost_usd }] = groups;
  expect(cost_usd).toBeCloseTo(1.08165);
  expect((await call("telemetry_summary", yesterday)).by_tool).toMatchObject([{ name: "look", calls: 9 }]);
  const { events } = await call("audit_events", { ...yesterday, search: run });
  const only = (kind) => events.filter(({ category }) => category === kind);
  expect(only("tool_call")).toMatchObject(Array(8).fill({ name: "look", arguments: '{"page":1}', source: "schedule" }));
  expect(only("llm")[1].detail).toMatch(/^round 8: 80000 tokens in.*called look$/);
  expect(only("schedule")).toMatchObject([{ name: "morning", detail: expect.stringContaining("after 8 rounds") }]);
});

test("a summary says when it lists only the dearest groups", async () => {
  const gateway = await agentGateway(() => "Hello.");
  const summary = () => gateway.run("costs.summary", { group_by: "conversation" });
  await Promise.all(Array.from({ length: 200 }, () => gateway.chat("Hi")));
  expect(await summary()).not.toHaveProperty("warnings");
  await gateway.chat("Hi");
  const { groups, calls, warnings } = await summary();
  expect([groups.length, calls, warnings]).toEqual([200, 201, [expect.stringContaining("dearest 200")]]);
});
