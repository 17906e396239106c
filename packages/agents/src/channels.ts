import { randomBytes } from "node:crypto";
import { isoTime, type Logger, postWebhook } from "@postern/core";
import type { Store } from "@postern/store";
import { type Channel, ChannelDirectory, deliveryOf } from "./channel-directory.js";
import type { AgentsConfig } from "./config.js";
import type { Limits } from "./limits.js";
import type { Database, DeliveryRow } from "./tables.js";

export interface ChannelsOptions {
  store: Store;
  db: Database;
  limits: Limits;
  logger: Logger;
  config(): AgentsConfig;
}

/** Makes one attempt to post a reply in a chat app, and returns the reason if that failed. */
type ChatSender = (
  to: { app: string; chat: string },
  reply: { id: string; text: string },
  signal: AbortSignal,
) => Promise<string | undefined>;

const RETRY_AFTER_MS = [1000, 5000, 30_000, 120_000, 600_000, 3_600_000];

function payloadOf({ name, agent, format }: Channel, { text, conversation_id, created_at }: DeliveryRow): object {
  if (format === "plain") return { channel: name, agent, conversation_id, text, timestamp: isoTime(created_at) };
  // Escape and disable unfurling, so a reply can't ping a whole room or make Slack fetch a link that leaks data.
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return { text: escaped, unfurl_links: false, unfurl_media: false };
}

/** Named conversations whose replies go to a webhook or a chat. Deliveries are stored first, and survive a restart. */
export class Channels extends ChannelDirectory {
  readonly #options: ChannelsOptions;
  readonly #stopped = new AbortController();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #sending = new Set<Promise<void>>();
  #sendToChat: ChatSender = async () => "no chat app is set up";

  constructor(options: ChannelsOptions) {
    super(() => options.config().channels);
    this.#options = options;
  }

  deliverToChatsWith(sender: ChatSender): void {
    this.#sendToChat = sender;
  }

  async prune(): Promise<void> {
    const { db, limits } = this.#options;
    await db
      .deleteFrom("deliveries")
      .where("status", "=", "delivered")
      .where("created_at", "<", Date.now() - limits.audit_retention)
      .execute();
  }

  async resumePending(): Promise<void> {
    const pending = this.#options.db.selectFrom("deliveries").select(["id", "next_at"]).where("status", "=", "pending");
    for (const delivery of await pending.orderBy("created_at").execute()) this.#scheduleSend(delivery);
  }

  async deliver(channel: Channel, conversation_id: string, text: string): Promise<void> {
    if (!deliveryOf(channel) || text.trim() === "") return;
    const now = Date.now();
    const id = `msg_${randomBytes(8).toString("hex")}`;
    const delivery: DeliveryRow = {
      id,
      channel: channel.name,
      conversation_id,
      text,
      status: "pending",
      attempts: 0,
      created_at: now,
      next_at: now,
      last_error: null,
    };
    await this.#options.db.insertInto("deliveries").values(delivery).execute();
    this.#scheduleSend(delivery);
  }

  /** Newest first. */
  deliveries(channel: string, statuses: DeliveryRow["status"][], limit = 1000): Promise<DeliveryRow[]> {
    const all = this.#options.db
      .selectFrom("deliveries")
      .selectAll()
      .where("status", "in", statuses)
      .where("channel", "=", channel);
    return all.orderBy("created_at", "desc").limit(limit).execute();
  }

  /** Requeues a channel's failed deliveries, and returns how many there were. */
  async retry(channel: string): Promise<number> {
    const again = this.#options.db
      .updateTable("deliveries")
      .set({ status: "pending", attempts: 0, next_at: Date.now() });
    const failed = await again.where("channel", "=", channel).where("status", "=", "failed").returningAll().execute();
    for (const delivery of failed) this.#scheduleSend(delivery);
    return failed.length;
  }

  async close(): Promise<void> {
    this.#stopped.abort();
    for (const timer of this.#timers.values()) clearTimeout(timer);
    await Promise.all(this.#sending);
  }

  #scheduleSend(delivery: Pick<DeliveryRow, "id" | "next_at">): void {
    if (this.#stopped.signal.aborted) return;
    clearTimeout(this.#timers.get(delivery.id));
    const send = (): void => {
      this.#timers.delete(delivery.id);
      const sending = this.#sendIfDue(delivery.id).catch((err: unknown) =>
        this.#options.logger.error({ err }, "A delivery could not be recorded"),
      );
      this.#sending.add(sending);
      void sending.then(() => this.#sending.delete(sending));
    };
    this.#timers.set(delivery.id, setTimeout(send, Math.max(0, delivery.next_at - Date.now())).unref());
  }

  /** Several replicas may have a timer for the delivery, so it is read again under a lock. */
  #sendIfDue(id: string): Promise<void> {
    const { db, store } = this.#options;
    return store.locks.with(id, async () => {
      const delivery = await db.selectFrom("deliveries").selectAll().where("id", "=", id).executeTakeFirst();
      if (delivery?.status !== "pending") return;
      if (delivery.next_at > Date.now()) this.#scheduleSend(delivery);
      else await this.#send(delivery);
    });
  }

  /** Returns the reason if the attempt failed. */
  async #attempt(delivery: DeliveryRow): Promise<string | undefined> {
    const channel = this.list({}).find(({ name }) => name === delivery.channel);
    const { signal } = this.#stopped;
    if (channel?.chat_app && channel.chat_id)
      return this.#sendToChat({ app: channel.chat_app, chat: channel.chat_id }, delivery, signal);
    if (!channel?.webhook) return "the channel no longer has a webhook or a chat";
    return postWebhook(
      { url: channel.webhook, secret: channel.secret },
      delivery.id,
      payloadOf(channel, delivery),
      signal,
    );
  }

  async #send(delivery: DeliveryRow): Promise<void> {
    const { db, logger } = this.#options;
    const failure = await this.#attempt(delivery);
    if (failure && this.#stopped.signal.aborted) return;
    const wait = RETRY_AFTER_MS[delivery.attempts];
    const status = !failure ? "delivered" : wait === undefined ? "failed" : "pending";
    const changes = {
      status,
      attempts: delivery.attempts + 1,
      next_at: Date.now() + (wait ?? 0),
      last_error: failure ?? null,
    } as const;
    if (failure) logger.warn({ channel: delivery.channel, cause: failure, status }, "A reply could not be delivered");
    if (status === "pending") this.#scheduleSend({ ...delivery, ...changes });
    await db.updateTable("deliveries").set(changes).where("id", "=", delivery.id).execute();
  }
}
