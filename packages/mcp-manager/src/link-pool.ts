import { type Limits, PosternError, type Principal } from "@postern/core";
import type { Era } from "@postern/mcp-wire";
import type { Link } from "./link.js";

const ERAS: readonly Era[] = ["legacy", "modern"];

/** An upstream's connections beside its main one: for its other era, and for each isolated caller. */
export class LinkPool {
  readonly #limits: Limits;
  readonly #create: (era: Era, owner?: Principal) => Link;
  readonly #links = new Map<string, Link>();
  readonly #closing = new Set<Promise<void>>();
  readonly #users = new WeakMap<Link, string | undefined>();
  #closed = false;

  constructor(limits: Limits, create: (era: Era, owner?: Principal) => Link) {
    this.#limits = limits;
    this.#create = create;
  }

  /** Without a principal, the link that all callers of that era share. */
  get(era: Era, owner?: Principal): Link {
    const principalId = owner?.id ?? "";
    let link = this.#links.get(era + principalId);
    if (!link) {
      if (this.#closed) throw new PosternError("unavailable", "it has been stopped");
      this.#makeRoom();
      link = this.#create(era, owner);
      this.#users.set(link, owner?.user);
      this.#links.set(era + principalId, link);
    }
    link.usedAt = performance.now();
    return link;
  }

  closeOf(principalId: string): void {
    for (const era of ERAS) this.#drop(era + principalId, "its key no longer works");
  }

  closeOfUser(user: string): void {
    for (const [key, link] of this.#links)
      if (this.#users.get(link) === user) this.#drop(key, "its account was changed");
  }

  /** A shared link is kept, for its process may hold state that callers expect to find again. */
  closeUnused(): void {
    for (const [key, link] of this.#links) {
      const unused = link.idle && performance.now() - link.usedAt > this.#limits.session_timeout;
      if (unused && !ERAS.includes(key as Era)) this.#drop(key, "it was not being used");
    }
  }

  async close(reason: string): Promise<void> {
    this.#closed = true;
    for (const key of this.#links.keys()) this.#drop(key, reason);
    await Promise.all(this.#closing);
  }

  #makeRoom(): void {
    const most = this.#limits.isolated_connections;
    if (this.#links.size < most) return;
    const [oldest] = [...this.#links].filter(([, link]) => link.idle).sort(([, a], [, b]) => a.usedAt - b.usedAt);
    if (oldest) return this.#drop(oldest[0], "another caller needed its place");
    const message = `All of this server's connections are in use (limits.isolated_connections is ${most}).`;
    throw new PosternError("rate_limited", message, { retryAfterSeconds: 1 });
  }

  #drop(key: string, reason: string): void {
    const closing = this.#links.get(key)?.close(reason);
    if (!closing) return;
    this.#links.delete(key);
    this.#closing.add(closing);
    void closing.then(() => this.#closing.delete(closing));
  }
}
