import { Api, GrammyError, HttpError } from "grammy";
import type { InlineKeyboardButton, MessageEntity, Update } from "grammy/types";
import {
  type ChatApi,
  ChatError,
  type ChatEvent,
  type ChatUse,
  checkEachChat,
  isFailure,
  type Listener,
  type Message,
} from "../chat-api.js";
import type { ChatAppConfig } from "../config.js";
import { shortened } from "../text.js";
import { pause } from "../waiting.js";
import { fetchUntil, REQUEST_TIMEOUT_MS } from "./request.js";

const MAX_TEXT_CHARS = 4096;
const MAX_ANSWER_CHARS = 200;
const MAX_ENTITIES = 100;
const POLL_SECONDS = 25;
/** Keeps a server that ignores the poll's timeout from being asked in a tight loop. */
const MIN_POLL_MS = 200;

/** Telegram finds these in plain text: a mention notifies its user, and a command is sent by one tap. */
const MENTION_OR_COMMAND = /(?<![\p{L}\p{N}_])@\w+|(?<![\p{L}\p{N}_/<>])\/\w+(?![\w/])/gu;

const textOf = ({ text, code, footer }: Message): string => [text, code, footer].filter(Boolean).join("\n");

/** No `parse_mode` is used, so nothing needs escaping. Telegram finds no mention or command in what is marked as code. */
function entitiesOf({ text, code }: Message): MessageEntity[] {
  const found = [...text.matchAll(MENTION_OR_COMMAND)];
  const inText: MessageEntity[] =
    found.length < MAX_ENTITIES
      ? found.map(({ 0: word, index }) => ({ type: "code", offset: index, length: word.length }))
      : [{ type: "pre", offset: 0, length: text.length }];
  return code ? [...inText, { type: "pre", offset: text.length + 1, length: code.length }] : inText;
}

function keyboardOf({ buttons = [] }: Message): { inline_keyboard: InlineKeyboardButton[][] } {
  const keys = buttons.map(({ label, action }) => ({ text: label, callback_data: action }));
  return { inline_keyboard: [keys.slice(0, 2), keys.slice(2)].filter((row) => row.length > 0) };
}

const formatOf = (message: Message) => ({ entities: entitiesOf(message), link_preview_options: { is_disabled: true } });

