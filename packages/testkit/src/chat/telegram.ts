import type { ServerResponse } from "node:http";
import type { JsonObject } from "../json.js";
import { type SeenRequest, sendJson } from "../loopback.js";
import { type Shown, StandIn } from "./stand-in.js";

// "API" is https://core.telegram.org/bots/api, as @grammyjs/types quotes it. "Server" is the source of Telegram's own
// server: https://github.com/tdlib/telegram-bot-api, telegram-bot-api/Client.cpp.

const BOT = { id: 42, is_bot: true, first_name: "Gate", username: "gate_bot", can_read_all_group_messages: true };

type Refusal = [code: number, description: string, parameters?: JsonObject];

function liveIn({ text, entities = [], link_preview_options }: JsonObject): string[] {
  // API, "Formatting options": no other entity can be inside code or pre.
  const isCode = (at: number): boolean =>
    entities.some(
      ({ type, offset, length }: JsonObject) => /code|pre/.test(type) && at >= offset && at < offset + length,
    );
  // https://github.com/tdlib/td, MessageEntity.cpp: match_mentions and match_bot_commands find these in plain text.
  const found = [...String(text).matchAll(/(?<![\p{L}\p{N}_])(?:@\w{2,32}|(?<![/<>])\/\w{1,64}(?![/<>]))\b/gu)].filter(
    ({ index }) => !isCode(index),
  );
  // API, LinkPreviewOptions: unless it is disabled, the first URL gets a preview.
  const previews = link_preview_options?.is_disabled ? [] : (text.match(/https?:\/\/\S+/) ?? []);
  return [...found.map(([word]) => word), ...previews];
}

/** Telegram's Bot API. */
export class TelegramStandIn extends StandIn {
  readonly ids = { approvals: "-1001234", talk: "-1005678", unknown: "-1009", ann: "4711", bob: "4712", eve: "666" };
  readonly token = "42:stand-in-token-of-the-bot";
  webhook = "";
  /** How many polls were ended by another. */
  conflicts = 0;
  #updates: JsonObject[] = [];
  #lastMessage: JsonObject = {};
  #poll: ServerResponse | undefined;
  readonly #answers = new Map<string, string | undefined>();
  readonly #forcedReplies: Shown[] = [];

  static async start(): Promise<TelegramStandIn> {
    const app = new TelegramStandIn();
    await app.serve();
    return app;
  }

  get settings(): JsonObject {
    return { type: "telegram", token: this.token, api_url: this.url };
  }

  get listeners(): number {
    return this.#poll ? 1 : 0;
  }

  async press(user: string, { id, chat }: Pick<Shown, "id" | "chat">, data: string, reason?: string): Promise<string> {
    const query = String(this.nextId());
    this.#answers.set(query, undefined);
    const message = { message_id: Number(id), chat: { id: Number(chat) }, date: 1 };
    this.#push({ callback_query: { id: query, from: { id: Number(user) }, message, data } });
    const answer = await this.until(() => this.#answers.get(query));
    const prompt = this.#forcedReplies.pop();
    if (!prompt || reason === undefined) return answer;
    const before = this.messages.length;
    this.say(user, chat, reason, { reply_to_message: { message_id: Number(prompt.id) } });
    return this.until(() => this.messages[before]?.text);
  }

  say(user: string, chat: string, text: string, more?: JsonObject): void {
    const about = { message_id: this.nextId(), date: Math.floor(Date.now() / 1000), from: { id: Number(user) } };
    this.#lastMessage = { message: { ...about, chat: { id: Number(chat), type: "supergroup" }, text, ...more } };
    this.redeliver();
  }

  /** API, Message: `from` is who forwarded it, and `text` is the original's. */
  forward(user: string, chat: string, text: string): void {
    this.say(user, chat, text, { forward_origin: { type: "hidden_user", sender_user_name: "Eve", date: 1 } });
  }

  redeliver(): void {
    this.#push(this.#lastMessage);
  }

  dropConnections(): void {
    this.#poll?.destroy();
    this.#poll = undefined;
  }

  protected answer({ url, body }: SeenRequest, response: ServerResponse): void {
    const [, token, method = ""] = /^\/bot([^/]*)\/(\w+)$/.exec(url) ?? [];
    const given = JSON.parse(body || "{}");
    if (token === this.token && method === "getUpdates" && !this.webhook) this.#getUpdates(given, response);
    else this.#reply(response, token === this.token ? this.#result(method, given) : [401, "Unauthorized"]);
  }

  #reply(response: ServerResponse, result: Refusal | JsonObject | true): void {
    if (!Array.isArray(result)) sendJson(response, { ok: true, result });
    else
      sendJson(
        response,
        { ok: false, error_code: result[0], description: result[1], parameters: result[2] },
        result[0],
      );
  }

