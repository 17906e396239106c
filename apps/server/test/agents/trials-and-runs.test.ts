import { calling, inRounds } from "@postern/testkit/model-server";
import { expect, test } from "vitest";
import { agentGateway } from "../support/agents.js";
import { databaseOf } from "../support/database.js";

const job = { name: "job" };
const create = (gateway, more) => gateway.run("schedules.create", { ...job, schedule: "0 7 * * *", ...more });
const runsOf = async (gateway) => (await gateway.run("schedules.runs", job)).runs;

test("an ambiguous abbreviation is refused with the likely zones, and the next runs are given in the zone", async () => {
  const gateway = await agentGateway(() => "ok");
  for (const [fields, zone] of [
    [{ timezone: "BST" }, "Europe/London"],
    [{ timezone: "ist" }, "Asia/Kolkata"],
    [{ timezone: "EST" }, "America/New_York"],
    [{ timezone: "PDT" }, "America/Los_Angeles"],
    [{ schedule: "CRON_TZ=CST 0 7 * * *" }, "Asia/Shanghai"],
  ])
    await expect(create(gateway, fields)).rejects.toThrow(new RegExp(`ambiguous.*"${zone}"`));
  const { next_run, next_runs } = await create(gateway, { schedule: "0 7 1 1,7 *", timezone: "America/St_Johns" });
  expect(next_runs).toHaveLength(5);
  for (const time of next_runs) expect(time).toMatch(/-(01-01T07:00:00-03|07-01T07:00:00-02):30\[America\/St_Johns\]$/);
  expect(Date.parse(next_runs[0].split("[")[0])).toBe(Date.parse(next_run));
  await expect(gateway.run("schedules.update", { ...job, timezone: "BST" })).rejects.toThrow("ambiguous");
  const inUtc = await gateway.run("schedules.update", { ...job, timezone: "UTC" });
  expect(inUtc.next_runs[0]).toMatch(/T07:00:00\+00:00\[UTC\]$/);
});

test("a run says that it awaits approval, then that it was denied, and stays when the agent changes", async () => {
  const gateway = await agentGateway(inRounds(calling("save")), { agents: [{ name: "other" }] });
  await create(gateway);
  const { conversation_id } = await gateway.run("schedules.run", job);
  const { id } = await gateway.waiting();
  await expect.poll(() => runsOf(gateway)).toMatchObject([{ status: "awaiting_approval", approval_ids: [id] }]);
  expect((await gateway.run("schedules.list", {})).schedules[0].last_status).toBe("awaiting_approval");
  expect(await gateway.run("sessions.join", { conversation_id })).toMatchObject({ approval_ids: [id] });
  await gateway.run("approvals.deny", { id });
  const denied = { status: "denied", agent: "default", detail: expect.stringContaining("denied: save") };
  await expect.poll(() => runsOf(gateway)).toMatchObject([denied]);

  expect(await gateway.run("schedules.update", { ...job, agent: "other" })).toMatchObject({ last_status: "denied" });
  expect(await runsOf(gateway)).toMatchObject([denied]);
  const limited = await gateway.key({ scopes: ["schedules:read"], tools: [], agents: ["other"] });
  expect((await gateway.rest(limited, "GET", "/api/v1/schedules/job/runs")).json).toEqual({
    runs: [],
    has_more: false,
  });
});

test("a schedule or a skill is tried with its writes suppressed, and leaves no run or conversation", async () => {
  const calls = [{ name: "look" }, { name: "save" }, { name: "kv_set", args: { key: "k", value: "v" } }];
  const gateway = await agentGateway(inRounds({ calls }, "Report."), { agent: { session_tier: "autonomous" } });
  const skill = { agent: "default", name: "brief" };
  await gateway.run("skills.create", { ...skill, body: "Be brief.", triggers: ["schedule:job"] });
  await create(gateway, { enabled: false });
  const { call } = await gateway.manager("modern", ["schedules:write", "skills:write", "chat"]);
  const tool_trace = [{ outcome: "ok" }, { outcome: "suppressed" }, { outcome: "suppressed" }];
  for (const trial of [await call("schedule_try", job), await call("skill_try", { ...skill, message: "Go" })])
    expect(trial).toMatchObject({ status: "completed", reply: "Report.", tool_trace });
  for (const { body } of gateway.model.requests) expect(JSON.stringify(body)).toContain("Be brief.");
  expect([gateway.runs.length, await runsOf(gateway), (await gateway.run("sessions.list", {})).sessions]).toEqual([
    2,
    [],
    [],
  ]);

  await expect(call("skill_try", { ...skill, name: "absent" })).rejects.toThrow('no skill "absent"');
  const writer = await gateway.key({ scopes: ["schedules:write"], tools: [] });
  expect((await gateway.rest(writer, "POST", "/api/v1/schedules/job/try")).status).toBe(403);
});

test("a stored schedule with an ambiguous zone runs where it did, and doctor reports it", async () => {
  const before = await agentGateway(() => "ok");
  await create(before);
  await before.close();
  await (await databaseOf(before.home)).exec("update schedules set timezone = 'BST', next_at = 1");
  const gateway = await before.restart();
  await expect.poll(() => runsOf(gateway)).toMatchObject([{ status: "ok" }]);
  const { timezone, next_runs } = await gateway.run("schedules.update", { ...job, message: "Edited" });
  expect([timezone, next_runs[0]]).toEqual(["BST", expect.stringContaining("T07:00:00+06:00[Asia/Dhaka]")]);
  expect((await gateway.run("export", {})).toml).toContain('timezone = "Asia/Dhaka"');
  expect(await gateway.run("doctor", {})).toContainEqual({
    check: "schedules",
    status: "warning",
    detail: expect.stringMatching(/"job" runs in Asia\/Dhaka.*Europe\/London/),
  });
});

test("a run says that its reply was empty, and a schedule that loses its skill is reported", async () => {
  const gateway = await agentGateway(() => "");
  const skill = { agent: "default", name: "brief" };
  await gateway.run("skills.create", { ...skill, body: "Be brief." });
  await create(gateway, { skill: "brief" });
  await gateway.run("schedules.run", job);
  await expect.poll(() => runsOf(gateway)).toMatchObject([{ detail: expect.stringContaining("reply was empty") }]);
  expect((await gateway.run("schedules.try", job)).warnings).toEqual([expect.stringContaining("reply was empty")]);

  const detail = expect.stringMatching(/"job" will fail.*no skill "brief"/);
  expect((await gateway.run("skills.delete", skill)).warnings).toEqual([detail]);
  expect(await gateway.run("doctor", {})).toContainEqual({ check: "schedules", status: "warning", detail });
});
