import { Serial } from "@postern/core";
import { type ChatApi, ChatError, isFailure } from "./chat-api.js";
import { pause } from "./waiting.js";

/** The apps ask for one message a second in a chat, and tolerate short bursts. */
const INTERVAL_MS = 1000;
const BURST = 6;
const MINUTE_MS = 60_000;
const MAX_ATTEMPTS = 5;

/** Sends one kind of request to one chat: in order, and no faster than the app allows. */
class Lane {
  readonly #serial = new Serial();
  readonly #perMinute: number;
  readonly #wait: typeof pause;
  /** When the latest requests were sent, oldest first. */
  readonly #sentAt: number[] = [];
  /** When the requests so far would have been done, at one each `INTERVAL_MS`. */
  #pacedUntil = 0;
  #blockedUntil = 0;

  constructor(perMinute: number, wait: typeof pause) {
    this.#wait = wait;
    this.#perMinute = perMinute;
  }

  send<Result>(request: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    return this.#serial.run(async () => {
      for (let attempt = 1; ; attempt++) {
        await this.#awaitTurn(signal);
        try {
          return await request();
        } catch (thrown) {
          if (!isFailure(thrown, "rate_limited")) throw thrown;
          this.#blockedUntil = performance.now() + thrown.retryAfterMs;
          if (attempt === MAX_ATTEMPTS) throw thrown;
        }
      }
    });
  }

  async #awaitTurn(signal: AbortSignal): Promise<void> {
    const blockedFor = this.#blockedUntil - performance.now();
    if (blockedFor > MINUTE_MS) throw new ChatError("rate_limited", "it has asked for a long pause", blockedFor);
    const minuteEnds = this.#sentAt.length < this.#perMinute ? 0 : (this.#sentAt.shift() as number) + MINUTE_MS;
    const at = Math.max(this.#blockedUntil, minuteEnds, this.#pacedUntil - (BURST - 1) * INTERVAL_MS);
    // A timer can fire a little early.
    while (at > performance.now() && !signal.aborted) await this.#wait(at - performance.now() + 1, signal);
    signal.throwIfAborted();
    this.#sentAt.push(performance.now());
    this.#pacedUntil = Math.max(this.#pacedUntil, performance.now()) + INTERVAL_MS;
  }
}

/** Posts and edits within an app's rate limits, and waits as long as it asks when it refuses for one. */
export class Outbox implements Pick<ChatApi, "fits" | "post" | "edit"> {
  readonly #api: ChatApi;
  readonly #wait: typeof pause;
  readonly #lanes = new Map<string, Lane>();

  constructor(api: ChatApi, wait: typeof pause = pause) {
    this.#wait = wait;
    this.#api = api;
  }

  readonly fits: ChatApi["fits"] = (message) => this.#api.fits(message);

  readonly post: ChatApi["post"] = (chat, message, signal) =>
    this.#lane("post", chat).send(() => this.#api.post(chat, message, signal), signal);

  /** Does nothing if somebody has deleted the message. */
  readonly edit: ChatApi["edit"] = (chat, id, message, signal) =>
    this.#lane("edit", chat)
      .send(() => this.#api.edit(chat, id, message, signal), signal)
      .catch((thrown: unknown) => {
        if (!isFailure(thrown, "message_gone", "unknown_chat")) throw thrown;
      });

  #lane(kind: "post" | "edit", chat: string): Lane {
    const key = `${kind} ${chat}`;
    const lane = this.#lanes.get(key) ?? new Lane(this.#api.perMinute(chat), this.#wait);
    this.#lanes.set(key, lane);
    return lane;
  }
}
