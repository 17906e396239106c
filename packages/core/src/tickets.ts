import { randomBytes } from "node:crypto";
import type { Limits } from "./limits.js";

const MOST = 10_000;

/** Things that wait for a browser, under unguessable ids, for `limits.login_timeout`. They end with the process. */
export class Tickets<Content> {
  readonly #limits: Limits;
  readonly #open = new Map<string, { content: Content; until: number }>();

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  static newId(): string {
    return randomBytes(24).toString("base64url");
  }

  issue(content: Content, id: string = Tickets.newId()): string {
    for (const [old, { until }] of this.#open) {
      if (until > Date.now() && this.#open.size < MOST) break;
      this.#open.delete(old);
    }
    this.#open.set(id, { content, until: Date.now() + this.#limits.login_timeout });
    return id;
  }

  peek(id: string): Content | undefined {
    const ticket = this.#open.get(id);
    return ticket && ticket.until > Date.now() ? ticket.content : undefined;
  }

  /** Only once. */
  take(id: string): Content | undefined {
    const content = this.peek(id);
    this.#open.delete(id);
    return content;
  }
}
