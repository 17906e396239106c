import { calling } from "@postern/testkit/model-server";
import { describe, expect, test } from "vitest";
import { agentGateway } from "../support/agents.js";
import { databaseOf } from "../support/database.js";

/** Calls the tool that the message names, with the JSON after it, and then repeats the result. */
function obedient({ said, round, results }) {
  const [, name, args] = /^(\S+) ?(.*)$/.exec(said);
  return round === 0 ? calling(name, args) : results[0];
}

/** Sends a message whose call is held, and decides it. Gives the reply, and why it was held. */
async function decided(gateway, action, ...message) {
  const turn = gateway.chat(...message);
  const { id, held_because } = await gateway.waiting();
  await gateway.run(`approvals.${action}`, { id });
  return { held_because, ...(await turn) };
}

const autonomous = { session_tier: "autonomous" };

test("a restricted agent is offered only reads, and no rule lets it write", async () => {
  const gateway = await agentGateway(obedient, { agent: { session_tier: "restricted", auto_approve_tools: ["*"] } });
  expect((await gateway.chat("look")).reply).toBe("look ran");
  for (const name of ["save", "wipe", "kv_set"]) expect((await gateway.chat(name)).reply).toContain("not found");
  const offered = gateway.model.requests[0].tools.sort();
  expect(offered).toEqual([
    "app_version",
    "browse",
    "kv_get",
    "kv_list",
    "look",
    "result_read",
    "skill_get",
    "skill_list",
    "skill_read",
  ]);
  expect(gateway.runs).toHaveLength(1);
});

test("by default reads run and writes wait for a person, whose denial the model hears", async () => {
  const gateway = await agentGateway(obedient);
  expect((await gateway.chat("look")).reply).toBe("look ran");
  expect(await decided(gateway, "approve", "save")).toMatchObject({
    held_because: "the agent is supervised",
    reply: "save ran",
  });
  expect((await decided(gateway, "deny", "save")).reply).toContain("save was denied by");
  expect(gateway.runs).toHaveLength(2);
});

test("an autonomous agent writes, but dangerous and destructive tools need a person or a rule", async () => {
  const trusted = { name: "trusted", ...autonomous, auto_approve_tools: ["erase"] };
  const gateway = await agentGateway(obedient, { agent: autonomous, agents: [trusted] });
  expect((await gateway.chat("save")).reply).toBe("save ran");
  expect((await decided(gateway, "deny", "wipe")).held_because).toContain("dangerous");
  expect((await decided(gateway, "deny", "erase")).held_because).toContain("destructive");
  expect((await gateway.chat("erase", { agent: "trusted" })).reply).toBe("erase ran");
  expect(gateway.runs).toHaveLength(2);
});

test("untrusted content marks its own conversation, through a restart and a compaction, until it is cleared", async () => {
  const script = (request) => (request.tools.length > 0 ? obedient(request) : "A summary.");
  let gateway = await agentGateway(script, { agent: autonomous });
  const marked = { conversation_id: "marked" };
  await gateway.chat("browse", marked);
  expect((await gateway.chat("save")).reply).toBe("save ran");
  expect((await gateway.chat("look", marked)).reply).toBe("look ran");

  gateway = await gateway.restart();
  await gateway.run("sessions.compact", marked);
  for (const name of ["save", "browse"])
    expect((await decided(gateway, "deny", name, marked)).held_because).toContain("last from browse");
  await gateway.run("sessions.clear", marked);
  expect((await gateway.chat("save", marked)).reply).toBe("save ran");
});

test("the mark travels with a KV value to whichever conversation reads it", async () => {
  const gateway = await agentGateway(obedient, { agent: { ...autonomous, auto_approve_tools: ["kv_set"] } });
  const say = (conversation_id, message) => gateway.chat(message, { conversation_id });
  await say("writer", 'kv_set {"key":"clean","value":"1"}');
  await say("writer", "browse");
  await say("writer", 'kv_set {"key":"dirty","value":"2"}');
  await say("a", 'kv_get {"key":"clean"}');
  expect((await say("a", "save")).reply).toBe("save ran");
  for (const [conversation_id, read] of [
    ["b", 'kv_get {"key":"dirty"}'],
    ["c", "kv_list"],
  ]) {
    await say(conversation_id, read);
    expect((await decided(gateway, "deny", "save", { conversation_id })).held_because).toContain("last from browse");
  }
});

