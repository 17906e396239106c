import { Serial, settlesWithin } from "@postern/core";
import type { ChatApi, HistoryPage, IncomingMessage } from "./chat-api.js";
import type { AppContext } from "./context.js";
import type { Inbox } from "./inbox.js";
import { untilDone } from "./waiting.js";

/** As long as Telegram keeps a message for a bot. */
const MAX_AGE_MS = 86_400_000;
/** The app's clock may be behind ours. Reading a message twice does no harm, since it has a receipt. */
const CLOCK_SKEW_MS = 300_000;
const MAX_HOLD_MS = 5000;

/** Reads from the tied chats' history what was written while no gateway was connected, in an app that drops that. */
export class MissedMessages {
  /** Resolves when new messages need no longer wait behind older ones. */
  caughtUp: Promise<unknown> = Promise.resolve();
  readonly #context: AppContext;
  readonly #inbox: Inbox;
  readonly #signal: AbortSignal;
  readonly #serial = new Serial();

  constructor(context: AppContext, inbox: Inbox, signal: AbortSignal) {
    this.#context = context;
    this.#inbox = inbox;
    this.#signal = signal;
  }

  /** Call it on each new connection, and when the tied chats may have changed. */
  catchUp(): void {
    const { api, warn } = this.#context;
    const history = api.history?.bind(api);
    if (!history) return;
    const now = Date.now();
    const onFailure = (thrown: unknown): unknown =>
      this.#signal.aborted || warn("A chat's history could not be read", thrown);
    const reading = this.#serial.run(() => this.#readAll(history, now, onFailure)).catch(onFailure);
    this.caughtUp = Promise.all([this.caughtUp, settlesWithin(reading, MAX_HOLD_MS)]).then(() => {});
  }

  async #readAll(
    history: NonNullable<ChatApi["history"]>,
    now: number,
    onFailure: (thrown: unknown) => unknown,
  ): Promise<void> {
    const { records, channels } = this.#context;
    const signal = this.#signal;
    const tied = channels().map(({ chat_id }) => chat_id as string);
    const bookmarks = await untilDone(() => records.posts("bookmark"), signal, onFailure);
    for (const bookmark of bookmarks) if (!tied.includes(bookmark.chat)) await records.forget(bookmark);

    const read = async (chat: string): Promise<void> => {
      // What was written before a chat was tied was not meant for the agent.
      const readUntil = bookmarks.find((each) => each.chat === chat)?.posted_at;
      if (readUntil !== undefined) {
        const since = Math.max(readUntil, now - MAX_AGE_MS);
        const messages: IncomingMessage[] = [];
        let page: HistoryPage | undefined;
        do {
          const cursor = page?.next;
          page = await untilDone(() => history(chat, since, cursor, signal), signal, onFailure);
          messages.push(...page.messages);
        } while (page.next);
        for (const message of messages.reverse()) await this.#inbox.accept(message, signal);
        signal.throwIfAborted();
      }
      const posted_at = Math.max(readUntil ?? now, now - CLOCK_SKEW_MS);
      await records.save({ chat, message_id: "", kind: "bookmark", approval_id: null, shown: "", posted_at });
    };
    await Promise.all(tied.map((chat) => read(chat).catch(onFailure)));
  }
}
