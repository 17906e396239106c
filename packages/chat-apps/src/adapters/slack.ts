import { settlesWithin } from "@postern/core";
import {
  type KnownBlock,
  type Logger,
  LogLevel,
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
  WebClient,
} from "@slack/web-api";
import {
  type ChatApi,
  ChatError,
  type ChatUse,
  checkEachChat,
  type HistoryPage,
  isFailure,
  type Listener,
  type Message,
} from "../chat-api.js";
import type { ChatAppConfig } from "../config.js";
import { fetchUntil } from "./request.js";
import { type Envelope, escaped, eventOf, messageOf, plain } from "./slack-events.js";
import { openJsonSocket } from "./socket.js";

const MAX_TEXT_CHARS = 4000;
const MAX_SECTION_CHARS = 3000;
/** Slack warns this long before it closes a connection. */
const HANDOVER_MS = 10_000;
/** Slack allows 3 s. */
const ACKNOWLEDGE_WITHIN_MS = 2000;

const FAILURE_KINDS = [
  ["bad_token", /^(?:invalid_auth|not_authed|token_revoked|token_expired|account_inactive|not_allowed_token_type)$/],
  ["unknown_chat", /^channel_not_found$/],
  ["forbidden", /^(?:missing_scope|not_in_channel|no_permission|is_archived|restricted_action)/],
  ["message_gone", /^(?:message_not_found|cant_update_message|edit_window_closed)$/],
  ["rate_limited", /^rate_?limited$/],
] as const;

/** The library would write to the console, and failures are logged where they are handled. */
const ignore = (): void => {};
const SILENT: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: () => LogLevel.ERROR,
};

/** `verbatim` keeps Slack from turning names and addresses into mentions and links. */
const section = (text: string): KnownBlock => ({ type: "section", text: { type: "mrkdwn", text, verbatim: true } });
const fenced = (code: string): string => `\`\`\`\n${escaped(code)}\n\`\`\``;

function blocksOf({ text, code, footer, buttons = [] }: Message): KnownBlock[] {
  const elements = buttons.map(({ label, action, style }) => ({
    type: "button" as const,
    text: plain(label),
    action_id: action,
    value: action,
    ...(style && { style }),
  }));
  return [
    section(escaped(text)),
    ...(code ? [section(fenced(code))] : []),
    ...(footer
      ? [section(/^https?:/.test(footer) ? `<${escaped(footer)}|Open in the console>` : escaped(footer))]
      : []),
    ...(elements.length > 0 ? [{ type: "actions" as const, elements }] : []),
  ];
}

function failureOf(thrown: unknown): ChatError {
  if (thrown instanceof WebAPIRateLimitedError)
    return new ChatError("rate_limited", "Slack answered 429", thrown.retryAfter * 1000);
  if (thrown instanceof WebAPIHTTPError) return new ChatError("other", `Slack answered HTTP ${thrown.statusCode}`);
  if (!(thrown instanceof WebAPIPlatformError))
    return ChatError.unreachable(thrown instanceof WebAPIRequestError ? thrown.original : thrown);
  const { error, needed } = thrown.data as { error: string; needed?: string };
  const [kind = "other"] = FAILURE_KINDS.find(([, pattern]) => pattern.test(error)) ?? [];
  const message = `Slack answered ${String(error).slice(0, 100)}${needed ? `; it needs the scope ${needed}` : ""}`;
  return new ChatError(kind, message, kind === "rate_limited" ? 1000 : 0);
}

/** Slack's Web API, with events over Socket Mode. */
export class Slack implements ChatApi {
  readonly #settings: ChatAppConfig;
  #botId: string | undefined;

  constructor(settings: ChatAppConfig) {
    this.#settings = settings;
  }

  fits({ text, code = "" }: Message): boolean {
    return escaped(text).length <= MAX_TEXT_CHARS && fenced(code).length <= MAX_SECTION_CHARS;
  }

  /** The limit of `chat.update`, which is lower than that of posts. */
  perMinute(): number {
    return 50;
  }

