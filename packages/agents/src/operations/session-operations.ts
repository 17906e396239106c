import { isoTime, type Principal } from "@postern/core";
import { z } from "zod";
import type { Agents } from "../agents.js";
import type { StoredMessage } from "../conversations/conversations.js";
import { ENDINGS, OUTCOMES } from "../conversations/messages.js";
import { agentName, defineOperation, spendFields } from "./define.js";

const conversation_id = z.string().describe("The conversation's id");
const onlyAgent = agentName.optional().describe("Only this agent's");
const STATES = ["idle", "running", "awaiting_approval"] as const;

const before = z.int().optional().describe("Only those before this message's id: the last page's next_before");
const pageFields = {
  has_more: z.boolean(),
  next_before: z.int().optional().describe("If there are more, the `before` that gives the next page"),
};

const messageView = z.object({
  id: z.int(),
  at: z.string(),
  role: z.enum(["user", "assistant", "tool", "summary"]),
  content: z.string(),
  tool_calls: z.array(z.object({ id: z.string(), name: z.string(), arguments: z.string() })).optional(),
  tool_call_id: z.string().optional(),
  outcome: z.enum(OUTCOMES).optional(),
  model: z.string().optional(),
  ending: z.enum(ENDINGS).optional().describe("Why a reply is not whole"),
  compacted: z.boolean().describe("A summary now stands in for it"),
});

function messageViewOf(message: StoredMessage): z.output<typeof messageView> {
  const { id, at, role, text, compacted } = message;
  const calls =
    message.role === "assistant"
      ? message.calls.map(({ id, name, arguments: given }) => ({ id, name, arguments: given }))
      : [];
  const result = message.role === "tool" && { tool_call_id: message.call_id, outcome: message.outcome };
  return {
    id,
    at: isoTime(at),
    role,
    content: text,
    ...(calls.length > 0 && { tool_calls: calls }),
    ...result,
    ...(message.role === "assistant" && { model: message.model, ending: message.ending }),
    compacted,
  };
}

function agentsIn(agent: string | undefined, agents: Agents, principal: Principal): readonly string[] | undefined {
  return agent === undefined ? principal.agents : [agents.get(agent, principal).name];
}

const one = { input: z.strictObject({ conversation_id }), cli: { arguments: ["conversation_id"] } } as const;

