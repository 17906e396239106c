import type { ServerResponse } from "node:http";
import { onTestFinished } from "vitest";
import { type WebSocket, WebSocketServer } from "ws";
import type { JsonObject } from "../json.js";
import { type SeenRequest, sendJson } from "../loopback.js";
import { type Shown, StandIn } from "./stand-in.js";

// The pages that are cited are in https://github.com/discord/discord-api-docs, under developers/.

const [BOT, GUILD] = ["900000000000000001", "900000000000000002"];
const [VIEW_CHANNEL, SEND_MESSAGES, READ_HISTORY, MESSAGE_CONTENT] = [1 << 10, 1 << 11, 1 << 16, 1 << 15];

/** Discord chooses each limit, and may change it. This window is short, to keep tests quick. */
const BUCKET = { limit: 5, windowMs: 300 };

type Answer = [status: number, body?: unknown, headers?: Record<string, string>];

/** events/gateway, "Message Content Intent": without it, content is empty unless the bot is mentioned. */
const asRead = (message: JsonObject, hasIntent: boolean): JsonObject =>
  hasIntent || message.content.includes(`<@${BOT}>`) ? message : { ...message, content: "" };

interface Session {
  id: string;
  intents: number;
  events: JsonObject[];
  socket: WebSocket | undefined;
}

/** Discord's REST API and Gateway. */
export class DiscordStandIn extends StandIn {
  readonly ids = {
    approvals: "100000000000000001",
    talk: "100000000000000002",
    unknown: "100000000000000009",
    ann: "200000000000000001",
    bob: "200000000000000002",
    eve: "200000000000000666",
  };
  readonly token = "stand-in.token-of.the-bot";
  /** Whether the privileged intent is switched on for the bot. */
  mayReadContent = true;
  mayReadHistory = true;
  /** Whether the next connection asks for quick heartbeats, and acknowledges none. */
  isNextSilent = false;
  /** The opcodes that clients have sent. */
  readonly opcodes: number[] = [];
  readonly #sessions: Session[] = [];
  readonly #interactions = new Map<string, { sentAt: number; response?: JsonObject }>();
  readonly #buckets = new Map<string, { left: number; resetsAt: number }>();
  /** People's messages, newest first. */
  readonly #history: JsonObject[] = [];

