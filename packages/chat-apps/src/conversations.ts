import { type Invocation, PosternError, type Principal } from "@postern/core";
import type { IncomingMessage, Press } from "./chat-api.js";
import type { ChannelSettings } from "./config.js";
import type { AppContext } from "./context.js";
import { membersOf } from "./people.js";
import type { PostRow } from "./tables.js";
import { shortened } from "./text.js";
import { TurnStatus } from "./turn-status.js";
import { untilDone } from "./waiting.js";

/** Slack keeps messages that begin with a slash for itself, so `!` does as well. */
const COMMAND = /^[/!](stop|panic|help|start)(?:\s+(.*))?$/is;
const MAX_REASON_CHARS = 1000;

const INTERRUPTED = "The gateway was interrupted during a turn. If no reply has come, send your message again.";
const STOPPED = "The turn was stopped.";
const HELP = `/stop stops the agent's turn in this chat.
/panic REASON pulls the emergency stop, if you are an administrator.
In Slack, write /postern stop or /postern panic REASON.`;

/** Passes listed people's messages to the agents of tied channels, and runs their commands. */
export class Conversations {
  readonly #context: AppContext;

  constructor(context: AppContext) {
    this.#context = context;
  }

  /** Whether the user is an approver, or a member of the channel that is tied to this chat. */
  isListed(user: string, chat: string | undefined): boolean {
    return this.#listed(user, chat) !== undefined;
  }

  isMember(user: string, chat: string): boolean {
    return this.#member(user, chat) !== undefined;
  }

  /** Runs the command in a message, and returns what to say. Undefined if the message is no command. */
  command({ user, chat, text }: IncomingMessage): Promise<string> | undefined {
    const [, name, reason] = COMMAND.exec(text.trim()) ?? [];
    if (!name) return undefined;
    if (name.toLowerCase() === "stop") return this.stop({ user, chat });
    return name.toLowerCase() === "panic" ? this.#panic(user, chat, reason) : Promise.resolve(HELP);
  }

  /** Stops that turn, or else the one under way in the chat. */
  async stop({ user, chat }: Pick<Press, "user" | "chat">, turnId?: string): Promise<string> {
    const { run, conversationOf } = this.#context;
    const member = this.#member(user, chat);
    if (!member) throw new PosternError("forbidden", "You don't talk to an agent in this chat.");
    const input = { conversation_id: conversationOf(member.channel.name), ...(turnId && { turn_id: turnId }) };
    const { stopped } = (await run("sessions.stop", input, member.call).catch((thrown: unknown) => {
      if (thrown instanceof PosternError && thrown.code === "not_found") return { stopped: false };
      throw thrown;
    })) as { stopped: boolean };
    return stopped ? "Stopping." : "There is no turn to stop.";
  }

  /** Takes a turn. Its reply goes through the channel's delivery queue; this returns what else there is to say. */
  async talk({ user, chat, text }: IncomingMessage): Promise<string | undefined> {
    const member = this.#member(user, chat);
    if (!member) return undefined;
    const { name } = member.channel;
    if (text.trim() === "") return "The agent reads only text that you write, not files or forwarded messages.";
    let status: TurnStatus | undefined;
    const emit: Invocation["emit"] = (event) => {
      if (event.type === "conversation") status = new TurnStatus(this.#context, chat, String(event.turn_id));
      else if (event.type === "approval") status?.awaits(String(event.id));
      else if (event.type === "tool_result") status?.awaits(undefined);
    };
    try {
      const output = await this.#context.run("chat", { message: text, channel: name }, { ...member.call, emit });
      const { status: outcome, reply } = output as { status: string; reply: string };
      await status?.end("The agent has finished.");
      if (outcome !== "completed") return `The turn ended early: ${outcome}.`;
      return reply.trim() === "" ? "The agent gave no reply." : undefined;
    } catch (thrown) {
      const wasStopped = thrown instanceof PosternError && thrown.code === "cancelled";
      const wasShown = await status?.end(wasStopped ? STOPPED : "The agent did not finish.");
      if (!wasStopped) throw thrown;
      return wasShown ? undefined : STOPPED;
    }
  }

  /** Ends the statuses that a stopped gateway left behind, and tells each chat in which it left a message unanswered. */
  async endInterrupted(
    left: readonly PostRow[],
    signal: AbortSignal,
    onFailure: (thrown: unknown) => unknown,
  ): Promise<void> {
    const { records, outbox } = this.#context;
    const told = new Set<string>();
    const end = async (post: PostRow): Promise<void> => {
      const { kind, chat, message_id } = post;
      if (kind === "status") await outbox.edit(chat, message_id, { text: "This turn was interrupted." }, signal);
      else if (!told.has(chat)) {
        await outbox.post(chat, { text: INTERRUPTED }, signal);
        told.add(chat);
      }
      await records.forget(post);
    };
    for (const post of left) await untilDone(() => end(post), signal, onFailure).catch(onFailure);
  }

  async #panic(user: string, chat: string, reason: string | undefined): Promise<string> {
    const principal = this.#listed(user, chat) as Principal;
    const input = reason ? { reason: shortened(reason, MAX_REASON_CHARS) } : {};
    await this.#context.run("panic", input, { principal, via: "chat" }).catch((thrown: unknown) => {
      const isRefused = thrown instanceof PosternError && thrown.code === "forbidden";
      throw isRefused ? new PosternError("forbidden", "Only an administrator may pull the emergency stop.") : thrown;
    });
    return "The emergency stop is on: calls and turns are cancelled, and new ones refused. End it with: postern resume";
  }

  #listed(user: string, chat: string | undefined): Principal | undefined {
    const { people, settings } = this.#context;
    return this.#member(user, chat)?.call.principal ?? people.find(settings().approvers, user);
  }

  #member(user: string, chat: string | undefined): { channel: ChannelSettings; call: Invocation } | undefined {
    const { channels, people, settings } = this.#context;
    const channel = channels().find(({ chat_id }) => chat_id === chat);
    const person = channel && people.find(membersOf(channel, settings()), user, ["chat", "sessions:write"]);
    return channel && person && { channel, call: { principal: { ...person, agents: [channel.agent] }, via: "chat" } };
  }
}
