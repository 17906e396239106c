import type { Cancellation, Principal } from "@postern/core";
import { canBeAsked, type Era, LoginRequired, type Watcher } from "@postern/mcp-wire";
import type { Connection } from "./connection.js";
import type { Limits } from "./limits.js";
import { Link } from "./link.js";
import { LinkPool } from "./link-pool.js";
import type { ServerSettings } from "./server-settings.js";

export interface LinkRouterOptions {
  limits: Limits;
  settings: Pick<ServerSettings, "isolation" | "credentials">;
  /** The main link gives no era. */
  open(attempt: Cancellation, era?: Era, owner?: Principal): Promise<Connection>;
  /** `owner` is set where only that principal's connection is down. */
  onDown(reason: string, owner?: Principal): void;
}

/** Without a session a 2025 connection can carry no question or update, and translation can. */
function serves(connection: Connection, { capabilities }: Watcher, isWatching: boolean): boolean {
  return connection.transport.continuous || !(isWatching || !capabilities || canBeAsked(capabilities));
}

/**
 * Gives each caller its link to one upstream: in its own era where the server has that, and its own where the server
 * can keep state. The first such caller takes over the connection that read the lists, so one caller costs one process.
 * The main link then rests until no other is open, or until the lists must be read again.
 */
export class LinkRouter {
  readonly main: Link;
  readonly owned: LinkPool;
  /** The newest era that the server speaks; undefined while it is down. */
  era: Era | undefined;
  readonly #options: LinkRouterOptions;
  readonly #perUser: boolean;
  /** The 2025 connection that callers share, where the main one is of 2026. */
  readonly #legacy: Link;
  /** The eras in which a connection has turned out to keep state. */
  readonly #stateful = new Set<Era>();
  /** What `era` was when the server was last up. */
  #lastEra: Era | undefined;
  /** Whether a 2026 server takes a 2025 connection as well; undefined until one has been tried. */
  #bothEras: boolean | undefined;

