import { Serial } from "@postern/core";
import type { Message } from "./chat-api.js";
import type { PostKey } from "./chat-records.js";
import type { AppContext } from "./context.js";

/** Telegram shows that a bot is typing for 5 s, and Discord for 10 s. */
const TYPING_EVERY_MS = 4000;

/** Shows that an agent is working: by typing and, if the turn lasts or the app has no typing, by a message with Stop. */
export class TurnStatus {
  readonly #context: AppContext;
  readonly #chat: string;
  readonly #turnId: string;
  readonly #timer: NodeJS.Timeout;
  readonly #serial = new Serial();
  #awaited: string | undefined;
  #ending: string | undefined;
  #shown = "";
  #post: PostKey | undefined;

  constructor(context: AppContext, chat: string, turnId: string) {
    this.#context = context;
    this.#chat = chat;
    this.#turnId = turnId;
    this.#timer = setInterval(() => {
      if (!this.#awaited) this.#type();
      void this.#show();
    }, TYPING_EVERY_MS).unref();
    if (context.api.showTyping) this.#type();
    else void this.#show();
  }

  /** Says that the turn waits for this approval or, with undefined, that it has gone on. */
  awaits(approvalId: string | undefined): void {
    if (approvalId === this.#awaited) return;
    this.#awaited = approvalId;
    void this.#show();
  }

  /** Puts this text in the status message. Resolves to false if there is no such message, or it could not be changed. */
  async end(text: string): Promise<boolean> {
    clearInterval(this.#timer);
    this.#ending = text;
    await this.#show();
    return this.#shown === text;
  }

  #type(): void {
    const { api, closed } = this.#context;
    // The next status or the reply reports an app that is failing.
    api.showTyping?.(this.#chat, closed).catch(() => {});
  }

  #message(): Message {
    if (this.#ending) return { text: this.#ending };
    const buttons = [{ label: "Stop", action: `stop:${this.#turnId}` }];
    if (!this.#awaited) return { text: "The agent is working…", buttons };
    const footer = this.#context.consoleUrl(`approvals/${this.#awaited}`);
    return { text: `The agent is waiting for the approval ${this.#awaited}.`, footer, buttons };
  }

  #show(): Promise<void> {
    const { outbox, records, closed, warn } = this.#context;
    const chat = this.#chat;
    const update = async (): Promise<void> => {
      const message = this.#message();
      if (message.text === this.#shown || (this.#ending && !this.#post)) return;
      if (this.#post) await outbox.edit(chat, this.#post.message_id, message, closed);
      else this.#post = { chat, message_id: await outbox.post(chat, message, closed) };
      this.#shown = message.text;
      if (!message.buttons) await records.forget(this.#post);
      else await records.save({ ...this.#post, kind: "status", approval_id: null, shown: "", posted_at: Date.now() });
    };
    return this.#serial.run(update).catch((thrown: unknown) => warn("A turn's status could not be shown", thrown));
  }
}
