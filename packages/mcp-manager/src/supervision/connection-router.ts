import { type Cancellation, messageOf, OPERATOR, PosternError, type Principal } from "@postern/core";
import {
  canBeAsked,
  type Era,
  type Json,
  type JsonObject,
  LoginRequired,
  type ResourceSubscriber,
} from "@postern/mcp-wire";
import type { Connection } from "../client/connection.js";
import type { Limits } from "../limits.js";
import type { ServerSettings } from "../settings/server-settings.js";
import { ConnectionPool, type IsUnused } from "./connection-pool.js";
import { ReconnectingConnection } from "./reconnecting-connection.js";

export interface ConnectionRouterOptions {
  limits: Limits;
  settings: Pick<ServerSettings, "isolation" | "credentials">;
  /** `era` is absent for the main connection, which negotiates the server's newest. */
  open(attempt: Cancellation, era?: Era, owner?: Principal): Promise<Connection>;
  /** `owner` is set where only that principal's connection is down. */
  onDown(reason: string, owner?: Principal): void;
  /** Whether connections are opened only for calls and subscriptions. */
  isOnDemand(): boolean;
  onErasKnown(): void;
}

/** Whether a 2025 connection suits the caller. Without a session it can't carry questions or resource updates. */
function serves(connection: Connection, { capabilities }: ResourceSubscriber, isWatching: boolean): boolean {
  return connection.transport.hasBackChannel || !(isWatching || !capabilities || canBeAsked(capabilities));
}

/**
 * Chooses each caller's connection to one upstream: in the caller's era if the server speaks it, and dedicated if the
 * server can keep state. The first caller to need a dedicated connection takes over the main one, which read the lists,
 * so one caller costs one process. The main one reopens when no other is open, or to reread the lists.
 */
export class ConnectionRouter {
  readonly main: ReconnectingConnection;
  readonly owned: ConnectionPool;
  /** The newest era that the server speaks; undefined while it is down. */
  era: Era | undefined;
  readonly #options: ConnectionRouterOptions;
  readonly #perUser: boolean;
  /** The shared 2025 connection, used when the main connection speaks 2026. */
  readonly #legacy: ReconnectingConnection;
  /** The eras in which a connection has turned out to keep state. */
  readonly #stateful = new Set<Era>();
  /** What `era` was when the server was last up. */
  #lastEra: Era | undefined;
  /** Whether a 2026 server takes a 2025 connection as well; undefined until one has been tried. */
  #bothEras: boolean | undefined;
  /** The closings that `stopUnused` has begun. */
  readonly #stopping = new Set<Promise<unknown>>();

