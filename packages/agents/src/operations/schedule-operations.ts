import {
  hasMoreField,
  isoTime,
  type Principal,
  pageFields,
  sourceField,
  TIERS,
  unsetField,
  withUnset,
} from "@postern/core";
import { z } from "zod";
import type { Agents } from "../agents.js";
import { deliveryOf } from "../channel-directory.js";
import { RUN_STATUSES } from "../constants.js";
import { scheduleFields } from "../schedules/schedule-fields.js";
import type { RunState } from "../schedules/scheduler.js";
import type { ScheduleRow } from "../tables.js";
import { agentName, defineOperation } from "./define.js";

const { name, schedule: expression, ...fields } = scheduleFields.shape;

const runView = z.object({
  id: z.string(),
  agent: z.string(),
  trigger: z.enum(["schedule", "catch-up", "manual"]),
  status: z.enum(RUN_STATUSES),
  started_at: z.string(),
  ended_at: z.string().nullable(),
  conversation_id: z.string().nullable(),
  detail: z.string().nullable(),
  approval_ids: z.array(z.string()).describe("What the run is waiting for"),
});

const optionalText = z.string().nullable();

const scheduleView = z.object({
  name: z.string(),
  schedule: z.string(),
  timezone: z.string(),
  agent: z.string(),
  skill: optionalText,
  message: optionalText,
  channel: optionalText,
  session_mode: z.enum(["isolated", "shared"]),
  session_tier: z.enum(TIERS).nullable(),
  tags: z.array(z.string()),
  enabled: z.boolean(),
  owner: z.string().describe("Who last changed it. It runs only while that key works"),
  source: sourceField,
  paused_by: optionalText.describe("Who has paused a declared schedule at run time"),
  next_run: optionalText,
  next_runs: z.array(z.string()).describe("The next five, in its zone: 2027-07-01T07:00:00+02:00[Europe/Paris]"),
  last_run: optionalText,
  last_status: z.enum(RUN_STATUSES).nullable(),
});

function runViewOf({ schedule, ...run }: RunState): z.output<typeof runView> {
  return { ...run, started_at: isoTime(run.started_at), ended_at: isoTime(run.ended_at) };
}

async function viewOf(
  row: ScheduleRow,
  { schedules, scheduler }: Agents,
  viewer: Principal,
): Promise<z.output<typeof scheduleView>> {
  const { owner_id, authors, next_at, ...shown } = row;
  const [last] = await scheduler.runsOf(row, viewer, 1);
  return {
    ...shown,
    tags: JSON.parse(row.tags),
    enabled: row.enabled === 1,
    next_run: isoTime(next_at),
    next_runs: schedules.nextRuns(row),
    last_run: isoTime(last?.started_at ?? null),
    last_status: last?.status ?? null,
  };
}

const byName = { input: z.strictObject({ name }), cli: { arguments: ["name"] } } as const;
const channelName = z.string().describe("The channel's name");