  static async start(): Promise<DiscordStandIn> {
    const app = new DiscordStandIn();
    const server = new WebSocketServer({ server: await app.serve() });
    server.on("connection", (socket, { url = "" }) => app.#connect(socket, url));
    onTestFinished(() => app.dropConnections());
    return app;
  }

  get settings(): JsonObject {
    return { type: "discord", token: this.token, api_url: `${this.url}/api` };
  }

  get listeners(): number {
    return this.#sessions.filter(({ socket }) => socket).length;
  }

  async press(user: string, { chat }: Pick<Shown, "chat">, custom_id: string, reason?: string): Promise<string> {
    const ask = (type: number, data: JsonObject): Promise<JsonObject> => {
      const id = `30000000000000${this.nextId()}`;
      this.#interactions.set(id, { sentAt: performance.now() });
      const about = { id, application_id: BOT, token: `token${id}`, channel_id: chat, member: { user: { id: user } } };
      this.#dispatch("INTERACTION_CREATE", () => ({ ...about, type, data }));
      return this.until(() => {
        const response = this.#interactions.get(id)?.response;
        return response?.type === 5 ? undefined : response;
      });
    };
    const { type, data } = await ask(3, { custom_id, component_type: 2 });
    if (type !== 9) return data.content;
    // components/reference, "Label Interaction Response Structure".
    const component = { type: 4, custom_id: data.components[0].component.custom_id, value: reason };
    return (await ask(5, { custom_id: data.custom_id, components: [{ type: 18, component }] })).data.content;
  }

  say(user: string, chat: string, content: string, more?: JsonObject): void {
    this.#history.unshift({
      id: `40000000000000${this.nextId()}`,
      type: 0,
      channel_id: chat,
      author: { id: user },
      timestamp: new Date(Date.now()).toISOString(),
      content,
      ...more,
    });
    this.redeliver();
  }

  forward(user: string, chat: string, content: string): void {
    this.say(user, chat, "", { message_reference: { type: 1 }, message_snapshots: [{ message: { content } }] });
  }

  redeliver(): void {
    const [message = {}] = this.#history;
    this.#dispatch("MESSAGE_CREATE", ({ intents }) => asRead(message, Boolean(intents & MESSAGE_CONTENT)));
  }

  /** With a `code`, the connection is closed in order. */
  dropConnections(code?: number): void {
    for (const session of this.#sessions) {
      if (code) session.socket?.close(code);
      else session.socket?.terminate();
      session.socket = undefined;
    }
  }

  /** Sends a frame to every connection. */
  signal(frame: JsonObject): void {
    for (const { socket } of this.#sessions) socket?.send(JSON.stringify(frame));
  }

  protected answer({ method, url, body, headers }: SeenRequest, response: ServerResponse): void {
    const { pathname, searchParams } = new URL(url, this.url);
    const route = `${method} ${decodeURIComponent(pathname).replace("/api/v10", "")}`;
    const [status, result, extra] =
      headers.authorization === `Bot ${this.token}`
        ? this.#result(route, body ? JSON.parse(body) : Object.fromEntries(searchParams))
        : ([401, { code: 0, message: "401: Unauthorized" }] as Answer);
    if (result === undefined) response.writeHead(status).end();
    else sendJson(response, result, status, extra);
  }

  #malformed(message: string): Answer {
    this.faults.push(message);
    return [400, { code: 50035, message: "Invalid Form Body" }];
  }

  // The error codes are those of topics/opcodes-and-status-codes.
  #result(route: string, given: JsonObject): Answer {
    if (route === "GET /users/@me") return [200, { id: BOT }];
    if (route === "GET /applications/@me") return [200, { flags: this.mayReadContent ? 1 << 19 : 0 }];
    if (route === "GET /gateway/bot")
      return [200, { url: this.url.replace("http", "ws"), session_start_limit: { remaining: 999 } }];
    if (route === `GET /guilds/${GUILD}/roles`)
      return [
        200,
        [{ id: GUILD, permissions: String(VIEW_CHANNEL | SEND_MESSAGES | (this.mayReadHistory ? READ_HISTORY : 0)) }],
      ];
    if (route === `GET /guilds/${GUILD}/members/${BOT}`) return [200, { roles: [] }];
    const interaction = /^(?:POST \/interactions\/\d+|PATCH \/webhooks\/\d+)\/token(\d+)\//.exec(route)?.[1];
    if (interaction) return this.#respond(interaction, given, route.startsWith("PATCH"));

    const [, chat = "", rest, id] = /^\w+ \/channels\/(\d+)(?:\/(\w+))?(?:\/(\d+))?$/.exec(route) ?? [];
    if (!this.hasChat(chat)) return [404, { code: 10003, message: "Unknown Channel" }];
    const permission_overwrites = this.mayPost ? [] : [{ id: BOT, type: 1, allow: "0", deny: String(SEND_MESSAGES) }];
    if (!rest) return [200, { id: chat, guild_id: GUILD, permission_overwrites }];
    if (route.startsWith("GET")) return this.#page(chat, given);
    if (!this.mayPost) return [403, { code: 50013, message: "Missing Permissions" }];
    if (rest !== "typing") return this.#write(chat, id, given);
    this.typing.push(chat);
    return [204];
  }

  /** resources/message, "Get Channel Messages": newest first, up to 100, and none without the permission. */
  #page(chat: string, { before, limit = 50 }: JsonObject): Answer {
    if (limit > 100) return this.#malformed("too long a page");
    const all = this.#history.filter(({ channel_id, id }) => channel_id === chat && (!before || id < before));
    return [
      200,
      all.slice(0, this.mayReadHistory ? Number(limit) : 0).map((each) => asRead(each, this.mayReadContent)),
    ];
  }

  /** interactions/receiving-and-responding: an interaction takes one response, within 3 s. */
  #respond(id: string, given: JsonObject, isEdit: boolean): Answer {
    const interaction = this.#interactions.get(id);
    if (!interaction || Boolean(interaction.response) !== isEdit) return this.#malformed("a second or stray response");
    if (!isEdit && performance.now() - interaction.sentAt > 3000) return this.#malformed("a late response");
    if (given.type === 4 && !(given.data.flags & (1 << 6))) this.faults.push("an answer to a press was public");
    // components/reference: a label has at most 45 characters.
    if (given.type === 9 && given.data.components[0].label.length > 45) return this.#malformed("a long label");
    interaction.response = isEdit ? { type: 4, data: given } : given;
    return [204];
  }

  #write(
    chat: string,
    id: string | undefined,
    { content = "", components = [], allowed_mentions, flags = 0 }: JsonObject,
  ): Answer {
    const buttons: JsonObject[] = components.flatMap((row: JsonObject) => row.components);
    // resources/message, "Create Message".
    if (content.trim() === "" || content.length > 2000) return this.#malformed("the content is empty or too long");
    // components/reference, "Button" and "Action Row".
    if (buttons.length > 5 || buttons.some(({ label, custom_id }) => label.length > 80 || custom_id.length > 100))
      return this.#malformed("bad buttons");
    const outsideCode = content.replace(/```.*?```/gs, "");
    const live = [
      // resources/message, "Allowed Mentions Object" and SUPPRESS_EMBEDS.
      ...(allowed_mentions?.parse?.length === 0 ? [] : (content.match(/@everyone|<@\d+>/g) ?? [])),
      ...(flags & (1 << 2) ? [] : (outsideCode.match(/https?:\S+/) ?? [])),
      // Markdown takes backslashes out of a link's address.
      ...(outsideCode.replaceAll("\\", "").match(/\[.*?\]\(\s*<?https?:/g) ?? []),
    ];
    const shown = {
      text: content,
      buttons: Object.fromEntries(buttons.map((each) => [each.label, each.custom_id])),
      live,
    };
    if (this.failsOn(content)) return [500, { message: "Internal Server Error" }];
    if (id) {
      const message = this.find(chat, id);
      return message
        ? [200, { id: Object.assign(message, shown).id }]
        : [404, { code: 10008, message: "Unknown Message" }];
    }
    // topics/rate-limits, "Exceeding A Rate Limit".
    if (this.isThrottled())
      return [429, { message: "You are being rate limited.", retry_after: 1, global: false }, { "retry-after": "1" }];
    const { isSpent, retry_after, headers } = this.#takeFromBucket(chat);
    if (isSpent) return [429, { message: "You are being rate limited.", retry_after, global: false }, headers];
    const message = { id: `50000000000000${this.nextId()}`, chat, ...shown };
    this.messages.push(message);
    return [200, { id: message.id }, headers];
  }

  /** topics/rate-limits, "Header Format": each response says what is left of its route's limit, which a bot must follow. */
  #takeFromBucket(chat: string) {
    const now = performance.now();
    const known = this.#buckets.get(chat);
    const bucket = known && known.resetsAt > now ? known : { left: BUCKET.limit, resetsAt: now + BUCKET.windowMs };
    this.#buckets.set(chat, bucket);
    const [isSpent, retry_after] = [--bucket.left < 0, (bucket.resetsAt - now) / 1000];
    if (isSpent) this.faults.push("a post came although its bucket was spent");
    const headers = {
      "x-ratelimit-bucket": "messages",
      "x-ratelimit-limit": String(BUCKET.limit),
      "x-ratelimit-remaining": String(Math.max(0, bucket.left)),
      "x-ratelimit-reset-after": retry_after.toFixed(3),
      ...(isSpent && { "retry-after": String(Math.ceil(retry_after)) }),
    };
    return { isSpent, retry_after, headers };
  }

  /** events/gateway, "Connection Lifecycle" and "Resuming". */
  #connect(socket: WebSocket, url: string): void {
    if (!url.endsWith("?v=10&encoding=json")) this.faults.push(`the Gateway was opened as ${url}`);
    const isSilent = this.isNextSilent;
    this.isNextSilent = false;
    const send = (frame: JsonObject): void => socket.send(JSON.stringify(frame));
    socket.on("close", () => {
      for (const session of this.#sessions) if (session.socket === socket) session.socket = undefined;
    });
    socket.on("message", (data) => {
      const { op, d } = JSON.parse(String(data));
      this.opcodes.push(op);
      if (op === 1) return !isSilent && send({ op: 11 });
      if (d.token !== this.token) return socket.close(4004);
      if (op === 2)
        return d.intents & MESSAGE_CONTENT && !this.mayReadContent
          ? socket.close(4014)
          : this.#begin(socket, d.intents);
      const session = this.#sessions.find(({ id }) => id === d.session_id);
      if (!session || !url.startsWith("/resume")) return send({ op: 9, d: false });
      session.socket = socket;
      for (const event of session.events.slice(d.seq)) send(event);
      this.#dispatch("RESUMED", () => ({}), [session]);
    });
    send({ op: 10, d: { heartbeat_interval: isSilent ? 10 : 41_250 } });
  }

  #begin(socket: WebSocket, intents: number): void {
    const session = { id: String(this.nextId()), intents, events: [], socket };
    this.#sessions.push(session);
    const resume_gateway_url = `${this.url.replace("http", "ws")}/resume`;
    this.#dispatch("READY", () => ({ session_id: session.id, resume_gateway_url, user: { id: BOT } }), [session]);
  }

  #dispatch(t: string, dataFor: (session: Session) => JsonObject, sessions = this.#sessions): void {
    for (const session of sessions) {
      const event = { op: 0, t, s: session.events.length + 1, d: dataFor(session) };
      session.events.push(event);
      session.socket?.send(JSON.stringify(event));
    }
  }
}
