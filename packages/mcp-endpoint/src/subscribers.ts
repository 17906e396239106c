import { PosternError, type Principal } from "@postern/core";
import type { Feature } from "@postern/mcp-wire";
import type { Limits } from "./limits.js";

/** A client that is sent change notifications: a 2025 session, or a 2026 `subscriptions/listen` stream. */
export interface Subscriber {
  readonly principal: Principal;
  listChanged(feature: Feature): void;
  /** Goes on with other access. Call the catalogue's `rewatch` afterwards. */
  switchPrincipal(principal: Principal): void;
  /** Ends a session's stream but not the session. The client can open another with a valid token. */
  endStream?(): void;
  /** Closes the subscriber on this replica only. Other replicas can go on serving it. */
  closeLocally?(): void;
  /** When it was last used, if it has no stream open and no request running. */
  readonly idleSince?: number | undefined;
  /** Ends an idle session to make room for another. Resolves once the other replicas know. */
  evictIdle?(): Promise<void> | undefined;
  close(): void;
}

/** An endpoint's subscribers, by principal, within `limits.sessions_per_key`. */
export class Subscribers {
  readonly #limits: Limits;
  readonly #byPrincipal = new Map<string, Set<Subscriber>>();

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  add(subscriber: Subscriber): void {
    const { id } = subscriber.principal;
    void this.makeRoom(subscriber.principal);
    this.#byPrincipal.set(id, (this.#byPrincipal.get(id) ?? new Set<Subscriber>()).add(subscriber));
  }

  /**
   * Many clients never end their session, so at a key's limit its least recently used one is evicted. The slot is
   * free at once, and the promise resolves when the other replicas know. Throws if all are in use.
   */
  makeRoom({ id, name }: Principal): Promise<unknown> | undefined {
    const own = this.#byPrincipal.get(id);
    const excess = (own?.size ?? 0) + 1 - this.#limits.sessions_per_key;
    if (!own || excess <= 0) return undefined;
    const idle = [...own].filter(({ idleSince }) => idleSince !== undefined);
    if (idle.length < excess) {
      const message = `The key "${name}" already has ${own.size - idle.length} sessions and streams in use (limits.sessions_per_key). Close some, or raise the limit.`;
      throw new PosternError("rate_limited", message, { retryAfterSeconds: 60 });
    }
    idle.sort((one, other) => Number(one.idleSince) - Number(other.idleSince));
    return Promise.all(idle.slice(0, excess).map((subscriber) => subscriber.evictIdle?.()));
  }

  delete(subscriber: Subscriber): void {
    const own = this.#byPrincipal.get(subscriber.principal.id);
    if (own?.delete(subscriber) && own.size === 0) this.#byPrincipal.delete(subscriber.principal.id);
  }

  principals(): Principal[] {
    return [...this.#byPrincipal.values()].flatMap(([first]) => first?.principal ?? []);
  }

  /** One principal's subscribers, or else everyone's. */
  of(principalId?: string): Subscriber[] {
    const groups = principalId ? [this.#byPrincipal.get(principalId) ?? []] : [...this.#byPrincipal.values()];
    return groups.flatMap((own) => [...own]);
  }
}
