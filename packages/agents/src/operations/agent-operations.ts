import { isoTime, oneOrMore, periodFields, slotsField, slotsOf, TIERS, unblindField, word } from "@postern/core";
import { z } from "zod";
import type { Agents } from "../agents.js";
import { deliveryOf } from "../channel-directory.js";
import { type AgentConfig, providerOf } from "../config.js";
import { COST_GROUPS, MAX_COST_GROUPS, TURN_STATUSES } from "../constants.js";
import { agentName, defineOperation, spendFields, turnFields } from "./define.js";

const agentView = z.object({
  name: z.string(),
  permission_tier: z.enum(TIERS),
  provider: z.string().nullable(),
  model: z.string().nullable(),
  supervisor: z.string().optional(),
});

function viewOf(agent: AgentConfig, { config }: Agents): z.output<typeof agentView> {
  const { name, session_tier, llm_model = null, supervisor } = agent;
  return {
    name,
    permission_tier: session_tier,
    provider: providerOf(agent, config())?.name ?? null,
    model: llm_model,
    supervisor,
  };
}

const label = z.string().nullable().optional();
const groupColumns = Object.fromEntries(COST_GROUPS.map((column) => [column, label])) as Record<
  (typeof COST_GROUPS)[number],
  typeof label
>;

export const agentOperations = [
  defineOperation({
    name: "chat",
    description: "Send a message to an agent, and get its reply, the conversation's id and the cost.",
    scope: "chat",
    input: z.strictObject({
      message: z.string().regex(/\S/, "must not be empty").describe("What to say"),
      agent: agentName.optional().describe('The agent; by default "default"'),
      conversation_id: z
        .string()
        .regex(/^[\w.:-]{1,100}$/, "use up to 100 letters, digits and . _ -")
        .optional()
        .describe("A conversation to continue; by default a new one"),
      channel: z.string().optional().describe("A channel to speak in, in place of a conversation"),
      detach: z
        .boolean()
        .optional()
        .describe("Let the turn go on if you hang up or time out, to be joined or stopped later"),
    }),
    output: z.object({
      conversation_id: z.string(),
      status: z.enum([...TURN_STATUSES, "awaiting_approval", "running"]),
      turn_id: z.string().optional().describe("If the turn goes on, its id for sessions.join"),
      approval_ids: z.array(z.string()).describe("What the turn is waiting for"),
      ...turnFields,
    }),
    http: { method: "POST", path: "/api/v1/chat", streams: true },
    mcp: "chat",
    cli: { arguments: ["message"] },
    live: true,
    // Kept out of the audit log, because reading a conversation needs `sessions:read`.
    writeOnly: ["message"],
    handler: (input, { agents, config }, call) => agents.chat(input, call, config.api.mcp_server.chat_timeout),
  }),
  defineOperation({
    name: "agents.list",
    description: "List the agents.",
    scope: "agents:read",
    input: z.strictObject({}),
    output: z.object({ agents: z.array(agentView) }),
    http: { method: "GET", path: "/api/v1/agents" },
    mcp: "agent_list",
    cli: { columns: ["name", "permission_tier", "provider", "model", "supervisor"] },
    handler: (_, { agents }, { principal }) => ({
      agents: agents.roster.list(principal).map((agent) => viewOf(agent, agents)),
    }),
  }),
  defineOperation({
    name: "agents.info",
    description:
      "Show an agent's tier, provider, model and skills and, where it has any, its supervisor, persona sections and channels.",
    scope: "agents:read",
    input: z.strictObject({ agent: agentName }),
    output: agentView.extend({
      skills: z.array(z.object({ name: z.string(), description: z.string() })),
      persona_sections: z.array(z.string()).optional(),
      channels: z.array(z.object({ name: z.string(), delivery: z.string().nullable() })).optional(),
    }),
    http: { method: "GET", path: "/api/v1/agents/{agent}" },
    mcp: "agent_info",
    cli: { arguments: ["agent"] },
    async handler(input, { agents }, { principal }) {
      const { agent, persona, skills } = await agents.setupOf(agents.get(input.agent, principal).name);
      const channels = agents.channels
        .list({ agents: [agent.name] })
        .map((channel) => ({ name: channel.name, delivery: deliveryOf(channel) }));
      const unlessEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);
      return {
        ...viewOf(agent, agents),
        skills: skills.map(({ name, description }) => ({ name, description })),
        persona_sections: unlessEmpty(Object.keys(persona)),
        channels: unlessEmpty(channels),
      };
    },
  }),
  defineOperation({
    name: "agents.try",
    description: "Try each of an agent's models with a tool call and its follow-up. This costs two requests to each.",
    scope: "admin",
    input: z.strictObject({ agent: agentName }),
    output: z.array(z.object({ check: z.string(), status: z.enum(["ok", "warning", "error"]), detail: z.string() })),
    http: { method: "POST", path: "/api/v1/agents/{agent}/try" },
    cli: { arguments: ["agent"] },
    live: true,
    handler: ({ agent }, { agents }, call) => agents.checkProviders(agents.get(agent, call.principal).name, call),
  }),
  defineOperation({
    name: "costs.summary",
    description:
      "Show tokens and money spent on models, dearest first. Search audit_events for a run or conversation to see why.",
    scope: "costs:read",
    input: z.strictObject({
      ...periodFields,
      slots: slotsField,
      group_by: oneOrMore(word(COST_GROUPS))
        .prefault("agent,model,schedule")
        .describe(`One or more of: ${COST_GROUPS.join(", ")}`),
      unblind: unblindField,
    }),
    output: z.object({
      ...spendFields,
      groups: z.array(z.object({ ...groupColumns, ...spendFields, first_at: z.string(), last_at: z.string() })),
      warnings: z.array(z.string()).optional(),
      by_time: z.array(z.object({ at: z.string(), ...spendFields })).optional(),
    }),
    http: { method: "GET", path: "/api/v1/costs" },
    mcp: "cost_summary",
    async handler({ group_by, unblind, ...period }, { agents: { costs } }, { principal }) {
      const open = unblind ? [] : await costs.blindedRuns(principal);
      const blinded = open.filter(({ created_at }) => period.until === undefined || created_at < period.until);
      const filter = { ...period, agents: principal.agents, exceptRuns: blinded.map(({ run }) => run) };
      const groups = group_by.length > 0 ? await costs.groups([...new Set(group_by)], filter) : [];
      const slots = slotsOf(period);
      const inSlots = slots?.starts.map(async (since) => ({
        at: isoTime(since),
        ...(await costs.total({ ...filter, since, until: since + slots.width })),
      }));
      const total = await costs.total(filter);
      const isCut =
        groups.reduce((sum, { calls }) => sum + calls, 0) < total.calls && groups.length === MAX_COST_GROUPS;
      const warnings = [
        isCut && `Only the dearest ${MAX_COST_GROUPS} groups are listed. The totals cover all.`,
        blinded.length > 0 &&
          `The spend of ${filter.exceptRuns.join(", ")} is left out while you may judge it, as it could give the sides away. On a command line, --unblind includes it.`,
      ].filter((warning) => warning !== false);
      return {
        by_time: inSlots && (await Promise.all(inSlots)),
        ...total,
        ...(warnings.length > 0 && { warnings }),
        groups: groups.map((group) => ({
          ...group,
          first_at: isoTime(group.first_at),
          last_at: isoTime(group.last_at),
        })),
      };
    },
  }),
] as const;