  constructor(options: ConnectionRouterOptions) {
    const { limits, open, settings, isOnDemand } = options;
    this.#options = options;
    this.#perUser = settings.credentials === "per-user";
    this.main = new ReconnectingConnection({
      limits,
      open: (attempt) => this.#openMain(attempt),
      isOnDemand,
      keepOpen: () => this.#needsMain,
      onDown: (reason) => this.#mainDown(reason),
      acceptsState: (connection) => this.#assignCookie(this.main, connection),
    });
    this.#legacy = new ReconnectingConnection({
      limits,
      isOnDemand,
      open: (attempt) => open(attempt, "legacy"),
      acceptsState: (connection) => this.#assignCookie(this.#legacy, connection),
    });
    this.owned = new ConnectionPool(
      limits,
      (era, owner) => this.#createOwned(era, owner),
      () => this.#needsMain && this.main.connect().catch(() => {}),
    );
  }

  /** Whether callers have connections of their own, as far as is known yet. */
  get isolation(): "key" | "shared" {
    return this.#perUser ? "key" : (this.#options.settings.isolation ?? (this.#stateful.size > 0 ? "key" : "shared"));
  }

  /** The open connections that show the server to be up. Those made with people's own accounts don't count. */
  get open(): Connection[] {
    const all = this.#perUser ? [this.main] : [this.main, this.#legacy, ...this.owned.connections];
    return all.flatMap(({ current }) => current ?? []);
  }

  /** Whether any connection is open, is opening, or will reopen for a subscription. */
  get isRunning(): boolean {
    const all = [this.main, this.#legacy, ...this.owned.connections];
    return all.some(({ current, opening, isWatched }) => current || opening || isWatched);
  }

  get bothEras(): boolean | undefined {
    return this.#bothEras;
  }

  /** Takes what was known of the server's eras when it last ran. */
  restore(era: Era, bothEras: boolean | undefined): void {
    this.#lastEra = era;
    this.#bothEras = bothEras;
  }

  /** Closes the connections that `isUnused` picks. They open again when they are needed. */
  stopUnused(isUnused: IsUnused, reason: string): void {
    // It is up, so an earlier failure must not show once it has stopped.
    if (this.open.length > 0) this.main.clearFailure();
    const shared = [this.main, this.#legacy].filter((connection) => isUnused(connection));
    const stopping = Promise.all([this.owned.closeIf(isUnused, reason), ...shared.map((each) => each.stop(reason))]);
    this.#stopping.add(stopping);
    void stopping.then(() => this.#stopping.delete(stopping));
    // It may come back upgraded, so its era is negotiated again.
    if (!this.isRunning) this.era = undefined;
  }

  /** Resolves once a server that was stopped has gone: its process may hold a port or a lock that the next one needs. */
  async stopped(): Promise<void> {
    if (this.open.length === 0) await Promise.all(this.#stopping);
  }

  /** The distinct reasons why keys' own connections are failing to start. */
  get startFailures(): string[] {
    const failing = this.#perUser ? [] : this.owned.connections.filter(({ failedToStart }) => failedToStart);
    return [...new Set(failing.map(({ failure }) => String(failure)))];
  }

  /** The open connections that are dedicated to a principal, and whose lists are its own. */
  ownedBy(principalId: string): Connection[] {
    return this.owned.connectionsOf(principalId).flatMap(({ current }) => (current?.owner ? [current] : []));
  }

  /** Adds a hint to the error: a server that runs for one caller but won't start for another may not run twice. */
  withIsolationHint(error: unknown): unknown {
    if (error instanceof LoginRequired || this.open.length === 0) return error;
    const hint = 'Each caller gets a connection of its own. If this server can have only one, set isolation = "shared"';
    return new PosternError("unavailable", `${messageOf(error)}. ${hint}`);
  }

  /** The caller's connection if it is already open, without waiting. Otherwise use `connect`. */
  ready(caller: ResourceSubscriber, params?: Json<JsonObject>): ReconnectingConnection | undefined {
    if (!this.era) return undefined;
    const era = caller.era === "legacy" && this.#bothEras !== false ? "legacy" : this.era;
    const connection = this.#isolates(era) ? this.owned.get(era, caller, params) : this.#shared(era);
    return connection.current && (era === this.era || serves(connection.current, caller, false))
      ? connection
      : undefined;
  }

  /** Chooses the caller's connection, and opens it. */
  async connect(
    caller: ResourceSubscriber,
    isWatching = false,
    params: Json<JsonObject> | undefined = caller.params,
  ): Promise<ReconnectingConnection> {
    const wantsLegacy = caller.era === "legacy" && this.#bothEras !== false;
    // Waking it through the main connection would cost a 2025 caller two processes.
    const skipsMain = wantsLegacy && this.#lastEra === "modern" && !this.#perUser && this.#options.isOnDemand();
    const server = this.era ?? (skipsMain ? "modern" : (await this.main.connect()).negotiated.era);
    if (server === "modern" && caller.era === "legacy" && this.#bothEras !== false) {
      // A missing login or a full pool does not mean that the server lacks the 2025 era.
      const connection = await this.#connect("legacy", caller, params).catch((error: { code?: string }) =>
        error instanceof LoginRequired || error.code === "rate_limited" ? Promise.reject(error) : undefined,
      );
      this.#bothEras ||= connection !== undefined;
      this.#options.onErasKnown();
      if (connection?.current && serves(connection.current, caller, isWatching)) {
        if (skipsMain) this.era ??= server;
        return connection;
      }
      if (skipsMain && !this.era) return this.#connect((await this.main.connect()).negotiated.era, caller, params);
    }
    return this.#connect(server, caller, params);
  }

  async close(reason: string): Promise<void> {
    await Promise.all([this.main, this.#legacy, this.owned].map((part) => part.close(reason)));
  }

  get #needsMain(): boolean {
    return !this.#isServedByOthers && !this.#options.isOnDemand();
  }

  get #isServedByOthers(): boolean {
    return !this.#perUser && this.owned.connections.some((connection) => connection.current ?? connection.opening);
  }

  #shared(era: Era): ReconnectingConnection {
    return era === this.era ? this.main : this.#legacy;
  }

  #isolates(era: Era): boolean {
    const { isolation } = this.#options.settings;
    if (this.#perUser || isolation) return this.#perUser || isolation === "key";
    if (!this.#stateful.has(era) && this.#shared(era).current?.transport.keepsState) this.#stateful.add(era);
    return this.#stateful.has(era);
  }

  /** On a shared connection's first cookie, dedicates it to the key whose call set it. False if that key is unknown. */
  #assignCookie(shared: ReconnectingConnection, connection: Connection): boolean {
    if (this.#perUser || this.#options.settings.isolation) return true;
    const { era } = connection.negotiated;
    const { onlyCaller, onlyUser } = connection.attribution;
    this.#stateful.add(era);
    if (onlyUser === undefined) return true;
    const recipient = onlyUser ? (onlyCaller ?? { principal: onlyUser, era }) : !connection.isReserved && onlyCaller;
    if (recipient && !this.owned.isFull) shared.handOver(this.owned.get(era, recipient), recipient.principal);
    if (shared.current !== connection) return true;
    shared.renew(connection).catch(() => {});
    return false;
  }

  async #connect(era: Era, caller: ResourceSubscriber, params?: Json<JsonObject>): Promise<ReconnectingConnection> {
    const shared = this.#shared(era);
    if (!this.#isolates(era)) await shared.connect();
    if (!this.#isolates(era)) return shared;

    const own = this.owned.get(era, caller, params);
    if (!this.#perUser && !own.current && !own.opening) {
      // With no connection open, go through the main one, so that its backoff and its error apply to this caller.
      if (shared === this.main && !this.#isServedByOthers) await shared.connect();
      await this.#takeOver(shared, own, caller.principal);
    }
    await own.connect();
    this.#suspendShared();
    return own;
  }

  /** Moves a shared connection that is open or opening into a principal's `own`, if no call has been made on it. */
  async #takeOver(shared: ReconnectingConnection, own: ReconnectingConnection, owner: Principal): Promise<void> {
    await shared.opening?.catch(() => {});
    const isUnused = shared.current?.attribution.onlyUser === undefined;
    if (isUnused && !own.current && !own.opening) shared.handOver(own, owner);
  }

  async #openMain(attempt: Cancellation): Promise<Connection> {
    const connection = await this.#options.open(attempt);
    this.era = this.#lastEra = connection.negotiated.era;
    if (connection.transport.keepsState) this.#stateful.add(this.era);
    // Deferred, so that a caller that is waiting to take it over can do so first.
    setImmediate(() => this.#suspendShared());
    return connection;
  }

  #createOwned(era: Era, owner: Principal): ReconnectingConnection {
    const { limits, open, isOnDemand } = this.#options;
    if (this.#perUser)
      return new ReconnectingConnection({ limits, isOnDemand, open: (attempt) => open(attempt, era, owner) });
    const own: ReconnectingConnection = new ReconnectingConnection({
      limits,
      isOnDemand,
      open: async (attempt) => {
        const connection = await open(attempt, era, owner).catch(async (error: unknown) => {
          // If the server can't run twice, an idle connection from the operator's test call may be blocking it.
          const mayBeLocked = !attempt.reason && !(error instanceof LoginRequired) && owner.id !== OPERATOR.id;
          if (mayBeLocked && (await this.owned.closeIdleOf(OPERATOR.id))) return open(attempt, era, owner);
          throw error;
        });
        // The server may have been marked as down meanwhile.
        this.era ??= this.#lastEra;
        setImmediate(() => this.#suspendShared());
        return connection;
      },
      beforeRetry: () => this.#takeOver(era === this.#lastEra ? this.main : this.#legacy, own, owner),
      onDown: (reason, wasStable) => {
        if (this.open.length > 0) this.#options.onDown(reason, owner);
        else if (!this.main.opening) this.main.markDown(reason, wasStable);
      },
    });
    return own;
  }

  #mainDown(reason: string): void {
    if (!this.#perUser && this.owned.connections.some((connection) => connection.current)) return;
    // It may come back upgraded, so its eras are negotiated again.
    this.era = undefined;
    this.#bothEras ||= undefined;
    this.#options.onDown(reason);
  }

  /** Closes the shared connections that nobody needs, now that callers have their own. */
  #suspendShared(): void {
    if (!this.era || this.#perUser || !this.owned.connections.some((connection) => connection.current)) return;
    for (const era of new Set<Era>([this.era, "legacy"])) if (this.#isolates(era)) this.#shared(era).suspend();
  }
}