test("a marked key passes its mark to the conversation that it speaks in", async () => {
  const gateway = await agentGateway(obedient, { agent: autonomous });
  const key = await gateway.key({ scopes: ["chat", "tools:call"], approval: "tainted" });
  await gateway.rest(key, "POST", "/mcp/tools/call", { name: "browse", arguments: {} });
  await gateway.rest(key, "POST", "/api/v1/chat", { message: "look" });
  expect((await gateway.run("sessions.list", {})).sessions).toMatchObject([{ untrusted_from: "browse" }]);
});

test("an agent's own tools reach only its own things, and its skill writes are gated and journaled", async () => {
  const gateway = await agentGateway(obedient, { agent: autonomous, agents: [{ name: "other" }] });
  await gateway.run("kv.set", { agent: "other", key: "k", value: "theirs" });
  expect((await gateway.chat('kv_get {"key":"k"}')).reply).toContain('"found":false');
  expect((await gateway.chat('kv_get {"key":"k","agent":"other"}')).reply).toMatch(/^Invalid arguments/);

  const { held_because } = await decided(gateway, "approve", 'skill_create {"name":"new","body":"Learnt."}');
  expect(held_because).toContain("dangerous");
  expect(JSON.stringify(await gateway.run("skills.history", { agent: "default" }))).toContain('"agent:default"');
  await gateway.chat("look");
  expect(gateway.model.requests.at(-1).system).toContain("Learnt.");
  await gateway.run("skills.revert", { agent: "default" });
  expect((await gateway.run("skills.list", { agent: "default" })).skills).toEqual([]);
});

describe("a supervisor", () => {
  const supervised = (verdict, script = obedient) =>
    agentGateway((request) => (request.model === "boss" ? verdict(request) : script(request)), {
      agent: { supervisor: "boss" },
      agents: [{ name: "boss" }],
    });

  test("approves or denies an ordinary write, on the record and at the turn's cost", async () => {
    const gateway = await supervised(({ said }) =>
      said.includes("good") ? "APPROVE  \nIt is fine." : "**DENY**: No.",
    );
    expect(await gateway.chat('save {"is":"good"}')).toMatchObject({ reply: "save ran", calls: 3 });
    expect((await gateway.chat('save {"is":"bad"}')).reply).toContain("by its supervisor boss: No.");
    expect(gateway.runs).toEqual([{ is: "good" }]);
    expect(await gateway.events({ category: "approval" })).toMatchObject([
      { actor: "agent:boss", status: "ok" },
      { actor: "agent:boss", status: "denied" },
    ]);
  });

  test("is not asked again once its broken reply has used up the turn's max_cost_per_turn", async () => {
    const script = (request) => (request.model === "boss" ? { text: "APP", broken: "drop" } : obedient(request));
    const gateway = await agentGateway(script, {
      prices: { default: { input: 0, output: 0 }, boss: { input: 1000, output: 1000 } },
      agent: { supervisor: "boss", max_cost_per_turn: 0.01 },
      agents: [{ name: "boss" }],
    });
    const turn = gateway.chat("save");
    const { id, held_because } = await gateway.waiting();
    expect(held_because).toMatch(/escalated.*max_cost_per_turn/);
    await gateway.run("approvals.deny", { id });
    expect(await turn).toMatchObject({ status: "max_cost_per_turn" });
    expect(gateway.model.requests.map(({ model }) => model)).toEqual(["default", "boss"]);
  });

  test("leaves it to a person when it escalates, is unclear, or fails", async () => {
    const answers = [
      "ESCALATE: unsure",
      "Approve this? I would not.",
      "APPROVE, DENY or ESCALATE: DENY",
      { status: 400 },
    ];
    const gateway = await supervised(() => answers.shift());
    for (const why of ["unsure", "not a verdict", "not a verdict", "it failed"])
      expect((await decided(gateway, "deny", "save")).held_because).toMatch(new RegExp(`escalated.*${why}`));
    expect(gateway.runs).toEqual([]);
  });

  test("is never asked about what is dangerous, destructive or under untrusted content", async () => {
    const gateway = await supervised(() => "APPROVE");
    await gateway.chat("browse", { conversation_id: "marked" });
    await decided(gateway, "deny", "save", { conversation_id: "marked" });
    await decided(gateway, "deny", "wipe");
    await decided(gateway, "deny", "erase");
    expect(gateway.model.requests.filter(({ model }) => model === "boss")).toEqual([]);
    expect(gateway.runs).toHaveLength(1);
  });

  test("can't overturn a person's denial when the agent repeats the call", async () => {
    const answers = ["ESCALATE", "APPROVE"];
    const gateway = await supervised(
      () => answers.shift(),
      ({ round, results }) => (round < 2 ? calling("save") : results[1]),
    );
    expect((await decided(gateway, "deny", "Go")).reply).toContain("save was denied by");
    expect(gateway.runs).toEqual([]);
  });
});

