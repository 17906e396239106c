import { Cancellation, messageOf, PosternError, REDACTED, Serial, settlesWithin } from "@postern/core";
import { ApprovalBoard } from "./approvals/board.js";
import { type ChatApi, type ChatUse, isFailure, type Listener } from "./chat-api.js";
import { ChatRecords } from "./chat-records.js";
import type { ChatAppConfig } from "./config.js";
import type { AppContext, ChatAppsOptions } from "./context.js";
import { Inbox } from "./inbox.js";
import { MissedMessages } from "./missed-messages.js";
import { Outbox } from "./outbox.js";
import { membersOf, type People } from "./people.js";
import { CHAT_APP_SCHEMA, type Tables } from "./tables.js";
import { splitText } from "./text.js";
import { pause, retryDelay } from "./waiting.js";

/** An app's library is loaded only if that app is configured. */
const ADAPTERS: Record<ChatAppConfig["type"], (settings: ChatAppConfig) => Promise<ChatApi>> = {
  telegram: async (settings) => new (await import("./adapters/telegram.js")).Telegram(settings),
  slack: async (settings) => new (await import("./adapters/slack.js")).Slack(settings),
  discord: async (settings) => new (await import("./adapters/discord.js")).Discord(settings),
};

/** A connection that lasted this long was sound, so the next attempt need not wait. */
const STABLE_MS = 30_000;
const PRUNE_EVERY_MS = 3_600_000;
const CLOSE_WAIT_MS = 1000;

/** One configured app. Every replica can post to it; the one that holds its lock listens, and posts held calls. */
export class ChatApp {
  /** The settings that it was opened with. */
  readonly opened: ChatAppConfig;
  readonly #context: AppContext;
  readonly #inbox: Inbox;
  readonly #closed = new AbortController();
  readonly #resigned = new Cancellation();
  /** By chat, so that the parts of two replies are not mixed. */
  readonly #deliveries = new Map<string, Serial>();
  #leading: Promise<void> | undefined;
  #board: ApprovalBoard | undefined;
  #missed: MissedMessages | undefined;
  #connectionFault: string | undefined;

  static async open(name: string, settings: ChatAppConfig, people: People, options: ChatAppsOptions): Promise<ChatApp> {
    const records = new ChatRecords(await options.store.tables<Tables>(CHAT_APP_SCHEMA), name);
    return new ChatApp(settings, { ...options, name, people, records, api: await ADAPTERS[settings.type](settings) });
  }

  private constructor(
    opened: ChatAppConfig,
    parts: ChatAppsOptions & Pick<AppContext, "name" | "people" | "records" | "api">,
  ) {
    const { name, config, logger } = parts;
    this.opened = opened;
    this.#context = {
      ...parts,
      outbox: new Outbox(parts.api),
      closed: this.#closed.signal,
      // An app that a reload has removed has no approvers while it closes.
      settings: () => config().chat_apps[name] ?? { type: opened.type, token: opened.token, approvers: {} },
      channels: () => config().channels.filter(({ chat_app }) => chat_app === name),
      warn: (message, thrown) => {
        if (!this.#closed.signal.aborted) logger.warn({ chat_app: name, cause: this.describe(thrown) }, message);
      },
    };
    this.#inbox = new Inbox(this.#context);
  }

  /** A failure's message, without the app's tokens. */
  describe(thrown: unknown): string {
    const tokens = [this.opened.token, this.opened.app_token ?? []].flat();
    return tokens
      .flatMap((token) => [token, encodeURIComponent(token)])
      .reduce((text, token) => text.replaceAll(token, REDACTED), messageOf(thrown));
  }

  /** Begins to compete for the lead, or applies settings that have changed. */
  start(): void {
    this.#leading ??= this.#compete();
    this.#board?.wake();
    this.#missed?.catchUp();
  }

  /** Posts a reply, in parts if it is long. Tried again with the same `id`, it goes on after the last part sent. */
  deliver(chat: string, id: string, reply: string, signal: AbortSignal): Promise<void> {
    const { outbox, records, secrets, closed } = this.#context;
    const serial = this.#deliveries.get(chat) ?? new Serial();
    this.#deliveries.set(chat, serial);
    return serial.run(async () => {
      const parts = splitText(secrets().text(reply), (text) => outbox.fits({ text }));
      for (const [at, text] of parts.entries()) {
        const receipt = `${id} ${chat} ${at}`;
        if (await records.hasReceipt(receipt)) continue;
        await outbox.post(chat, { text }, AbortSignal.any([signal, closed]));
        await records.addReceipt(receipt);
      }
    });
  }