export const scheduleOperations = [
  defineOperation({
    name: "schedules.list",
    description: "List schedules, with their next and last runs.",
    scope: "schedules:read",
    input: z.strictObject({ agent: agentName.optional().describe("Only this agent's") }),
    output: z.object({ schedules: z.array(scheduleView) }),
    http: { method: "GET", path: "/api/v1/schedules" },
    mcp: "schedule_list",
    cli: { columns: ["name", "schedule", "timezone", "agent", "enabled", "source", "next_run", "last_status"] },
    async handler({ agent }, { agents }, { principal }) {
      const rows = agents.schedules.list(
        agent === undefined ? principal : { agents: [agents.get(agent, principal).name] },
      );
      return { schedules: await Promise.all(rows.map((row) => viewOf(row, agents, principal))) };
    },
  }),
  defineOperation({
    name: "schedules.create",
    description: "Have an agent take a turn at set times.",
    scope: "schedules:write",
    input: scheduleFields,
    output: scheduleView,
    http: { method: "POST", path: "/api/v1/schedules", status: 201 },
    mcp: "schedule_create",
    cli: { arguments: ["name", "schedule"] },
    handler: async ({ name, ...given }, { agents }, { principal }) =>
      viewOf(await agents.schedules.create(name, given, principal), agents, principal),
  }),
  defineOperation({
    name: "schedules.update",
    description: 'Change a schedule. What is not given stays; "" takes away a skill, message or channel.',
    scope: "schedules:write",
    ...byName,
    input: z.strictObject({
      name,
      schedule: expression.optional(),
      ...fields,
      unset: unsetField("timezone", "skill", "message", "channel", "session_tier"),
    }),
    output: scheduleView,
    http: { method: "PATCH", path: "/api/v1/schedules/{name}" },
    mcp: "schedule_update",
    handler: async ({ name, ...given }, { agents }, { principal }) =>
      viewOf(
        await agents.schedules.update(
          name,
          withUnset(given, { timezone: Intl.DateTimeFormat().resolvedOptions().timeZone }),
          principal,
        ),
        agents,
        principal,
      ),
  }),
  defineOperation({
    name: "schedules.delete",
    description: "Delete a schedule and its list of runs. Their conversations, costs and audit events stay.",
    scope: "schedules:write",
    ...byName,
    output: z.object({ name: z.string(), status: z.literal("deleted") }),
    http: { method: "DELETE", path: "/api/v1/schedules/{name}" },
    mcp: "schedule_delete",
    handler: ({ name }, { agents }, { principal }) =>
      agents.schedules.remove(name, principal).then(() => ({ name, status: "deleted" as const })),
  }),
  defineOperation({
    name: "schedules.run",
    description: "Start a run of a schedule now, without waiting for it to end.",
    scope: "schedules:write",
    ...byName,
    output: runView,
    http: { method: "POST", path: "/api/v1/schedules/{name}/runs", status: 201 },
    live: true,
    handler: async ({ name }, { agents }, { principal }) =>
      runViewOf({ ...(await agents.scheduler.runNow(name, principal)), approval_ids: [] }),
  }),
  defineOperation({
    name: "schedules.runs",
    description: "List a schedule's runs, newest first.",
    scope: "schedules:read",
    ...byName,
    input: z.strictObject({ name, ...pageFields(20, 1000) }),
    output: z.object({ runs: z.array(runView), has_more: hasMoreField }),
    http: { method: "GET", path: "/api/v1/schedules/{name}/runs" },
    mcp: "schedule_runs",
    cli: {
      arguments: ["name"],
      columns: ["id", "agent", "trigger", "status", "started_at", "ended_at", "conversation_id", "detail"],
    },
    async handler({ name, limit, offset }, { agents: { schedules, scheduler } }, { principal }) {
      const runs = await scheduler.runsOf(schedules.get(name, principal), principal, limit + 1, offset);
      return { runs: runs.slice(0, limit).map(runViewOf), has_more: runs.length > limit };
    },
  }),
  defineOperation({
    name: "channels.list",
    description: "List channels, with the replies that have not been delivered.",
    scope: "channels:read",
    input: z.strictObject({}),
    output: z.object({
      channels: z.array(
        z.object({
          name: z.string(),
          agent: z.string(),
          conversation_id: z.string(),
          delivery: optionalText,
          pending: z.int(),
          failed: z.int(),
          last_error: optionalText,
        }),
      ),
    }),
    http: { method: "GET", path: "/api/v1/channels" },
    mcp: "channel_list",
    async handler(_, { agents: { channels } }, { principal }) {
      const views = channels.list(principal).map(async (channel) => {
        const { name, agent, conversation } = channel;
        const undelivered = await channels.deliveries(name, ["pending", "failed"]);
        const failed = undelivered.filter(({ status }) => status === "failed").length;
        const last_error = undelivered.find((delivery) => delivery.last_error)?.last_error ?? null;
        return {
          name,
          agent,
          conversation_id: conversation,
          delivery: deliveryOf(channel),
          pending: undelivered.length - failed,
          failed,
          last_error,
        };
      });
      return { channels: await Promise.all(views) };
    },
  }),
  defineOperation({
    name: "channels.retry",
    description: "Try again to deliver a channel's replies that were given up.",
    scope: "channels:write",
    ...byName,
    input: z.strictObject({ name: channelName }),
    output: z.object({ name: z.string(), retried: z.int() }),
    http: { method: "POST", path: "/api/v1/channels/{name}/retry" },
    live: true,
    handler: async ({ name }, { agents: { channels } }, { principal }) => ({
      name,
      retried: await channels.retry(channels.get(name, principal).name),
    }),
  }),
] as const;