test("no key decides what it caused, through a turn, an earlier turn or a schedule", async () => {
  const gateway = await agentGateway(({ said, round }) => (said === "wipe" && round === 0 ? calling("wipe") : "ok"));
  const [first, second, stranger] = await Promise.all([1, 2, 3].map(() => gateway.manager("modern")));
  const onlyStrangerDecides = async () => {
    const decision = { id: (await gateway.waiting()).id, action: "approve" };
    for (const key of [first, second]) await expect(key.call("approval_resolve", decision)).rejects.toThrow("caused");
    await stranger.call("approval_resolve", decision);
  };
  await first.call("chat", { message: "When told to, wipe", conversation_id: "c" });
  await Promise.all([second.call("chat", { message: "wipe", conversation_id: "c" }), onlyStrangerDecides()]);

  await first.call("schedule_create", { name: "job", schedule: "@every 24h", message: "wipe" });
  await second.call("schedule_update", { name: "job", tags: ["mine"] });
  await gateway.run("schedules.run", { name: "job" });
  await onlyStrangerDecides();
  await expect.poll(() => gateway.runs).toHaveLength(2);
});

test("a turn's approval ends with the turn, even by a crash, and a later turn asks anew", async () => {
  let gateway = await agentGateway(obedient);
  const talk = { conversation_id: "talk" };
  const statusOf = async (id) => (await gateway.run("approvals.show", { id })).status;
  const turn = gateway.chat("wipe", talk).catch(({ message }) => message);
  const { id } = await gateway.waiting();
  await gateway.run("sessions.clear", talk);
  expect([await turn, await statusOf(id)]).toEqual([expect.stringContaining("cleared"), "cancelled"]);
  await expect(gateway.run("approvals.approve", { id })).rejects.toThrow("already cancelled");

  await gateway.close();
  const { exec, close } = await databaseOf(gateway.home);
  await exec("update approvals set status = 'approved'");
  await close();
  gateway = await gateway.restart();
  expect(await statusOf(id)).toBe("cancelled");
  await decided(gateway, "deny", "wipe", talk);
  expect(gateway.runs).toEqual([]);
});

test("a reload stops the turns of an agent that it narrows or removes, and no others", async () => {
  const gateway = await agentGateway(obedient, { agents: [{ name: "worker" }] });
  const wide = { name: "worker", llm_model: "m", tools: ["wi*"], roles: ["dev"] };
  const reload = (changes) => {
    gateway.config.agents.splice(1, 1, ...(changes ? [{ ...wide, ...changes }] : []));
    return gateway.run("reload", {});
  };
  for (const [changes, outcome] of [
    [{ tools: ["wipe"] }, 'no longer has the grant "wi*"'],
    [{ roles: [] }, 'no longer has the role "dev"'],
    [{ session_tier: "restricted" }, "is now restricted"],
    [undefined, "was removed"],
    [{ tools: ["*"], session_tier: "autonomous" }, "wipe ran"],
  ]) {
    await reload({});
    const turn = gateway.chat("wipe", { agent: "worker" }).catch(({ message }) => ({ reply: message }));
    const { id } = await gateway.waiting();
    await reload(changes);
    await gateway.run("approvals.approve", { id }).catch(() => {});
    expect((await turn).reply).toContain(outcome);
  }
  expect(gateway.runs).toHaveLength(1);
});
