import { DiscordAPIError, HTTPError, RateLimitError, REST, type RequestMethod, type RouteLike } from "@discordjs/rest";
import {
  type ChatApi,
  ChatError,
  type ChatUse,
  checkEachChat,
  type HistoryPage,
  type IncomingMessage,
  isFailure,
  type Listener,
  type Message,
  type Press,
} from "../chat-api.js";
import type { ChatAppConfig } from "../config.js";
import { DiscordGateway, type GatewayInfo } from "./discord-gateway.js";
import { type GuildChannel, missingPermissions } from "./discord-permissions.js";
import { fetchUntil } from "./request.js";

const MAX_CONTENT_CHARS = 2000;
const MAX_PAGE_MESSAGES = 100;
/** An interaction is void unless it has some response within 3 s. */
const DEFER_AFTER_MS = 1500;

const FLAGS = { suppressEmbeds: 1 << 2, ephemeral: 1 << 6 };
const COMPONENT = { row: 1, button: 2, textInput: 4, label: 18 };
const BUTTON_STYLE = { primary: 3, danger: 4, plain: 2 };
const INTERACTION = { component: 3, modalSubmit: 5 };
const RESPONSE = { message: 4, deferredMessage: 5, modal: 9 };
/** An application has one of these flags if it may read messages' content. */
const MESSAGE_CONTENT_FLAGS = (1 << 18) | (1 << 19);
/** A plain message and a reply. The other types are joins, pins and the like. */
const WRITTEN = [undefined, 0, 19];
const FAILURE_KINDS: Record<string, ChatError["kind"]> = {
  10003: "unknown_chat",
  10008: "message_gone",
  // The message is another bot's, since the token was changed.
  50005: "message_gone",
  401: "bad_token",
  403: "forbidden",
};

interface Field {
  value?: string;
  component?: Field;
  components?: Field[];
}

interface Interaction {
  id: string;
  application_id: string;
  token: string;
  type: number;
  channel_id?: string;
  channel?: { id: string };
  member?: { user?: { id: string } };
  user?: { id: string };
  data?: Field & { custom_id?: string };
}

interface CreatedMessage {
  id: string;
  type?: number;
  channel_id: string;
  timestamp: string;
  content?: string;
  webhook_id?: string;
  attachments?: unknown[];
  /** What a forwarded message holds. */
  message_snapshots?: unknown[];
  author?: { id: string; bot?: boolean };
}

/** A space keeps `[Approve](https://…)` from becoming a link that hides its address, even if that has escapes. */
const unmasked = (text: string): string => text.replace(/\]\((?=\s*[^\s)]*:)/g, "] (");

const contentOf = ({ text, code, footer }: Message): string =>
  [unmasked(text), code && `\`\`\`\n${code}\n\`\`\``, footer].filter(Boolean).join("\n");

function bodyOf(message: Message, flags = 0): object {
  const buttons = (message.buttons ?? []).map(({ label, action, style }) => ({
    type: COMPONENT.button,
    style: BUTTON_STYLE[style ?? "plain"],
    label,
    custom_id: action,
  }));
  return {
    content: contentOf(message),
    components: buttons.length > 0 ? [{ type: COMPONENT.row, components: buttons }] : [],
    allowed_mentions: { parse: [] },
    flags: FLAGS.suppressEmbeds | flags,
  };
}

const typedIn = (field: Field | undefined): string | undefined =>
  field && (field.value ?? typedIn(field.component ?? field.components?.[0]));

function failureOf(thrown: unknown): ChatError {
  if (thrown instanceof RateLimitError)
    return new ChatError("rate_limited", "Discord's rate limit was reached", thrown.retryAfter);
  if (thrown instanceof HTTPError) return new ChatError("other", `Discord answered HTTP ${thrown.status}`);
  if (!(thrown instanceof DiscordAPIError)) return ChatError.unreachable(thrown);
  const kind = FAILURE_KINDS[thrown.code] ?? FAILURE_KINDS[thrown.status] ?? "other";
  return new ChatError(kind, `Discord answered ${thrown.status}: ${thrown.message}`);
}

