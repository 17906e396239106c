import type { WebClient } from "@slack/web-api";
import type { ChatEvent, IncomingMessage, Press } from "../chat-api.js";

interface SlackMessage {
  type?: string;
  subtype?: string;
  bot_id?: string;
  user?: string;
  ts?: string;
  text?: string;
}

/** The parts of Socket Mode's frames that are read. */
export interface Envelope {
  type: string;
  envelope_id?: string;
  reason?: string;
  payload?: {
    type?: string;
    trigger_id?: string;
    user?: { id: string };
    channel?: { id: string };
    container?: { channel_id?: string };
    actions?: { action_id?: string; value?: string }[];
    view?: {
      callback_id?: string;
      private_metadata?: string;
      state?: { values?: Record<string, Record<string, { value?: string | null }>> };
    };
    event?: SlackMessage & { channel: string };
    authorizations?: { user_id?: string }[];
    command?: string;
    text?: string;
    user_id?: string;
    channel_id?: string;
  };
}

type Call = (request: (web: WebClient) => Promise<unknown>) => Promise<unknown>;

/** Subtypes of messages that a person wrote. The rest are edits, joins and the like. */
const WRITTEN = [undefined, "file_share", "thread_broadcast"];

/** Mentions and links are written in angle brackets, so escaped text can have none. */
export const escaped = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const unescaped = (text: string): string =>
  text
    .replace(/<((?:https?|mailto):[^|<>]*)(?:\|[^<>]*)?>/g, "$1")
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replaceAll("&amp;", "&");

export const plain = (text: string) => ({ type: "plain_text" as const, text });

function pressOf({ payload = {}, envelope_id }: Envelope, call: Call): Press | undefined {
  const { trigger_id = "", actions: [button] = [], view } = payload;
  const isForm = payload.type === "view_submission";
  const action = isForm ? view?.callback_id : (button?.value ?? button?.action_id);
  const user = payload.user?.id;
  if (!action || !user) return undefined;
  const chat = isForm ? view?.private_metadata : (payload.channel?.id ?? payload.container?.channel_id);
  const [field] = Object.values(view?.state?.values ?? {}).flatMap((block) => Object.values(block));
  return {
    type: "press",
    id: `press ${envelope_id}`,
    user,
    chat,
    action,
    ...(isForm && { input: field?.value ?? "" }),
    answer: async (text) => chat && call((web) => web.chat.postEphemeral({ channel: chat, user, text: escaped(text) })),
    openForm: ({ title, label, action: callback_id, maxLength: max_length }) => {
      const element = { type: "plain_text_input", action_id: "text", multiline: true, max_length } as const;
      const blocks = [{ type: "input", block_id: "field", label: plain(label), element }];
      const form = { title: plain(title), submit: plain("Send"), callback_id, private_metadata: chat ?? "", blocks };
      return call((web) => web.views.open({ trigger_id, view: { type: "modal", ...form } }));
    },
  };
}

/** What an envelope means, if it is a press, a person's message or a slash command. */
export function eventOf(envelope: Envelope, call: Call): ChatEvent | undefined {
  const { type, payload = {} } = envelope;
  if (type === "interactive") return pressOf(envelope, call);
  if (type === "slash_commands") {
    const { command = "", text = "", user_id: user = "", channel_id: chat = "" } = payload;
    const words = /^\/(?:stop|panic)$/.test(command) ? `${command.slice(1)} ${text}` : text.trim();
    const known = /^(?:stop|panic)(?:\s|$)/i.test(words) ? unescaped(words) : "help";
    return { type: "message", id: `command ${envelope.envelope_id}`, user, chat, text: `/${known}` };
  }
  return payload.event && messageOf(payload.event, payload.event.channel, payload.authorizations?.[0]?.user_id);
}

/** An event or an entry of the history, if it is a person's message. `bot` is the bot's user id. */
export function messageOf(message: SlackMessage, chat: string, bot: string | undefined): IncomingMessage | undefined {
  const { type, subtype, user, bot_id, ts, text = "" } = message;
  if (!user || bot_id || !WRITTEN.includes(subtype) || (type !== "message" && type !== "app_mention")) return undefined;
  const written = text.replace(/^<@(\w+)>\s*/, (all, id) => (id === bot ? "" : all));
  // Not the envelope's id: a retry has a new one, a mention comes as two events, and the history has none.
  return { type: "message", id: `message ${chat} ${ts}`, user, chat, text: unescaped(written) };
}
