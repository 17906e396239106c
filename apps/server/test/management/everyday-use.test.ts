import { calling, inRounds } from "@postern/testkit/model-server";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { reportOf, selfReporting } from "@postern/testkit/self-reporting-upstream";
import { expect, test } from "vitest";
import { configSchema } from "../../dist/index.js";
import { agentGateway } from "../support/agents.js";
import { startGateway } from "../support/gateway.js";

test("an empty configuration has the management endpoint off, and the usual time limits", () => {
  expect(configSchema.parse({})).toMatchObject({
    api: { mcp_server: { enabled: false, stateless: false, session_timeout: 30 * 60_000, chat_timeout: 2 * 60_000 } },
    limits: { connect_timeout: 20_000 },
  });
});

test("an MCP client inspects an agent, and makes, changes and deletes its schedule", async () => {
  const { call } = await (await agentGateway(() => "ok")).manager("legacy");
  await call("skill_create", { agent: "default", name: "digest", body: "Sum up." });
  expect(await call("agent_info", { agent: "default" })).toStrictEqual({
    name: "default",
    permission_tier: "supervised",
    provider: "openai",
    model: "default",
    skills: [expect.objectContaining({ name: "digest" })],
  });

  await call("schedule_create", { name: "morning", schedule: "0 7 * * *", skill: "digest" });
  await call("schedule_update", { name: "morning", enabled: false });
  expect((await call("schedule_list")).schedules).toMatchObject([{ name: "morning", skill: "digest", enabled: false }]);
  await call("schedule_delete", { name: "morning" });
  expect((await call("schedule_list")).schedules).toEqual([]);
});

test("of the eval tools, only eval_verdict writes, even for an administrator", async () => {
  const { tools } = await (await agentGateway(() => "ok")).manager("modern");
  const writers = tools.filter(({ name, annotations }) => /^(eval|task)/.test(name) && !annotations.readOnlyHint);
  expect(writers.map(({ name }) => name)).toEqual(["eval_verdict"]);
});

test("a revert leaves the messages, calls and KV values that came of the changed skill", async () => {
  const calls = [{ name: "save" }, { name: "kv_set", args: { key: "seen", value: "yes" } }];
  const gateway = await agentGateway(inRounds({ calls }), { agent: { session_tier: "autonomous" } });
  const skill = { agent: "default", name: "habit" };
  await gateway.run("skills.create", { ...skill, body: "Do nothing." });
  await gateway.run("skills.update", { ...skill, body: "Save it all." });
  const { conversation_id } = await gateway.chat("Go");
  const traces = async () => [
    await gateway.messages(conversation_id),
    await gateway.events({ category: "tool_call" }),
    await gateway.run("kv.get", { agent: "default", key: "seen" }),
  ];
  const before = await traces();
  expect(before).toMatchObject([{ length: 5 }, [{ status: "ok" }, { status: "ok" }], { value: "yes" }]);

  await gateway.run("skills.revert", { agent: "default" });
  expect(await traces()).toEqual(before);
  await gateway.chat("Again");
  expect([0, -1].map((at) => gateway.model.requests.at(at).system)).toEqual([
    expect.stringContaining("Save it all."),
    expect.stringContaining("Do nothing."),
  ]);
});

test("a model is shown an upstream's tools by their qualified names, and nothing of a disabled one", async () => {
  const upstream = await rawUpstream({ tools: [tool("keep"), tool("drop")] });
  const gateway = await agentGateway(inRounds(calling("mcp__up__drop")));
  await gateway.run("servers.add", { name: "up", ...upstream.settings, disabled_tools: ["drop"] });
  const { conversation_id } = await gateway.chat("Go");

  const [{ tools, body }] = gateway.model.requests;
  expect(tools).toContain("mcp__up__keep");
  expect(JSON.stringify(body)).not.toContain("mcp__up__drop");
  expect(await gateway.results(conversation_id)).toMatchObject([{ outcome: "rejected" }]);
  expect(upstream.calls()).toEqual([]);
});

test("app_version is found by its description, and a model that calls it gets the result under its call's id", async () => {
  const gateway = await agentGateway(inRounds({ calls: [{ name: "app_version", id: "asked" }] }));
  expect(await gateway.run("tools.search", { q: "Postern" })).toMatchObject([{ name: "app_version" }]);
  await gateway.chat("Which version is this?");

  const [first, second] = gateway.model.requests;
  const offered = first.body.tools.find((each) => each.function.name === "app_version").function;
  expect([offered.parameters.type, offered.parameters.properties]).toEqual(["object", {}]);
  expect(second.messages.at(-1)).toMatchObject({ id: "asked", text: (await gateway.run("status", {})).version });
});

test("a reconnect starts a server from its stored settings, as last changed", async () => {
  const gateway = await startGateway();
  await gateway.run("servers.add", { name: "s", ...selfReporting("first") });
  await gateway.run("servers.update", { id: "s", args: selfReporting("second").args, disabled_tools: ["other"] });
  const { pid } = await reportOf(gateway, "s");

  expect(await gateway.run("servers.reconnect", { id: "s" })).toMatchObject({ tools: ["mcp__s__report"] });
  const report = await reportOf(gateway, "s");
  expect([report.pid === pid, report.args]).toEqual([false, ["second"]]);
});
