import { formatDuration, type Invocation, PosternError, settlesWithin } from "@postern/core";
import type { Agents } from "./agents.js";
import { checkMayContinue, newConversationId } from "./chats.js";
import { NO_SPEND, type Spend } from "./costs.js";
import type { TurnEvent, TurnResult } from "./turn.js";

export interface ChatInput {
  message: string;
  agent?: string | undefined;
  conversation_id?: string | undefined;
  channel?: string | undefined;
}

export interface ChatOutput extends Spend {
  conversation_id: string;
  agent: string;
  status: TurnResult["status"] | "awaiting_approval";
  reply: string;
  approval_ids: string[];
  rounds: number;
}

const STILL_WORKING_MS = 10_000;

function progressOf(event: TurnEvent): string | undefined {
  if (event.type === "approval") return `Waiting for approval: postern approvals approve ${event.id}`;
  if (event.type === "retry") return "The model failed, and is being asked again";
  return event.type === "tool_call" ? `Calling ${event.name}` : undefined;
}

/** Which conversation a message is for, and with which agent. */
async function addressOf(
  { roster, channels, conversations }: Agents,
  input: ChatInput,
  { principal }: Invocation,
): Promise<{ id: string; agent: string; shared: boolean }> {
  if (input.channel && input.conversation_id)
    throw new PosternError("invalid_input", "Give either channel or conversation_id.");
  const wanted = input.channel ? channels.get(input.channel, principal).conversation : input.conversation_id;
  const channel = channels.list({}).find(({ conversation }) => conversation === wanted);
  const existing = wanted ? await conversations.find(wanted) : undefined;
  if (wanted && (existing || channel)) checkMayContinue(existing ?? { id: wanted, owner_id: null }, principal);
  else if (wanted && /:|^conv_/.test(wanted))
    throw new PosternError("not_found", `There is no conversation "${wanted}".`);
  const agent = roster.get(input.agent ?? existing?.agent ?? channel?.agent, principal).name;
  return { id: wanted ?? newConversationId(), agent, shared: channel !== undefined };
}

/**
 * Sends one message and waits for the reply. Past `timeoutMs` the turn is stopped, unless it is waiting for a person:
 * then the caller is told so, and the turn goes on once the call is decided. A caller that streams waits without limit.
 */
export async function chat(agents: Agents, input: ChatInput, call: Invocation, timeoutMs: number): Promise<ChatOutput> {
  const { principal, progress, emit } = call;
  const { id, agent, shared } = await addressOf(agents, input, call);
  const channel = agents.channels.list({}).find(({ conversation }) => conversation === id);
  let waiting = true;
  const job = agents.chats.start({
    conversationId: id,
    agent,
    shared,
    message: input.message,
    speaker: principal,
    markedBy: agents.marks.markedBy(principal),
    admit: (conversation) => checkMayContinue(conversation, principal),
    via: "agent",
    onEvent(event) {
      const message = progressOf(event);
      if (waiting && message) progress?.(message);
      if (waiting) emit?.(event);
    },
  });
  call.cancellation?.onCancel((reason) => waiting && job.cancellation.cancel(reason));
  const done = job.done.then(async (result) => {
    if (channel) await agents.channels.deliver(channel, id, result.reply);
    return result;
  });

  emit?.({ type: "conversation", conversation_id: id, agent });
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
    rounds: job.turn?.rounds ?? 0,
    ...(job.turn?.spend ?? NO_SPEND),
  });
  if (!answered && approval_ids.length > 0) {
    const reply = `A tool call is waiting for approval. The turn will go on once a person runs: postern approvals approve ${approval_ids[0]}
Its reply will then be in the conversation ${id}.`;
    return { status: "awaiting_approval", reply, ...about() };
  }
  if (!answered)
    job.cancellation.cancel(
      new PosternError(
        "timeout",
        `The turn was stopped after ${formatDuration(timeoutMs)} (api.mcp_server.chat_timeout).`,
      ),
    );
  try {
    const { status, reply, markedBy } = await done;
    if (markedBy) agents.marks.mark(principal, markedBy);
    return { status, reply, ...about() };
  } catch (thrown) {
    if (!(thrown instanceof PosternError) || !(await agents.conversations.find(id))) throw thrown;
    throw new PosternError(thrown.code, `${thrown.message} (conversation ${id})`, { data: { conversation_id: id } });
  }
}
