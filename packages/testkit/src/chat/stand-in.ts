import type { ServerResponse } from "node:http";
import { expect, onTestFinished } from "vitest";
import type { JsonObject } from "../json.js";
import { type SeenRequest, serveHttp } from "../loopback.js";

/** A message of the bot's, as a person sees it. */
export interface Shown {
  id: string;
  chat: string;
  text: string;
  /** Each button's action, by its label. */
  buttons: Record<string, string>;
  /** The mentions, commands, link previews and masked links that the app would make of it. */
  live: string[];
}

/** What the stand-ins for chat apps share: the chats, an outage, a rate limit, and the rules that the bot broke. */
export abstract class StandIn {
  /** What `[chat_apps.NAME]` needs to reach it. */
  abstract readonly settings: JsonObject;
  /** Two chats that the bot is in, one that does not exist, and three users. */
  abstract readonly ids: Record<"approvals" | "talk" | "unknown" | "ann" | "bob" | "eve", string>;
  readonly messages: Shown[] = [];
  /** Requests that the app refuses as malformed, and deadlines that were missed. The test fails if there are any. */
  readonly faults: string[] = [];
  /** The chats in which the bot was shown as typing. */
  readonly typing: string[] = [];
  url = "";
  requests: SeenRequest[] = [];
  /** While set, every request gets a proxy's error page. */
  isDown = false;
  /** Whether the bot may post. */
  mayPost = true;
  /** Says of each post and edit whether it gets a server error. */
  failsOn: (text: string) => boolean = () => false;
  /** How many posts were refused with 429. */
  throttled = 0;
  #throttleNext = false;
  #blockedUntil = 0;
  #ids = 1000;
  readonly #requestedAt = new Map<string, number[]>();

  /** How many clients are taking events. */
  abstract get listeners(): number;
  /** Presses a button, and gives what the person is told. A `reason` goes into the form or reply that is asked for. */
  abstract press(user: string, message: Pick<Shown, "id" | "chat">, action: string, reason?: string): Promise<string>;
  abstract say(user: string, chat: string, text: string): void;
  /** Forwards somebody else's message. */
  abstract forward(user: string, chat: string, text: string): void;
  /** Delivers the last message again, as the app does if it doubts that it arrived. */
  abstract redeliver(): void;
  /** Breaks the connections on which events are taken. */
  abstract dropConnections(): void;
  protected abstract answer(request: SeenRequest, response: ServerResponse): unknown;

  /** The next post is refused with 429, and must not be repeated for a second. */
  throttle(): void {
    this.#throttleNext = true;
  }

  protected async serve() {
    const served = await serveHttp((request, response) =>
      this.isDown ? response.writeHead(502).end("<html>Bad Gateway</html>") : this.answer(request, response),
    );
    this.url = served.url;
    this.requests = served.requests;
    onTestFinished(() => expect(this.faults).toEqual([]));
    return served.server;
  }

  protected nextId(): number {
    return ++this.#ids;
  }

  protected hasChat(chat: unknown): boolean {
    return chat === this.ids.approvals || chat === this.ids.talk;
  }

  protected find(chat: unknown, id: unknown): Shown | undefined {
    return this.messages.find((message) => message.chat === String(chat) && message.id === String(id));
  }

  /** Whether to refuse a post with 429 and a wait of one second. */
  protected isThrottled(): boolean {
    if (performance.now() < this.#blockedUntil) this.faults.push("a post came before the wait after a 429 was over");
    else if (this.#throttleNext) this.#blockedUntil = performance.now() + 1000;
    else return false;
    this.#throttleNext = false;
    this.throttled++;
    return true;
  }

  /** Counts a request of this kind, and notes a fault if it is one more than the app takes in `windowMs`. */
  protected isOverLimit(kind: string, limit: number, windowMs: number): boolean {
    const recent = (this.#requestedAt.get(kind) ?? []).filter((at) => at > performance.now() - windowMs);
    this.#requestedAt.set(kind, [...recent, performance.now()]);
    if (recent.length >= limit) this.faults.push(`${kind}: more than ${limit} in ${windowMs} ms`);
    return recent.length >= limit;
  }

  /** Waits until `find` gives something. */
  protected async until<Found>(find: () => Found | undefined): Promise<Found> {
    await expect.poll(find, { interval: 5 }).toBeDefined();
    return find() as Found;
  }
}