function failureOf(thrown: unknown): ChatError {
  if (!(thrown instanceof GrammyError))
    return ChatError.unreachable(thrown instanceof HttpError ? thrown.error : thrown);
  const { error_code: code, description = "", parameters } = thrown;
  const message = `Telegram answered ${code}: ${description}`;
  if (code === 429) return new ChatError("rate_limited", message, (parameters.retry_after ?? 1) * 1000);
  // A token of the wrong form is part of a path that does not exist.
  if (code === 401 || (code === 404 && thrown.method === "getMe")) return new ChatError("bad_token", message);
  if (parameters.migrate_to_chat_id)
    return new ChatError("unknown_chat", `${message}; its id is now ${parameters.migrate_to_chat_id}`);
  if (/chat not found/i.test(description)) return new ChatError("unknown_chat", message);
  if (/message (?:to edit not found|can't be edited|is not modified)/i.test(description))
    return new ChatError("message_gone", message);
  return new ChatError(code === 403 || /rights/i.test(description) ? "forbidden" : "other", message);
}

/** Telegram's Bot API, by long polling. */
export class Telegram implements ChatApi {
  readonly #settings: ChatAppConfig;

  constructor(settings: ChatAppConfig) {
    this.#settings = settings;
  }

  fits(message: Message): boolean {
    return textOf(message).length <= MAX_TEXT_CHARS;
  }

  /** A group's id is negative. */
  perMinute(chat: string): number {
    return chat.startsWith("-") ? 20 : 60;
  }

  async post(chat: string, message: Message & { asksForReply?: boolean }, signal: AbortSignal): Promise<string> {
    const reply_markup = message.asksForReply ? { force_reply: true as const } : message.buttons && keyboardOf(message);
    const options = { ...formatOf(message), ...(reply_markup && { reply_markup }) };
    return String((await this.#call((api) => api.sendMessage(chat, textOf(message), options), signal)).message_id);
  }

  edit(chat: string, id: string, message: Message, signal: AbortSignal): Promise<unknown> {
    const options = { ...formatOf(message), reply_markup: keyboardOf(message) };
    return this.#call((api) => api.editMessageText(chat, Number(id), textOf(message), options), signal);
  }

  showTyping(chat: string, signal: AbortSignal): Promise<unknown> {
    return this.#call((api) => api.sendChatAction(chat, "typing"), signal);
  }

  async listen({ onEvent, onConnected }: Listener, signal: AbortSignal): Promise<void> {
    const { username = "" } = await this.#call((api) => api.getMe(), signal);
    // Asking from an offset confirms the updates before it. Any that were left unconfirmed come again.
    for (let offset = 0, timeout = 0; !signal.aborted; timeout = POLL_SECONDS) {
      const began = performance.now();
      const updates = await this.#call(
        (api) => api.getUpdates({ ...(offset && { offset }), timeout, allowed_updates: ["message", "callback_query"] }),
        signal,
        timeout * 1000 + REQUEST_TIMEOUT_MS,
      );
      // A second poller shows only during a long poll.
      if (timeout > 0) onConnected();
      for (const update of updates) {
        const event = this.#eventOf(update, username, signal);
        if (event && !signal.aborted) await onEvent(event);
        offset = update.update_id + 1;
      }
      if (updates.length === 0 && timeout > 0)
        await pause(Math.max(0, began + MIN_POLL_MS - performance.now()), signal);
    }
  }

  async check(chats: readonly ChatUse[], signal: AbortSignal): Promise<string[]> {
    const me = await this.#call((api) => api.getMe(), signal);
    // Another server of the Bot API may lack these methods.
    const ifKnown = <Result>(request: (api: Api) => Promise<Result>): Promise<Result | undefined> =>
      this.#call(request, signal).catch((thrown: unknown) =>
        isFailure(thrown, "other") ? undefined : Promise.reject(thrown),
      );
    const webhook = await ifKnown((api) => api.getWebhookInfo());
    const faults = await checkEachChat(chats, async ({ id, isTied }) => {
      const chat = await this.#call((api) => api.getChat(id), signal);
      if (chat.type === "private") return [];
      const member = await ifKnown((api) => api.getChatMember(id, me.id));
      if (member?.status === "left" || member?.status === "kicked") return ["the bot is not a member. Add it"];
      const isAdmin = member?.status === "administrator";
      const mayPost = isAdmin
        ? chat.type !== "channel" || member.can_post_messages
        : (member?.status === "restricted" ? member : chat.permissions)?.can_send_messages;
      return [
        mayPost === false && "the bot lacks the permission to send messages",
        isTied &&
          !isAdmin &&
          me.can_read_all_group_messages === false &&
          "the bot lacks the permission to read messages. Turn off its privacy mode with BotFather's /setprivacy, and add it again",
      ];
    });
    return webhook?.url
      ? ["the bot has a webhook, so it can't be polled. Call deleteWebhook, or use another bot", ...faults]
      : faults;
  }

  #eventOf({ callback_query: query, message }: Update, username: string, signal: AbortSignal): ChatEvent | undefined {
    if (query?.data !== undefined) {
      const answer = (text: string): Promise<unknown> => {
        // A short notice fades by itself; a longer one needs time to be read.
        const options = { text: shortened(text, MAX_ANSWER_CHARS), show_alert: text.length > 30 };
        return this.#call((api) => api.answerCallbackQuery(query.id, options), signal);
      };
      const chat = query.message?.chat?.id.toString();
      return { type: "press", id: `press ${query.id}`, user: String(query.from.id), chat, action: query.data, answer };
    }
    // A message on behalf of a chat has a placeholder as its sender.
    if (!message?.from || message.from.is_bot || message.sender_chat) return undefined;
    // A forwarded message has another's words under the name of the person who forwarded it.
    const given = message.forward_origin
      ? ""
      : (message.text ?? message.caption ?? ((message.photo ?? message.voice ?? message.document) && ""));
    if (given === undefined) return undefined;
    const [addressed = "", command = "", bot = username] = /^(?:(\/\w+)@(\w+))?/.exec(given) ?? [];
    if (bot.toLowerCase() !== username.toLowerCase()) return undefined;
    return {
      type: "message",
      id: `message ${message.chat.id} ${message.message_id} ${message.date}`,
      user: String(message.from.id),
      chat: String(message.chat.id),
      text: (command + given.slice(addressed.length)).replace(/^@(\w+)\s+/, (all, name) =>
        name === username ? "" : all,
      ),
      replyTo: message.reply_to_message?.message_id.toString(),
    };
  }

  async #call<Result>(
    request: (api: Api) => Promise<Result>,
    signal: AbortSignal,
    timeoutMs?: number,
  ): Promise<Result> {
    const { token, api_url = "https://api.telegram.org" } = this.#settings;
    try {
      return await request(
        new Api(token, { apiRoot: api_url.replace(/\/+$/, ""), fetch: fetchUntil(signal, timeoutMs) as never }),
      );
    } catch (thrown) {
      throw failureOf(thrown);
    }
  }
}
