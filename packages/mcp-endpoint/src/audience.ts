import { PosternError, type Principal } from "@postern/core";
import type { Feature, Json, JsonObject, Watcher } from "@postern/mcp-wire";
import type { Catalogue } from "./catalogue.js";
import type { Limits } from "./limits.js";

/** A client that stays to hear of changes: a 2025 session, or a 2026 `subscriptions/listen` stream. */
export interface Listener {
  readonly principal: Principal;
  listChanged(feature: Feature): void;
  /** Ends its stream, where it is more than one. The client can open another with a live token. */
  endStream?(): void;
  /** Lets go of it here, where other replicas can go on serving it. */
  leave?(): void;
  /** When it was last used, if it has no stream open and no request running. */
  readonly idleSince?: number | undefined;
  /** Ends it, while idle, to make room for another. Resolves when other replicas know. */
  retire?(): Promise<void> | undefined;
  close(): void;
}

/** All who are listening, by principal. */
export class Audience {
  readonly #limits: Limits;
  readonly #byPrincipal = new Map<string, Set<Listener>>();

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  join(listener: Listener): void {
    const { id } = listener.principal;
    void this.makeRoom(listener.principal);
    this.#byPrincipal.set(id, (this.#byPrincipal.get(id) ?? new Set<Listener>()).add(listener));
  }

  /**
   * Many clients go without ending their session, so at a key's limit the one that has been idle longest ends. The
   * room is there at once, and the promise is for other replicas to know. Throws if all are in use.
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
    return Promise.all(idle.slice(0, excess).map((listener) => listener.retire?.()));
  }

  leave(listener: Listener): void {
    const own = this.#byPrincipal.get(listener.principal.id);
    if (own?.delete(listener) && own.size === 0) this.#byPrincipal.delete(listener.principal.id);
  }

  principals(): Principal[] {
    return [...this.#byPrincipal.values()].flatMap(([first]) => first?.principal ?? []);
  }

  /** One principal's listeners, or else everyone's. */
  of(principalId?: string): Listener[] {
    const groups = principalId ? [this.#byPrincipal.get(principalId) ?? []] : [...this.#byPrincipal.values()];
    return groups.flatMap((own) => [...own]);
  }
}

/** The resources that one listener watches. */
export class Watches {
  readonly #stops = new Map<string, Promise<() => void>>();
  readonly #start: (uri: string) => Promise<() => void>;
  readonly #limits: Limits;

  constructor(
    { catalogue, limits }: { catalogue: Catalogue; limits: Limits },
    watcher: Watcher,
    onUpdate: (params: Json<JsonObject>) => void,
  ) {
    this.#start = (uri) => catalogue.watch(uri, watcher, onUpdate);
    this.#limits = limits;
  }

  async add(uri: string): Promise<void> {
    const most = this.#limits.subscriptions_per_session;
    if (!this.#stops.has(uri) && this.#stops.size >= most) {
      throw new PosternError(
        "too_large",
        `At most ${most} resources can be watched (limits.subscriptions_per_session).`,
      );
    }
    const stop = this.#stops.get(uri) ?? this.#start(uri);
    this.#stops.set(uri, stop);
    await stop.catch((error: unknown) => {
      this.#stops.delete(uri);
      throw error;
    });
  }

  remove(uri: string): void {
    this.#stops.get(uri)?.then(
      (stop) => stop(),
      () => {},
    );
    this.#stops.delete(uri);
  }

  clear(): void {
    for (const uri of this.#stops.keys()) this.remove(uri);
  }
}