  #malformed(description: string): Refusal {
    this.faults.push(description);
    return [400, `Bad Request: ${description}`];
  }

  #result(method: string, given: JsonObject): Refusal | JsonObject | true {
    const chat = String(given.chat_id);
    if (method === "getMe") return BOT;
    if (method === "getWebhookInfo") return { url: this.webhook };
    // Server, process_get_updates_query.
    if (method === "getUpdates") return [409, "Conflict: can't use getUpdates method while webhook is active"];
    if (method === "answerCallbackQuery") {
      // API, answerCallbackQuery: 0-200 characters.
      if (given.text?.length > 200) return this.#malformed("MESSAGE_TOO_LONG");
      // Server, fail_query_with_error.
      if (!this.#answers.has(given.callback_query_id)) return [400, "Bad Request: query is too old"];
      this.#answers.set(given.callback_query_id, given.text ?? "");
      return true;
    }
    // Server, TdOnCheckChatCallback.
    if (!this.hasChat(chat)) return [400, "Bad Request: chat not found"];
    if (method === "getChat") return { id: Number(chat), type: "supergroup" };
    if (method === "getChatMember")
      return this.mayPost ? { status: "member" } : { status: "restricted", can_send_messages: false };
    if (method === "sendChatAction") return this.typing.push(chat) > 0 || {};
    return method === "sendMessage" || method === "editMessageText" ? this.#write(method, given) : [404, "Not Found"];
  }

  #write(method: string, given: JsonObject): Refusal | JsonObject {
    const { text = "", reply_markup, entities = [] } = given;
    const chat = String(given.chat_id);
    const keys: JsonObject[] = reply_markup?.inline_keyboard?.flat() ?? [];
    // API, sendMessage: 1-4096 characters.
    if (text.trim() === "" || text.length > 4096) return this.#malformed("the text is empty or too long");
    // API, InlineKeyboardButton: callback_data has 1-64 bytes.
    if (keys.some(({ callback_data }) => Buffer.byteLength(callback_data) > 64))
      return this.#malformed("BUTTON_DATA_INVALID");
    // API, MessageEntity: offsets are in UTF-16 code units.
    if (given.parse_mode || entities.some(({ offset, length }: JsonObject) => offset + length > text.length))
      return this.#malformed("can't parse entities");
    const content = {
      text,
      buttons: Object.fromEntries(keys.map((key) => [key.text, key.callback_data])),
      live: liveIn(given),
    };

    // https://core.telegram.org/bots/faq: a group takes 20 messages a minute.
    if (this.isOverLimit(`${method} ${chat}`, 20, 60_000))
      return [429, "Too Many Requests: retry after 60", { retry_after: 60 }];
    if (this.failsOn(text)) return [500, "Internal Server Error"];
    if (method === "editMessageText") {
      const message = this.find(chat, given.message_id);
      // Server, fail_query_with_error.
      if (message && message.text === text) return [400, "Bad Request: message is not modified"];
      return message ? Object.assign(message, content) : [400, "Bad Request: message to edit not found"];
    }
    if (!this.mayPost) return [400, "Bad Request: not enough rights to send text messages to the chat"];
    // API, ResponseParameters.
    if (this.isThrottled()) return [429, "Too Many Requests: retry after 1", { retry_after: 1 }];
    const message = { id: String(this.nextId()), chat, ...content };
    this.messages.push(message);
    if (reply_markup?.force_reply) this.#forcedReplies.push(message);
    return { message_id: Number(message.id) };
  }

  #getUpdates({ offset = 0, timeout = 0 }: JsonObject, response: ServerResponse): void {
    // API, getUpdates: an update is confirmed by a call with a higher offset, and until then it comes again.
    this.#updates = this.#updates.filter(({ update_id }) => update_id >= offset);
    if (this.#poll) {
      // Server, abort_long_poll.
      this.conflicts++;
      this.#reply(this.#poll, [409, "Conflict: terminated by other getUpdates request"]);
    }
    this.#poll = response.on("close", () => {
      if (this.#poll === response) this.#poll = undefined;
    });
    if (timeout === 0 || this.#updates.length > 0) this.#flush();
  }

  #push(update: JsonObject): void {
    this.#updates.push({ ...update, update_id: this.nextId() });
    this.#flush();
  }

  #flush(): void {
    if (this.#poll) sendJson(this.#poll, { ok: true, result: this.#updates });
    this.#poll = undefined;
  }
}