  async post(channel: string, message: Message, signal: AbortSignal): Promise<string> {
    const layout =
      (message.code ?? message.footer ?? message.buttons) ? { blocks: blocksOf(message) } : { mrkdwn: false };
    const options = { channel, text: escaped(message.text), unfurl_links: false, unfurl_media: false, ...layout };
    return String((await this.#call((web) => web.chat.postMessage(options), signal)).ts);
  }

  edit(channel: string, ts: string, message: Message, signal: AbortSignal): Promise<unknown> {
    const options = { channel, ts, text: escaped(message.text), blocks: blocksOf(message), parse: "none" as const };
    return this.#call((web) => web.chat.update(options), signal);
  }

  async listen({ onEvent, onConnected }: Listener, signal: AbortSignal): Promise<void> {
    const url = await this.#socketUrl(signal);
    await new Promise<void>((resolve, reject) => {
      const opening = openJsonSocket<Envelope>(url, signal, (envelope, socket) => {
        const { type, reason, envelope_id } = envelope;
        if (type === "hello") onConnected();
        if (type === "disconnect") {
          // This connection goes on taking events while the next is made.
          setTimeout(socket.drop, HANDOVER_MS).unref();
          if (reason === "link_disabled") reject(new ChatError("forbidden", "Socket Mode has been turned off"));
          else resolve();
        }
        const event = eventOf(envelope, (request) => this.#call(request, signal));
        // Slack delivers an event again until this is sent, so it waits until the event has been recorded.
        void settlesWithin(event ? onEvent(event) : Promise.resolve(), ACKNOWLEDGE_WITHIN_MS).then(
          () => envelope_id && socket.send({ envelope_id }),
        );
      });
      opening.then(({ closed }) => closed).then(() => resolve(), reject);
    });
  }

  async history(channel: string, since: number, cursor: string | undefined, signal: AbortSignal): Promise<HistoryPage> {
    this.#botId ??= (await this.#call((web) => web.auth.test(), signal)).user_id;
    const options = { channel, oldest: (since / 1000).toFixed(6), ...(cursor && { cursor }) };
    const { messages = [], response_metadata } = await this.#call((web) => web.conversations.history(options), signal);
    return {
      messages: messages.flatMap((message) => messageOf(message, channel, this.#botId) ?? []),
      next: response_metadata?.next_cursor || undefined,
    };
  }

  async check(chats: readonly ChatUse[], signal: AbortSignal): Promise<string[]> {
    const { response_metadata } = await this.#call((web) => web.auth.test(), signal);
    const lacks = (scope: string): string | false =>
      response_metadata?.scopes?.includes(scope) === false &&
      `the bot lacks the permission ${scope}. Add that scope, and install the app again`;
    const socketFault = await this.#socketUrl(signal).then(
      () => false as const,
      (thrown: unknown) =>
        isFailure(thrown, "bad_token", "forbidden")
          ? `the app_token is wrong (${thrown.message})`
          : Promise.reject(thrown),
    );
    const faults = await checkEachChat(chats, async ({ id, isTied }) => {
      const { channel = {} } = await this.#call((web) => web.conversations.info({ channel: id }), signal);
      const kind = channel.is_im ? "im" : channel.is_mpim ? "mpim" : channel.is_private ? "groups" : "channels";
      return [
        channel.is_archived && "nothing can be posted, as it is archived",
        channel.is_member === false && !channel.is_im && "the bot is not a member. Invite it",
        isTied && lacks(`${kind}:history`),
      ];
    });
    return [socketFault, lacks("chat:write"), ...faults].flatMap((fault) => fault || []);
  }

  async #socketUrl(signal: AbortSignal): Promise<string> {
    return String((await this.#call((web) => web.apps.connections.open(), signal, this.#settings.app_token)).url);
  }

  async #call<Result>(
    request: (web: WebClient) => Promise<Result>,
    signal: AbortSignal,
    token = this.#settings.token,
  ): Promise<Result> {
    const web = new WebClient(token, {
      slackApiUrl: this.#settings.api_url ?? "https://slack.com/api/",
      fetch: fetchUntil(signal) as never,
      logger: SILENT,
      retryConfig: { retries: 0 },
      rejectRateLimitedCalls: true,
    });
    try {
      return await request(web);
    } catch (thrown) {
      throw failureOf(thrown);
    }
  }
}