export const sessionOperations = [
  defineOperation({
    name: "sessions.list",
    description: "List conversations, the most recently used first.",
    scope: "sessions:read",
    input: z.strictObject({
      agent: onlyAgent,
      limit: z.int().min(1).max(1000).default(50).describe("How many"),
      offset: z.int().min(0).default(0).describe("How many to skip"),
    }),
    output: z.object({
      sessions: z.array(
        z.object({
          conversation_id: z.string(),
          agent: z.string(),
          owner: z.string().nullable(),
          state: z.enum(STATES),
          message_count: z.int(),
          untrusted_from: z.string().nullable(),
          created_at: z.string(),
          updated_at: z.string(),
          title: z.string(),
        }),
      ),
      has_more: z.boolean(),
    }),
    http: { method: "GET", path: "/api/v1/sessions" },
    mcp: "session_list",
    cli: { columns: ["conversation_id", "agent", "owner", "state", "message_count", "updated_at", "title"] },
    async handler({ agent, limit, offset }, { agents }, { principal }) {
      const rows = await agents.conversations.list(agentsIn(agent, agents, principal), limit + 1, offset);
      const activity = await agents.turns.jobs.activity();
      const sessions = rows.slice(0, limit).map(({ id, agent, owner, title, ...row }) => ({
        conversation_id: id,
        agent,
        owner,
        state: activity.get(id) ?? ("idle" as const),
        message_count: row.message_count ?? 0,
        untrusted_from: row.marked_by,
        created_at: isoTime(row.created_at),
        updated_at: isoTime(row.updated_at),
        title,
      }));
      return { sessions, has_more: rows.length > limit };
    },
  }),
  defineOperation({
    name: "sessions.messages",
    description: "Show a conversation's last messages, oldest first, with its tool calls.",
    scope: "sessions:read",
    ...one,
    input: z.strictObject({
      conversation_id,
      limit: z.int().min(1).max(10_000).default(200).describe("How many"),
      before,
      after: z.int().optional().describe("Read forwards from after this message's id"),
    }),
    output: z.object({
      conversation_id: z.string(),
      agent: z.string(),
      state: z.enum(STATES),
      messages: z.array(messageView),
      ...pageFields,
    }),
    http: { method: "GET", path: "/api/v1/sessions/{conversation_id}/messages" },
    mcp: "session_messages",
    async handler({ conversation_id, limit, before, after }, { agents }, { principal }) {
      const { id, agent, marked_by } = await agents.conversations.get(conversation_id, principal.agents);
      const state = (await agents.turns.jobs.activity()).get(id) ?? ("idle" as const);
      const messages = await agents.conversations.messages(id, { limit: limit + 1, before, after });
      if (marked_by) agents.policy.taint(principal, marked_by);
      return {
        conversation_id,
        agent,
        state,
        messages: (after === undefined ? messages.slice(-limit) : messages.slice(0, limit)).map(messageViewOf),
        has_more: messages.length > limit,
        next_before: messages.length > limit && after === undefined ? messages.at(-limit)?.id : undefined,
      };
    },
  }),
  defineOperation({
    name: "sessions.search",
    description: "Find messages that have all of some words, newest first. Put a phrase in double quotes.",
    scope: "sessions:read",
    input: z.strictObject({
      query: z.string().min(1).max(500).describe("The words"),
      agent: onlyAgent,
      limit: z.int().min(1).max(200).default(20).describe("How many"),
      before,
    }),
    output: z.object({
      results: z.array(
        z.object({
          conversation_id: z.string(),
          agent: z.string(),
          message_id: z.int(),
          at: z.string(),
          role: z.string(),
          snippet: z.string(),
        }),
      ),
      ...pageFields,
    }),
    http: { method: "GET", path: "/api/v1/sessions/search" },
    mcp: "session_search",
    cli: { arguments: ["query"] },
    async handler({ query, agent, limit, before }, { agents }, { principal }) {
      const among = agentsIn(agent, agents, principal);
      const found = await agents.conversations.search(query, among, { limit: limit + 1, before });
      const hits = found.slice(0, limit);
      for (const { marked_by } of hits) if (marked_by) agents.policy.taint(principal, marked_by);
      return {
        results: hits.map(({ marked_by, ...hit }) => ({ ...hit, at: isoTime(hit.at) })),
        has_more: found.length > limit,
        next_before: found.length > limit ? hits.at(-1)?.message_id : undefined,
      };
    },
  }),
  defineOperation({
    name: "sessions.clear",
    description: "Delete a conversation's messages, stopping any turn in it. This can't be undone.",
    scope: "sessions:write",
    ...one,
    output: z.object({ conversation_id: z.string(), deleted: z.int() }),
    http: { method: "DELETE", path: "/api/v1/sessions/{conversation_id}/messages" },
    mcp: "session_clear",
    async handler({ conversation_id }, { agents }, { principal }) {
      await agents.conversations.get(conversation_id, principal.agents);
      return { conversation_id, deleted: await agents.turns.clear(conversation_id, principal) };
    },
  }),
  defineOperation({
    name: "sessions.compact",
    description: "Have the model summarise a conversation, and go on from the summary. The messages stay stored.",
    scope: "sessions:write",
    ...one,
    output: z.object({ conversation_id: z.string(), compacted: z.int(), summary: z.string(), ...spendFields }),
    http: { method: "POST", path: "/api/v1/sessions/{conversation_id}/compact" },
    mcp: "session_compact",
    live: true,
    async handler({ conversation_id }, { agents }, { principal, via, cancellation }) {
      const conversation = await agents.conversations.get(conversation_id, principal.agents);
      const job = agents.turns.compact(conversation, principal, via);
      cancellation?.onCancel((reason) => job.cancellation.cancel(reason));
      const { spend, ...result } = await job.done;
      if (conversation.marked_by) agents.policy.taint(principal, conversation.marked_by);
      return { conversation_id, ...result, ...spend };
    },
  }),
] as const;
