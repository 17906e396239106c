import { randomBytes } from "node:crypto";
import { heldBy, type Peers } from "@postern/core";

type Limits = { readonly login_timeout: number };

const MAX_TICKETS = 10_000;

/**
 * One-time tickets for browser flows, such as sign-in links: values kept under unguessable ids for
 * `limits.login_timeout`. They are only in memory, so an id names the replica that holds it.
 */
export class Tickets<Content> {
  readonly #limits: Limits;
  readonly #peers: Peers | undefined;
  readonly #open = new Map<string, { content: Content; until: number }>();

  constructor(limits: Limits, peers: Peers | undefined) {
    this.#peers = peers;
    this.#limits = limits;
  }

  static newId(peers?: Peers): string {
    return heldBy(peers, randomBytes(24).toString("base64url"));
  }

  issue(content: Content, id: string = Tickets.newId(this.#peers)): string {
    for (const [old, { until }] of this.#open) {
      if (until > Date.now() && this.#open.size < MAX_TICKETS) break;
      this.#open.delete(old);
    }
    this.#open.set(id, { content, until: Date.now() + this.#limits.login_timeout });
    return id;
  }

  peek(id: string): Content | undefined {
    const ticket = this.#open.get(id);
    return ticket && ticket.until > Date.now() ? ticket.content : undefined;
  }

  /** Like `peek`, and spends the ticket. */
  take(id: string): Content | undefined {
    const content = this.peek(id);
    this.#open.delete(id);
    return content;
  }
}
