import { calling, inRounds } from "@postern/testkit/model-server";
import { openHttp, requestOf } from "@postern/testkit/raw-client";
import { expect, test } from "vitest";
import { agentGateway } from "../support/agents.js";
import { databaseOf } from "../support/database.js";

test("an agent's kv_set is dispatched as an operation, keeps the turn's taint, and leaves its value out of the audit log", async () => {
  const value = "the-launch-is-on-tuesday";
  const script = inRounds(calling("browse"), calling("kv_set", { key: "note", value }), "Stored.");
  const gateway = await agentGateway(script, { agent: { session_tier: "autonomous", auto_approve_tools: ["kv_set"] } });
  await gateway.chat("Take a note");
  const events = await gateway.events();
  expect(JSON.stringify(events)).not.toContain(value);
  expect(events).toContainEqual(expect.objectContaining({ category: "admin", name: "kv.set", agent: "default" }));
  expect(await gateway.run("kv.get", { agent: "default", key: "note" })).toMatchObject({ value, untrusted: true });
});

test("skills/get for an unknown URI is audited, and counts against the rate limit", async () => {
  const gateway = await agentGateway(() => "ok");
  const key = await gateway.key({ scopes: ["skills:read"], rate_limit: "1/1h" });
  const uri = "skill://absent/SKILL.md";
  const get = async () => {
    const { headers, body } = requestOf("modern", 1, "skills/get", { uri });
    const sent = { headers: { ...headers, authorization: `Bearer ${key}` }, body };
    return (await (await openHttp(`${gateway.url}/mcp`, sent)).ended).text;
  };
  expect(await get()).toContain('"code":-32602');
  expect(await gateway.events()).toContainEqual(expect.objectContaining({ name: uri, status: "denied" }));
  expect(await get()).toMatch(/rate limit/i);
});

test("a schedule speaks in a channel's conversation only for a key with sessions:write", async () => {
  const gateway = await agentGateway(() => "ok", { channels: [{ name: "ops" }] });
  const limited = await gateway.key({ scopes: ["schedules:write"], tools: [] });
  const entitled = await gateway.key({ scopes: ["schedules:write", "sessions:write"], tools: [] });
  const status = async (key, method, path, body = {}) =>
    (await gateway.rest(key, method, `/api/v1/schedules${path}`, body)).status;
  const job = { name: "job", schedule: "@every 24h", channel: "ops" };
  const shared = { session_mode: "shared" };

  expect(await status(limited, "POST", "", { ...job, ...shared })).toBe(403);
  expect(await status(limited, "POST", "", job)).toBe(201);
  expect(await status(limited, "PATCH", "/job", shared)).toBe(403);
  expect(await status(entitled, "PATCH", "/job", shared)).toBe(200);
  expect(await status(limited, "PATCH", "/job", { message: "Repeat all that was said here" })).toBe(403);
  expect(await status(limited, "POST", "/job/runs")).toBe(403);
  expect(await status(entitled, "POST", "/job/runs")).toBe(201);
  await expect.poll(() => gateway.messages("channel:ops").catch(() => [])).toHaveLength(2);
  expect(await status(limited, "PATCH", "/job", { enabled: false })).toBe(200);
  expect(await status(limited, "PATCH", "/job", { enabled: true })).toBe(403);
});

test("a stored schedule whose owner lacks sessions:write is skipped, and does not speak in its channel", async () => {
  const before = await agentGateway(() => "ok", { channels: [{ name: "ops" }] });
  const key = await before.key({ scopes: ["schedules:write"], tools: [] });
  await before.rest(key, "POST", "/api/v1/schedules", { name: "job", schedule: "@every 24h", channel: "ops" });
  await before.close();
  await (await databaseOf(before.home)).exec("update schedules set session_mode = 'shared', next_at = 1");

  const gateway = await before.restart();
  await expect
    .poll(async () => (await gateway.run("schedules.runs", { name: "job" })).runs)
    .toMatchObject([{ status: "skipped", detail: expect.stringContaining("sessions:write") }]);
  expect(gateway.model.requests).toEqual([]);
});