  constructor(options: LinkRouterOptions) {
    const { limits, open, settings } = options;
    this.#options = options;
    this.#perUser = settings.credentials === "per-user";
    this.main = new Link({
      limits,
      open: (attempt) => this.#openMain(attempt),
      keepOpen: () => !this.#isServedByOthers,
      onDown: (reason) => this.#mainDown(reason),
      acceptsState: (connection) => this.#assignCookie(this.main, connection),
    });
    this.#legacy = new Link({
      limits,
      open: (attempt) => open(attempt, "legacy"),
      acceptsState: (connection) => this.#assignCookie(this.#legacy, connection),
    });
    this.owned = new LinkPool(
      limits,
      (era, owner) => this.#ownLink(era, owner),
      () => this.#isServedByOthers || this.main.connect().catch(() => {}),
    );
  }

  /** Whether callers have connections of their own, as far as is known yet. */
  get isolation(): "key" | "shared" {
    return this.#perUser ? "key" : (this.#options.settings.isolation ?? (this.#stateful.size > 0 ? "key" : "shared"));
  }

  /** The links whose state is the server's: if one is connected, the server is up. */
  get supervised(): Link[] {
    return this.#perUser ? [this.main] : [this.main, this.#legacy, ...this.owned.links];
  }

  /** Undefined where it takes a connection to tell. */
  ready(caller: Watcher): Link | undefined {
    if (!this.era) return undefined;
    const era = caller.era === "legacy" && this.#bothEras !== false ? "legacy" : this.era;
    const link = this.#isolates(era) ? this.owned.get(era, caller) : this.#shared(era);
    return link.current && (era === this.era || serves(link.current, caller, false)) ? link : undefined;
  }

  /** Gives the caller's link, connected. */
  async connect(caller: Watcher, isWatching = false): Promise<Link> {
    const server = this.era ?? (await this.main.connect()).greeting.era;
    if (server === "modern" && caller.era === "legacy" && this.#bothEras !== false) {
      // One person's want of an account, or of a free place, says nothing of the server's eras.
      const link = await this.#connect("legacy", caller).catch((error: { code?: string }) =>
        error instanceof LoginRequired || error.code === "rate_limited" ? Promise.reject(error) : undefined,
      );
      this.#bothEras ||= link !== undefined;
      if (link?.current && serves(link.current, caller, isWatching)) return link;
    }
    return this.#connect(server, caller);
  }

  async close(reason: string): Promise<void> {
    await Promise.all([this.main, this.#legacy, this.owned].map((part) => part.close(reason)));
  }

  get #isServedByOthers(): boolean {
    return !this.#perUser && this.owned.links.some((link) => link.current ?? link.opening);
  }

  #shared(era: Era): Link {
    return era === this.era ? this.main : this.#legacy;
  }

  #isolates(era: Era): boolean {
    const { isolation } = this.#options.settings;
    if (this.#perUser || isolation) return this.#perUser || isolation === "key";
    if (!this.#stateful.has(era) && this.#shared(era).current?.transport.keepsState) this.#stateful.add(era);
    return this.#stateful.has(era);
  }

  /** A first cookie ends the sharing of a connection, which goes to whoever earned it. False if that is not known. */
  #assignCookie(shared: Link, connection: Connection): boolean {
    if (this.#perUser || this.#options.settings.isolation) return true;
    const { era } = connection.greeting;
    const { onlyCaller, onlyUser } = connection.attribution;
    this.#stateful.add(era);
    if (onlyUser === undefined) return true;
    const earner = onlyUser ? (onlyCaller ?? { principal: onlyUser, era }) : !connection.isReserved && onlyCaller;
    if (earner && !this.owned.isFull) shared.handOver(this.owned.get(era, earner), earner.principal);
    if (shared.current !== connection) return true;
    shared.renew(connection).catch(() => {});
    return false;
  }

  async #connect(era: Era, caller: Watcher): Promise<Link> {
    const shared = this.#shared(era);
    if (!this.#isolates(era)) await shared.connect();
    if (!this.#isolates(era)) return shared;

    const own = this.owned.get(era, caller);
    if (!this.#perUser && !own.current && !own.opening) {
      // While nothing is open, the main link's backoff and its error are the server's.
      if (shared === this.main && !this.#isServedByOthers) await shared.connect();
      await this.#takeOver(shared, own, caller.principal);
    }
    await own.connect();
    this.#rest();
    return own;
  }

  /** Moves a shared connection that is open or opening to a principal's link, if no call has been made on it. */
  async #takeOver(shared: Link, own: Link, owner: Principal): Promise<void> {
    await shared.opening?.catch(() => {});
    const isUnused = shared.current?.attribution.onlyUser === undefined;
    if (isUnused && !own.current && !own.opening) shared.handOver(own, owner);
  }

  async #openMain(attempt: Cancellation): Promise<Connection> {
    const connection = await this.#options.open(attempt);
    this.era = this.#lastEra = connection.greeting.era;
    if (connection.transport.keepsState) this.#stateful.add(this.era);
    // A caller that is waiting to take it over comes first.
    setImmediate(() => this.#rest());
    return connection;
  }

  #ownLink(era: Era, owner: Principal): Link {
    const { limits, open } = this.#options;
    if (this.#perUser) return new Link({ limits, open: (attempt) => open(attempt, era, owner) });
    const link: Link = new Link({
      limits,
      open: async (attempt) => {
        const connection = await open(attempt, era, owner);
        // The server may have been given up for down meanwhile.
        this.era ??= this.#lastEra;
        setImmediate(() => this.#rest());
        return connection;
      },
      beforeRetry: () => this.#takeOver(era === this.#lastEra ? this.main : this.#legacy, link, owner),
      onDown: (reason, wasStable) => {
        if (this.supervised.some((link) => link.current)) this.#options.onDown(reason, owner);
        else if (!this.main.opening) this.main.markDown(reason, wasStable);
      },
    });
    return link;
  }

  #mainDown(reason: string): void {
    if (!this.#perUser && this.owned.links.some((link) => link.current)) return;
    // It may come back upgraded.
    this.era = undefined;
    this.#bothEras ||= undefined;
    this.#options.onDown(reason);
  }

  #rest(): void {
    if (!this.era || this.#perUser || !this.owned.links.some((link) => link.current)) return;
    for (const era of new Set<Era>([this.era, "legacy"])) if (this.#isolates(era)) this.#shared(era).rest();
  }
}
