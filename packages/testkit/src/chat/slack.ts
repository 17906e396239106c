import type { ServerResponse } from "node:http";
import { onTestFinished } from "vitest";
import { type WebSocket, WebSocketServer } from "ws";
import type { JsonObject } from "../json.js";
import { type SeenRequest, sendJson } from "../loopback.js";
import { type Shown, StandIn } from "./stand-in.js";

// "Types" is Slack's own @slack/types, and "client" its @slack/socket-mode, src/SocketModeClient.ts.

const refusal = (error: string, more?: JsonObject): JsonObject => ({ ok: false, error, ...more });
const encoded = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const decoded = (text: string): string => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/** Slack's Web API and Socket Mode. */
export class SlackStandIn extends StandIn {
  readonly ids = {
    approvals: "C0APPROVE",
    talk: "C0TALK",
    unknown: "C0NONE",
    ann: "U0ANN",
    bob: "U0BOB",
    eve: "U0EVE",
  };
  readonly token = "xoxb-stand-in-token-of-the-bot";
  readonly appToken = "xapp-stand-in-token-of-the-app";
  #sockets: WebSocket[] = [];
  readonly #tickets = new Set<string>();
  /** Envelopes that wait for their acknowledgement, each with when it was sent. */
  readonly #unacknowledged = new Map<string, { envelope: JsonObject; sentAt: number }>();
  readonly #triggers = new Set<string>();
  readonly #told: JsonObject[] = [];
  readonly #history: JsonObject[] = [];
  #lastEvent: JsonObject = {};

