import { PosternError, Serial } from "@postern/core";
import { Decisions } from "./approvals/decisions.js";
import { ChatError, type ChatEvent, type IncomingMessage, type Press } from "./chat-api.js";
import type { AppContext } from "./context.js";
import { Conversations } from "./conversations.js";
import { shortened } from "./text.js";
import { untilDone } from "./waiting.js";

/** Short enough for every app, however it is escaped. */
const MAX_NOTICE_CHARS = 600;
const NOT_HANDLED = "The gateway can't reach its database, so nothing was changed. Press again in a moment.";

/** Takes an app's events, drops those that were delivered before, and tells people what came of theirs. */
export class Inbox {
  readonly conversations: Conversations;
  readonly #context: AppContext;
  readonly #decisions: Decisions;
  /** Keeps each kind of event in its order. */
  readonly #arriving = { press: new Serial(), message: new Serial() };
  readonly #handling = new Set<Promise<void>>();

  constructor(context: AppContext) {
    this.#context = context;
    this.#decisions = new Decisions(context);
    this.conversations = new Conversations(context);
  }

  /**
   * Resolves once the event has been recorded and its handling has begun. Never rejects. While the database fails, a
   * press is refused, and a message waits. If `signal` ends that wait, the next connection gets the message again.
   */
  accept(event: ChatEvent, signal: AbortSignal): Promise<void> {
    const onFailure = (thrown: unknown): void =>
      this.#context.warn("An event from a chat app could not be handled", thrown);
    const begin = async (): Promise<void> => {
      const isToHandle =
        event.type === "press" ? this.#record(event) : untilDone(() => this.#record(event), signal, onFailure);
      if (!(await isToHandle)) return;
      const handling = (event.type === "press" ? this.#press(event) : this.#message(event)).catch(onFailure);
      this.#handling.add(handling);
      void handling.then(() => this.#handling.delete(handling));
    };
    return this.#arriving[event.type].run(begin).catch((thrown: unknown) => {
      if (event.type === "message") return;
      onFailure(thrown);
      event.answer(NOT_HANDLED).catch(onFailure);
    });
  }

  /** Resolves once the events under way have been handled. */
  async idle(): Promise<void> {
    await Promise.all(Object.values(this.#arriving).map((serial) => serial.run(() => {})));
    await Promise.all(this.#handling);
  }

  /** False if the event came before, or is the message of someone who is not listed. */
  async #record(event: ChatEvent): Promise<boolean> {
    const { store, records, channels } = this.#context;
    await store.catchUp();
    if (!this.conversations.isListed(event.user, event.chat)) {
      if (event.type === "press") return true;
      // Or it would be read from the history, and obeyed, once its writer is listed.
      if (channels().some(({ chat_id }) => chat_id === event.chat)) await records.addReceipt(event.id);
      return false;
    }
    // A member's message is noted first, so that a crash can't lose it unnoticed.
    if (event.type === "message" && this.conversations.isMember(event.user, event.chat)) {
      if (await records.hasReceipt(event.id)) return false;
      const { chat, id: message_id } = event;
      await records.save({ chat, message_id, kind: "unanswered", approval_id: null, shown: "", posted_at: Date.now() });
    }
    return records.addReceipt(event.id);
  }

  async #press(press: Press): Promise<void> {
    const [verb = "", id = ""] = press.action.split(":");
    const notice = await this.#noticeOf(
      verb === "stop" ? this.conversations.stop(press, id) : this.#decisions.press(press, verb, id),
    );
    if (notice) await press.answer(notice);
  }

  async #message(message: IncomingMessage): Promise<void> {
    const { outbox, records, closed } = this.#context;
    const { conversations } = this;
    try {
      const text = await this.#noticeOf(
        conversations.command(message) ??
          this.#decisions.reply(message).then((said) => said ?? conversations.talk(message)),
      );
      if (text) await outbox.post(message.chat, { text }, closed);
    } finally {
      if (!closed.aborted) await records.forget({ chat: message.chat, message_id: message.id });
    }
  }

  /** What to tell the person: the outcome, or why there was none. */
  async #noticeOf(outcome: Promise<string | undefined>): Promise<string | undefined> {
    const { secrets, logger } = this.#context;
    const notice = await outcome.catch((thrown: unknown) => {
      if (thrown instanceof ChatError) throw thrown;
      return PosternError.reported(thrown, logger).message;
    });
    return notice && shortened(secrets().text(notice), MAX_NOTICE_CHARS);
  }
}
