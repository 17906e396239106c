import { formatDuration, type Invocation, mayUseAgent, PosternError, settlesWithin } from "@postern/core";
import type { Channel } from "../channel-directory.js";
import type { Channels } from "../channels.js";
import type { Roster } from "../roster.js";
import type { TurnEvent, TurnResult, TurnServices } from "../turn/turn.js";
import { reportOf, type TurnReport } from "../turn/turn-report.js";
import type { Job } from "./active-jobs.js";
import type { Conversations } from "./conversations.js";
import { checkMayContinue, newConversationId, type TurnQueue } from "./turn-queue.js";

export interface ChatServices extends Pick<TurnServices, "policy"> {
  roster: Roster;
  turns: TurnQueue;
  conversations: Conversations;
  channels: Channels;
}

export interface ChatInput {
  message: string;
  agent?: string | undefined;
  conversation_id?: string | undefined;
  channel?: string | undefined;
  detach?: boolean | undefined;
}

export interface ChatOutput extends TurnReport {
  conversation_id: string;
  agent: string;
  status: TurnResult["status"] | "awaiting_approval" | "running";
  reply: string;
  approval_ids: string[];
  /** Given if the turn goes on. */
  turn_id?: string;
}

const STILL_WORKING_MS = 10_000;

function progressOf(event: TurnEvent): string | undefined {
  if (event.type === "approval") return `Waiting for approval: postern approvals approve ${event.id}`;
  if (event.type === "retry") return "The model failed, and is being asked again";
  return event.type === "tool_call" ? `Calling ${event.name}` : undefined;
}

/** Which conversation a message is for, and with which agent. */
async function addressOf(
  { roster, channels, conversations }: ChatServices,
  input: ChatInput,
  { principal }: Invocation,
): Promise<{ id: string; agent: string; channel: Channel | undefined }> {
  if (input.channel && input.conversation_id)
    throw new PosternError("invalid_input", "Give either channel or conversation_id.");
  const channel = input.channel
    ? channels.get(input.channel, principal)
    : channels.list({}).find(({ conversation }) => conversation === input.conversation_id);
  const wanted = channel?.conversation ?? input.conversation_id;
  if (!wanted) return { id: newConversationId(), agent: roster.get(input.agent, principal).name, channel };

  const existing = await conversations.find(wanted);
  const known = existing ?? (channel && { id: wanted, agent: channel.agent, owner_id: null });
  // Ids with a colon or the conv_ prefix are reserved for the gateway.
  if (known ? !mayUseAgent(principal, known.agent) : /:|^conv_/.test(wanted))
    throw new PosternError("not_found", `There is no conversation "${wanted}".`);
  if (known) checkMayContinue(known, principal);
  const agent = roster.get(input.agent ?? channel?.agent ?? existing?.agent, principal).name;
  if (channel && channel.agent !== agent)
    throw new PosternError("invalid_input", `The channel "${channel.name}" belongs to the agent "${channel.agent}".`);
  return { id: wanted, agent, channel };
}

function timeoutOf(job: Job<unknown>, { turns }: ChatServices, timeoutMs: number): PosternError {
  const limit = `${formatDuration(timeoutMs)} (api.mcp_server.chat_timeout)`;
  const [first] = turns.jobs.jobsOf(job.conversationId);
  if (first === job) return new PosternError("timeout", `The turn was stopped after ${limit}.`);
  const [approval] = first?.turn?.awaited ?? [];
  const state = approval ? `waiting for the approval ${approval}` : "under way";
  return new PosternError("timeout", `The message was not sent: after ${limit}, an earlier turn was still ${state}.`);
}

/**
 * Sends one message and waits for the reply. Past `timeoutMs` the turn is stopped, unless it is waiting for a person:
 * then the caller is told so, and the turn goes on once the call is decided. A caller that streams waits without limit.
 * With `detach`, neither the timeout nor hanging up stops the turn.
 */
export async function chat(
  agents: ChatServices,
  input: ChatInput,
  call: Invocation,
  timeoutMs: number,
): Promise<ChatOutput> {
  const { principal, progress, emit } = call;
  const { id, agent, channel } = await addressOf(agents, input, call);
  let waiting = true;
  const job = agents.turns.start({
    conversationId: id,
    agent,
    shared: channel !== undefined,
    message: input.message,
    speaker: principal,
    taintedBy: agents.policy.taintedBy(principal),
    admit: (conversation) => checkMayContinue(conversation, principal),
    via: "agent",
    onEvent(event) {
      const message = progressOf(event);
      if (waiting && message) progress?.(message);
      if (waiting) emit?.(event);
    },
  });
  call.cancellation?.onCancel((reason) => {
    if (input.detach) waiting = false;
    else if (waiting) job.cancellation.cancel(reason);
  });
  const done = job.done.then(async (result) => {
    if (channel) await agents.channels.deliver(channel, id, result.reply);
    return result;
  });

  emit?.({ type: "conversation", conversation_id: id, agent, turn_id: job.id });
  progress?.(`Asking ${agent}`);
  const ticker = setInterval(() => progress?.("Still working"), STILL_WORKING_MS);
  const answered = emit
    ? await done.then(
        () => true,
        () => true,
      )
    : await settlesWithin(done, timeoutMs);
  clearInterval(ticker);
  waiting = false;

  const approval_ids = [...(job.turn?.awaited ?? [])];
  const about = (): Omit<ChatOutput, "status" | "reply"> => ({
    conversation_id: id,
    agent,
    approval_ids,
    ...reportOf(job.turn),
  });
  if (!answered && approval_ids.length > 0) {
    const reply = `A tool call is waiting for approval. The turn will go on once a person runs: postern approvals approve ${approval_ids[0]}
Its reply will then be in the conversation ${id}.`;
    return { status: "awaiting_approval", reply, turn_id: job.id, ...about() };
  }
  if (!answered && input.detach)
    return {
      status: "running",
      reply: `The turn goes on. Follow it with: postern sessions join ${id}`,
      turn_id: job.id,
      ...about(),
    };
  if (!answered) job.cancellation.cancel(timeoutOf(job, agents, timeoutMs));
  try {
    const { status, reply, taintedBy } = await done;
    if (taintedBy) agents.policy.taint(principal, taintedBy);
    return { status, reply, ...about() };
  } catch (thrown) {
    const conversation = await agents.conversations.find(id);
    // A streaming caller has already received the tool results, so it is tainted even though the turn failed.
    if (emit && conversation?.marked_by) agents.policy.taint(principal, conversation.marked_by);
    if (!(thrown instanceof PosternError) || !conversation) throw thrown;
    throw new PosternError(thrown.code, `${thrown.message} (conversation ${id})`, { data: { conversation_id: id } });
  }
}