  static async start(): Promise<SlackStandIn> {
    const app = new SlackStandIn();
    const server = new WebSocketServer({ server: await app.serve() });
    server.on("connection", (socket, { url = "" }) => app.#connect(socket, url));
    onTestFinished(() => app.dropConnections());
    return app;
  }

  get settings(): JsonObject {
    return { type: "slack", token: this.token, app_token: this.appToken, api_url: `${this.url}/api` };
  }

  get listeners(): number {
    return this.#sockets.length;
  }

  async press(user: string, { chat }: Pick<Shown, "chat">, value: string, reason?: string): Promise<string> {
    const ask = (payload: JsonObject): Promise<JsonObject> => {
      const trigger_id = String(this.nextId());
      this.#triggers.add(trigger_id);
      this.#send({ type: "interactive", payload: { ...payload, trigger_id, user: { id: user } } });
      const before = this.#told.length;
      return this.until(() =>
        this.#told.slice(before).find((told) => told.user === user || told.trigger_id === trigger_id),
      );
    };
    const { text, view } = await ask({
      type: "block_actions",
      channel: { id: chat },
      actions: [{ action_id: value, value }],
    });
    if (!view) return decoded(text);
    const [{ block_id, element }] = view.blocks;
    const state = { values: { [block_id]: { [element.action_id]: { type: element.type, value: reason } } } };
    return decoded((await ask({ type: "view_submission", view: { ...view, state } })).text);
  }

  say(user: string, channel: string, text: string, more?: JsonObject): void {
    // Slack itself takes a message that begins with a slash.
    const payload = { command: "/postern", text: encoded(text.slice(1)), user_id: user, channel_id: channel };
    const ts = `${(Date.now() / 1000).toFixed(3)}${String(this.nextId()).slice(-3)}`;
    const message = { type: "message", user, text: encoded(text), ts, ...more };
    const event = { ...message, channel };
    if (!text.startsWith("/")) this.#history.unshift({ channel, message });
    this.#lastEvent = text.startsWith("/")
      ? { type: "slash_commands", payload }
      : { type: "events_api", payload: { event } };
    // Slack soon gives up on an event that no connection takes.
    if (this.listeners > 0) this.#send(this.#lastEvent);
  }

  forward(user: string, channel: string, text: string): void {
    this.say(user, channel, "", { attachments: [{ is_share: true, text }] });
  }

  /** Client, onWebSocketMessage: a retry has `retry_attempt`. */
  redeliver(): void {
    this.#send({ ...this.#lastEvent, retry_attempt: 1, retry_reason: "timeout" });
  }

  /** Client, onWebSocketMessage: Slack asks for a new connection before it closes the old one. */
  askToReconnect(): void {
    for (const socket of this.#sockets) socket.send(JSON.stringify({ type: "disconnect", reason: "warning" }));
  }

  dropConnections(): void {
    for (const socket of this.#sockets.splice(0)) socket.terminate();
  }

  protected answer({ url, body, headers }: SeenRequest, response: ServerResponse): void {
    const given: JsonObject = Object.fromEntries(new URLSearchParams(body));
    for (const field of ["blocks", "view"]) given[field] &&= JSON.parse(given[field]);
    const method = url.replace("/api/", "");
    const token = method === "apps.connections.open" ? this.appToken : this.token;
    const scopes = `${this.mayPost ? "chat:write," : ""}channels:read,channels:history`;
    // https://docs.slack.dev/apis/web-api/rate-limits: a post a second in a channel, with short bursts, and 50 updates a minute.
    const isLimited =
      method === "chat.postMessage"
        ? this.isThrottled() || this.isOverLimit(`${method} ${given.channel}`, 10, 3000)
        : method === "chat.update" && this.isOverLimit(method, 50, 60_000);
    if (isLimited) sendJson(response, refusal("ratelimited"), 429, { "retry-after": "1" });
    else if (headers.authorization !== `Bearer ${token}`) sendJson(response, refusal("invalid_auth"));
    // @slack/web-api, WebClient.buildResult: a token's scopes come in this header.
    else sendJson(response, { ok: true, ...this.#result(method, given) }, 200, { "x-oauth-scopes": scopes });
  }

  #malformed(error: string): JsonObject {
    this.faults.push(error);
    return refusal(error);
  }

  #result(method: string, given: JsonObject): JsonObject {
    if (method === "auth.test") return { user_id: "U0BOT" };
    if (method === "apps.connections.open") {
      const ticket = `/link?ticket=${this.nextId()}`;
      this.#tickets.add(ticket);
      return { url: this.url.replace("http", "ws") + ticket };
    }
    if (method === "views.open") {
      if (!this.#triggers.delete(given.trigger_id)) return this.#malformed("invalid_trigger_id");
      // Types, ModalView: a title has at most 24 characters, and a view with an input needs a submit button.
      if (given.view.title.text.length > 24 || !given.view.submit) return this.#malformed("invalid_arguments");
      return { count: this.#told.push(given) };
    }
    if (!this.hasChat(given.channel)) return refusal("channel_not_found");
    if (method === "conversations.info") return { channel: { id: given.channel, is_member: true } };
    if (method === "conversations.history") return this.#page(given);
    if (!this.mayPost) return refusal("missing_scope", { needed: "chat:write" });
    if (method === "chat.postEphemeral") return { count: this.#told.push(given) };
    return method === "chat.postMessage" || method === "chat.update"
      ? this.#write(method, given)
      : refusal("unknown_method");
  }

  /** https://docs.slack.dev/reference/methods/conversations.history: newest first, and 100 to a page by default. */
  #page({ channel, oldest = 0, cursor = 0, limit = 100 }: JsonObject): JsonObject {
    const all = this.#history.filter((each) => each.channel === channel && Number(each.message.ts) > Number(oldest));
    const end = Number(cursor) + Number(limit);
    const messages = all.slice(Number(cursor), end).map(({ message }) => message);
    return { messages, response_metadata: { next_cursor: end < all.length ? String(end) : "" } };
  }

  #write(method: string, { channel, ts, text = "", blocks = [], unfurl_links }: JsonObject): JsonObject {
    const sections: JsonObject[] = blocks.flatMap((block: JsonObject) => block.text ?? []);
    const buttons: JsonObject[] = blocks.flatMap((block: JsonObject) => block.elements ?? []);
    // Slack cuts or splits a longer text, and chat.update refuses it.
    if (text === "" || text.length > 4000) return this.#malformed("msg_too_long");
    // Types, MrkdwnElement and Button.
    if (
      sections.some((each) => each.text === "" || each.text.length > 3000) ||
      buttons.some((each) => each.text.text.length > 75)
    )
      return this.#malformed("invalid_blocks");
    const written = sections.length > 0 ? sections.map((each) => each.text).join("\n") : text;
    const content = {
      text: decoded(written),
      buttons: Object.fromEntries(buttons.map((each) => [each.text.text, each.value])),
      live: [
        // Types, MrkdwnElement: mentions and links are in angle brackets, and without `verbatim` are also found in text.
        ...(`${text} ${written}`.match(/<(?![^|>]*\|Open in the console>)[^>]*>/g) ?? []),
        ...sections.flatMap((each) => (each.verbatim ? [] : (each.text.match(/@\w+/g) ?? []))),
        ...(method === "chat.postMessage" && unfurl_links !== "false" ? (written.match(/https?:\S+/) ?? []) : []),
      ],
    };
    if (this.failsOn(content.text)) return refusal("internal_error");
    if (method === "chat.update") {
      const message = this.find(channel, ts);
      return message ? { ts: Object.assign(message, content).id } : refusal("message_not_found");
    }
    const id = `${this.nextId()}.000200`;
    this.messages.push({ id, chat: channel, ...content });
    return { channel, ts: id };
  }

  #connect(socket: WebSocket, ticket: string): void {
    if (!this.#tickets.delete(ticket)) this.faults.push("a socket's address was used twice");
    this.#sockets.push(socket);
    socket.on("close", () => {
      this.#sockets = this.#sockets.filter((each) => each !== socket);
    });
    socket.on("message", (data) => {
      const { envelope_id } = JSON.parse(String(data));
      // Client: an envelope is acknowledged with its id. Slack waits 3 s for that.
      const sentAt = this.#unacknowledged.get(envelope_id)?.sentAt ?? Number.POSITIVE_INFINITY;
      if (performance.now() - sentAt > 3000) this.faults.push("an envelope was acknowledged late");
      this.#unacknowledged.delete(envelope_id);
    });
    socket.send(JSON.stringify({ type: "hello" }));
    const waiting = [...this.#unacknowledged.values()];
    this.#unacknowledged.clear();
    for (const { envelope } of waiting) this.#send({ ...envelope, retry_attempt: 1 });
  }

  #send(envelope: JsonObject): void {
    const envelope_id = `envelope-${this.nextId()}`;
    this.#unacknowledged.set(envelope_id, { envelope, sentAt: performance.now() });
    this.#sockets.at(-1)?.send(JSON.stringify({ ...envelope, envelope_id }));
  }
}