/** Discord's REST API, with events over its Gateway. */
export class Discord implements ChatApi {
  readonly #token: string;
  readonly #rest: REST;
  readonly #gateway: DiscordGateway;
  #botId = "";

  constructor({ token, api_url = "https://discord.com/api" }: ChatAppConfig) {
    this.#token = token;
    this.#gateway = new DiscordGateway(this.#token);
    // The library follows each route's rate limit, and refuses a request that would pass it. The caller waits.
    this.#rest = new REST({
      api: api_url.replace(/(?:\/v\d+)?\/*$/, ""),
      makeRequest: (url, init) => fetchUntil(init.signal as AbortSignal)(url, init as RequestInit) as never,
      rejectOnRateLimit: () => true,
      retries: 0,
      hashSweepInterval: 0,
      handlerSweepInterval: 0,
    });
  }

  fits(message: Message): boolean {
    return contentOf(message).length <= MAX_CONTENT_CHARS;
  }

  perMinute(): number {
    return 60;
  }

  async post(chat: string, message: Message, signal: AbortSignal): Promise<string> {
    return (await this.#call<{ id: string }>("POST", `/channels/${chat}/messages`, signal, bodyOf(message))).id;
  }

  edit(chat: string, id: string, message: Message, signal: AbortSignal): Promise<unknown> {
    return this.#call("PATCH", `/channels/${chat}/messages/${id}`, signal, bodyOf(message));
  }

  showTyping(chat: string, signal: AbortSignal): Promise<unknown> {
    return this.#call("POST", `/channels/${chat}/typing`, signal);
  }

  listen({ onEvent, onConnected }: Listener, signal: AbortSignal): Promise<void> {
    const onDispatch = (type: string, data: unknown): void => {
      if (type === "READY") this.#botId = (data as { user?: { id: string } }).user?.id ?? "";
      if (type === "READY" || type === "RESUMED") onConnected();
      const event =
        (type === "INTERACTION_CREATE" && this.#pressOf(data as Interaction, signal)) ||
        (type === "MESSAGE_CREATE" && this.#messageOf(data as CreatedMessage));
      if (event) void onEvent(event);
    };
    return this.#gateway.connect(() => this.#call<GatewayInfo>("GET", "/gateway/bot", signal), onDispatch, signal);
  }

  async history(chat: string, since: number, before: string | undefined, signal: AbortSignal): Promise<HistoryPage> {
    const query = new URLSearchParams({ limit: String(MAX_PAGE_MESSAGES), ...(before && { before }) });
    const page = await this.#call<CreatedMessage[]>("GET", `/channels/${chat}/messages`, signal, undefined, query);
    const recent = page.filter(({ timestamp }) => Date.parse(timestamp) >= since);
    return {
      messages: recent.flatMap((message) => this.#messageOf(message) ?? []),
      next: recent[MAX_PAGE_MESSAGES - 1]?.id,
    };
  }

  async check(chats: readonly ChatUse[], signal: AbortSignal): Promise<string[]> {
    const get = <Result>(route: RouteLike): Promise<Result> => this.#call<Result>("GET", route, signal);
    // Another server of the API may lack these routes.
    const ifKnown = <Result>(route: RouteLike): Promise<Result | undefined> =>
      get<Result>(route).catch((thrown: unknown) => (isFailure(thrown, "other") ? undefined : Promise.reject(thrown)));
    const { id: botId } = await get<{ id: string }>("/users/@me");
    const flags = (await ifKnown<{ flags?: number }>("/applications/@me"))?.flags ?? MESSAGE_CONTENT_FLAGS;
    return checkEachChat(chats, async ({ id, isTied }) => {
      const channel = await get<GuildChannel>(`/channels/${id}`);
      if (!channel.guild_id) return [];
      const roles = await ifKnown<{ id: string; permissions: string }[]>(`/guilds/${channel.guild_id}/roles`);
      const member = await ifKnown<{ roles: string[] }>(`/guilds/${channel.guild_id}/members/${botId}`);
      const missing =
        roles && member ? missingPermissions(channel, roles, { id: botId, roles: member.roles }, isTied) : [];
      return [
        ...missing.map((name) => `the bot lacks the permission ${name}`),
        isTied &&
          !(flags & MESSAGE_CONTENT_FLAGS) &&
          "the bot lacks the permission to read messages. Switch on its Message Content intent, and restart the gateway",
      ];
    });
  }

  #messageOf({
    id,
    type,
    channel_id,
    content = "",
    author,
    webhook_id,
    attachments,
    message_snapshots,
  }: CreatedMessage): IncomingMessage | undefined {
    // Without the Message Content intent, a message that does not mention the bot comes with nothing in it.
    const isEmpty = !content && !attachments?.length && !message_snapshots?.length;
    if (!author || author.bot || webhook_id || !WRITTEN.includes(type) || isEmpty) return undefined;
    const text = content.replace(/^<@!?(\d+)>\s*/, (all, user) => (user === this.#botId ? "" : all));
    return { type: "message", id: `message ${id}`, user: author.id, chat: channel_id, text };
  }

  #pressOf(interaction: Interaction, signal: AbortSignal): Press | undefined {
    const { id, application_id, token, type, data } = interaction;
    const user = (interaction.member?.user ?? interaction.user)?.id;
    if (!user || !data?.custom_id || !Object.values(INTERACTION).includes(type)) return undefined;
    const respond = (kind: number, content: object): Promise<unknown> => {
      clearTimeout(timer);
      return this.#call("POST", `/interactions/${id}/${token}/callback`, signal, { type: kind, data: content });
    };
    let deferred: Promise<unknown> | undefined;
    const timer = setTimeout(() => {
      deferred = respond(RESPONSE.deferredMessage, { flags: FLAGS.ephemeral });
      deferred.catch(() => {});
    }, DEFER_AFTER_MS).unref();
    const answer = async (text: string): Promise<unknown> => {
      if (!deferred) return respond(RESPONSE.message, bodyOf({ text }, FLAGS.ephemeral));
      await deferred;
      return this.#call("PATCH", `/webhooks/${application_id}/${token}/messages/@original`, signal, bodyOf({ text }));
    };
    return {
      type: "press",
      id: `press ${id}`,
      user,
      chat: interaction.channel_id ?? interaction.channel?.id,
      action: data.custom_id,
      ...(type === INTERACTION.modalSubmit && { input: typedIn(data) ?? "" }),
      answer,
      openForm({ title, label, action, maxLength }) {
        // A form can only be the first response.
        if (deferred) return answer("That took too long. Press the button again.");
        const component = { type: COMPONENT.textInput, custom_id: "text", style: 2, max_length: maxLength };
        return respond(RESPONSE.modal, {
          custom_id: action,
          title,
          components: [{ type: COMPONENT.label, label, component }],
        });
      },
    };
  }

  async #call<Result>(
    method: `${RequestMethod}`,
    fullRoute: RouteLike,
    signal: AbortSignal,
    body?: object,
    query?: URLSearchParams,
  ): Promise<Result> {
    // The library never removes its listener from a signal, so it gets one for this request alone.
    const request = new AbortController();
    const abort = (): void => request.abort();
    signal.throwIfAborted();
    signal.addEventListener("abort", abort);
    try {
      // The library forgets its token after a 401.
      const rest = this.#rest.setToken(this.#token);
      return (await rest.request({
        method: method as RequestMethod,
        fullRoute,
        body,
        ...(query && { query }),
        signal: request.signal,
      })) as Result;
    } catch (thrown) {
      throw failureOf(thrown);
    } finally {
      signal.removeEventListener("abort", abort);
    }
  }
}
