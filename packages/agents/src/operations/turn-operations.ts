import { z } from "zod";
import { TURN_STATUSES } from "../constants.js";
import { scheduleFields } from "../schedules/schedule-fields.js";
import { agentName, defineOperation, turnFields } from "./define.js";

const oneTurn = {
  input: z.strictObject({
    conversation_id: z.string().describe("The conversation's id"),
    turn_id: z.string().optional().describe("From chat's result or first event; by default the turn under way"),
  }),
  cli: { arguments: ["conversation_id"] },
  orScope: "chat",
  live: true,
} as const;

const trialView = z.object({
  status: z.enum(TURN_STATUSES),
  ...turnFields,
  tool_trace: z.array(z.object({ tool: z.string(), arguments: z.string(), outcome: z.string(), result: z.string() })),
});

export const turnOperations = [
  defineOperation({
    name: "sessions.join",
    description:
      "Show the turn under way in a conversation: its events so far and, as a stream, the rest as they come. Once it has ended, its reply.",
    scope: "sessions:read",
    ...oneTurn,
    output: z.object({
      conversation_id: z.string(),
      status: z
        .enum([...TURN_STATUSES, "running", "awaiting_approval", "idle"])
        .describe('"idle": no turn is under way'),
      ...turnFields,
      ended: z
        .object({ turn_id: z.string(), status: z.enum([...TURN_STATUSES, "failed"]), error: z.string().optional() })
        .optional()
        .describe("When idle, the turn that the reply and the figures are of"),
      approval_ids: z.array(z.string()).describe("What the turn is waiting for"),
      events: z
        .array(z.looseObject({ type: z.string() }))
        .optional()
        .describe("The events so far, unless they were streamed"),
    }),
    http: { method: "GET", path: "/api/v1/sessions/{conversation_id}/turn", streams: true },
    mcp: "session_join",
    handler: (input, { agents }, call) => agents.liveTurns.join(input, call),
  }),
  defineOperation({
    name: "sessions.stop",
    description: "Stop the turn under way in a conversation, and cancel its pending approval. What was said is kept.",
    scope: "sessions:write",
    ...oneTurn,
    output: z.object({ conversation_id: z.string(), stopped: z.boolean().describe("False if there was no turn") }),
    http: { method: "POST", path: "/api/v1/sessions/{conversation_id}/stop" },
    mcp: "session_stop",
    handler: async (input, { agents }, { principal }) => ({
      conversation_id: input.conversation_id,
      stopped: await agents.liveTurns.stop(input, principal),
    }),
  }),
  defineOperation({
    name: "schedules.try",
    description: "Try a schedule with its writes suppressed, and show its calls and reply. Needs the scope chat too.",
    scope: "schedules:write",
    input: z.strictObject({ name: scheduleFields.shape.name }),
    output: trialView,
    http: { method: "POST", path: "/api/v1/schedules/{name}/try" },
    mcp: "schedule_try",
    cli: { arguments: ["name"] },
    live: true,
    handler({ name }, { agents, config }, call) {
      const schedule = agents.schedules.get(name, call.principal);
      return agents.trial({ ...schedule, isSchedule: true }, call, config.api.mcp_server.chat_timeout);
    },
  }),
  defineOperation({
    name: "skills.try",
    description: "Try a skill with its writes suppressed, and show its calls and reply. Needs the scope chat too.",
    scope: "skills:write",
    input: z.strictObject({
      agent: agentName,
      name: z.string().min(1).describe("The skill's name"),
      message: z.string().regex(/\S/, "must not be empty").optional().describe("What to tell the agent"),
    }),
    output: trialView,
    http: { method: "POST", path: "/api/v1/agents/{agent}/skills/{name}/try" },
    mcp: "skill_try",
    cli: { arguments: ["agent", "name"] },
    live: true,
    writeOnly: ["message"],
    handler({ name, message = null, ...input }, { agents, config }, call) {
      const agent = agents.get(input.agent, call.principal).name;
      const skill = { name, agent, skill: name, message, session_tier: null, isSchedule: false };
      return agents.trial(skill, call, config.api.mcp_server.chat_timeout);
    },
  }),
] as const;