  /** What is wrong with the app's tokens, permissions, chats and people. */
  async examine(): Promise<{ errors: string[]; warnings: string[] }> {
    const { api, people, closed } = this.#context;
    const [settings, channels] = [this.#context.settings(), this.#context.channels()];
    const tied = channels.map(({ chat_id }) => chat_id as string);
    const chats: ChatUse[] = [...new Set([settings.approvals_to ?? [], tied].flat())].map((id) => ({
      id,
      isTied: tied.includes(id),
    }));
    const errors = await api.check(chats, closed).then(
      (faults) => faults.map((fault) => this.describe(fault)),
      (thrown: unknown) => [
        isFailure(thrown, "bad_token") ? `the token is wrong (${this.describe(thrown)})` : this.describe(thrown),
      ],
    );
    const ended = [settings.approvers, ...channels.map((channel) => membersOf(channel, settings))].flatMap((listed) =>
      Object.entries(listed).flatMap(([user, person]) => (people.find(listed, user) ? [] : person)),
    );
    const warnings = [
      errors.length === 0 && this.#connectionFault && `it is not connected: ${this.#connectionFault}`,
      chats.length === 0 && "it has no approvals_to, and no channel is tied to it",
      settings.approvals_to &&
        Object.keys(settings.approvers).length === 0 &&
        "it has no approvers, so nobody can decide there",
      ...[...new Set(ended)].map((person) => `"${person}" is listed, but is refused since all their keys have ended`),
    ];
    return { errors, warnings: warnings.flatMap((warning) => warning || []) };
  }

  /** Stops listening, and leaves the lead to another replica. Replies can still be delivered. */
  async resign(): Promise<void> {
    this.#resigned.cancel(new PosternError("cancelled", "The chat app is closing."));
    await this.#leading;
  }

  async close(): Promise<void> {
    await this.resign();
    await settlesWithin(this.#inbox.idle(), CLOSE_WAIT_MS);
    this.#closed.abort();
  }

  async #compete(): Promise<void> {
    const { store, name, warn } = this.#context;
    const { signal } = this.#resigned;
    const lead = (lost: Cancellation): Promise<void> => this.#lead(AbortSignal.any([signal, lost.signal]));
    for (let failures = 0; !signal.aborted; ) {
      try {
        await store.locks.with(`chat app ${name}`, lead, this.#resigned);
        failures = 0;
      } catch (thrown) {
        if (failures++ === 0 && !signal.aborted) warn("A chat app is waiting for the database", thrown);
        await pause(retryDelay(failures), signal);
      }
    }
  }

  async #lead(signal: AbortSignal): Promise<void> {
    const { store, records, warn } = this.#context;
    await store.catchUp();
    this.#board = new ApprovalBoard(this.#context, await records.posts("card", "summary"), signal);
    // Before listening, which adds others.
    const interrupted = await records.posts("status", "unanswered");
    const onFailure = (thrown: unknown): unknown => signal.aborted || warn("Old messages could not be tidied", thrown);
    const prune = async (): Promise<void> => {
      for (; !signal.aborted; await pause(PRUNE_EVERY_MS, signal)) await records.prune().catch(onFailure);
    };
    const ending = this.#inbox.conversations.endInterrupted(interrupted, signal, onFailure);
    await Promise.all([ending, prune(), this.#board.run(), this.#listen(signal)]);
    this.#missed = undefined;
    this.#connectionFault = undefined;
  }

  async #listen(signal: AbortSignal): Promise<void> {
    const { api, warn } = this.#context;
    const missed = new MissedMessages(this.#context, this.#inbox, signal);
    const listener: Listener = {
      onEvent: async (event) => {
        if (event.type === "message") await missed.caughtUp;
        await this.#inbox.accept(event, signal);
      },
      onConnected: () => {
        this.#connectionFault = undefined;
        this.#missed = missed;
        missed.catchUp();
      },
    };
    for (let failures = 0; !signal.aborted; ) {
      const began = performance.now();
      const thrown = await api.listen(listener, signal).catch((failure: unknown) => failure);
      if (signal.aborted) return;
      const fault = thrown === undefined ? undefined : this.describe(thrown);
      if (fault && fault !== this.#connectionFault)
        warn("A chat app is not connected, and will be tried again", thrown);
      this.#connectionFault = fault;
      if (performance.now() - began > STABLE_MS) failures = 0;
      if (failures++ > 0 || fault) await pause(retryDelay(failures, thrown), signal);
    }
  }
}
