import { setTimeout as sleep } from "node:timers/promises";
import { type Cancellation, messageOf, PosternError, type Principal, withTimeout } from "@postern/core";
import { type Json, type JsonObject, LoginRequired } from "@postern/mcp-wire";
import type { Connection } from "../client/connection.js";
import type { StateLoss } from "../client/state-loss.js";
import { subscribe } from "../client/subscriptions.js";
import type { Limits } from "../limits.js";

export interface ReconnectOptions {
  /** Must release whatever it opened, if it fails or is cancelled. */
  open(cancellation: Cancellation): Promise<Connection>;
  /** Whether to reconnect even though nobody is asking. */
  keepOpen?(): boolean;
  /** Whether it is opened only for calls. Each call then makes an attempt, without waiting out the backoff. */
  isOnDemand?(): boolean;
  /** Awaited before reconnecting in the background. It may supply a connection through `handOver`. */
  beforeRetry?(): Promise<void>;
  onDown?(reason: string, wasStable: boolean): void;
  /** Asked when the server first sets a cookie on the open connection. Says whether to keep cookies. */
  acceptsState?(connection: Connection): boolean;
  limits: Limits;
}

export type UpdateListener = (params: Json<JsonObject>) => void;

interface Watch {
  listeners: Set<UpdateListener>;
  unsubscribe: Promise<() => void>;
}

const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 30_000;
/** A connection that lasted this long was healthy, so its end starts the backoff afresh. */
const STABLE_MS = 10_000;
/** A call waits for the next attempt if it is due this soon. */
const MAX_RETRY_WAIT_MS = 1000;

/** A connection that several principals used holds no one principal's state. */
function stateLostWith({ transport, attribution, stateLoss }: Connection, reason: string): StateLoss | undefined {
  const user = attribution.onlyUser;
  return user && transport.keepsState ? { principalId: user.id, reason } : stateLoss;
}

/** Holds one `Connection` at a time: reopens it with exponential backoff, and restores its resource subscriptions. */
export class ReconnectingConnection {
  current: Connection | undefined;
  /** Why it is down. */
  failure: string | undefined;
  /** Set while it is down because the server wants a login. */
  loginRequired: LoginRequired | undefined;
  /** Whether the last attempt to connect failed, as opposed to an open connection being lost. */
  failedToStart = false;
  /** When it was last given to a caller. */
  usedAt = performance.now();
  /** The attempt to connect that is under way. */
  opening: Promise<Connection> | undefined;
  /** What went with the last connection, for the next one to report. */
  stateLoss: StateLoss | undefined;
  readonly #options: ReconnectOptions;
  readonly #watches = new Map<string, Watch>();
  readonly #unreleased = new Set<Connection>();
  #attemptStartedAt: number | undefined;
  #attempt: Cancellation | undefined;
  #failures = 0;
  #retryAt = 0;
  #retry: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(options: ReconnectOptions) {
    this.#options = options;
  }

  get idle(): boolean {
    return !this.current?.busy && !this.opening && this.#watches.size === 0;
  }

  get isWatched(): boolean {
    return this.#watches.size > 0;
  }

  get lastUsedAt(): number {
    return Math.max(this.usedAt, this.current?.usedAt ?? 0);
  }

  /** Whether the attempt under way has passed `limits.connect_timeout`. It may go on until `limits.start_timeout`. */
  get isSlow(): boolean {
    return performance.now() - (this.#attemptStartedAt ?? Number.NaN) >= this.#options.limits.connect_timeout;
  }

  /** The open connection, or else one connection attempt that concurrent callers share. */
  async connect(): Promise<Connection> {
    if (this.current) return this.current;
    if (this.#closed) throw new PosternError("unavailable", "it has been stopped");
    // No backoff for a server that wants a login: it is up, and the user may have logged in since.
    const wait = this.loginRequired || this.#options.isOnDemand?.() ? 0 : this.#retryAt - performance.now();
    if (wait > MAX_RETRY_WAIT_MS) {
      throw new PosternError("unavailable", String(this.failure), { retryAfterSeconds: Math.ceil(wait / 1000) });
    }
    this.opening ??= this.#open(wait).finally(() => {
      this.opening = undefined;
    });
    return this.opening;
  }

  /** Replaces a connection, as when the server has forgotten its session. Calls still running on it may finish. */
  renew(stale: Connection): Promise<Connection> {
    if (this.current === stale) {
      this.current = undefined;
      this.stateLoss = stateLostWith(stale, "it had forgotten its session");
      stale.retire();
    }
    return this.connect();
  }

  /** Moves the open connection to `successor`, unless this one's subscriptions depend on it. */
  handOver(successor: ReconnectingConnection, owner: Principal): void {
    const connection = this.current;
    if (!connection || this.#watches.size > 0 || successor.#closed) return;
    connection.owner = owner;
    this.current = undefined;
    this.#unreleased.delete(connection);
    successor.#adopt(connection);
  }

  /** Closes a connection that is not needed for now, without counting that as a failure. */
  suspend(): void {
    if (this.#watches.size > 0) return;
    this.current?.retire();
    this.current = undefined;
  }

  /** Closes the open connection, and notes the state that goes with it. The next call opens another. */
  async stop(reason: string): Promise<void> {
    const connection = this.current;
    if (!connection) return;
    this.current = undefined;
    this.stateLoss = stateLostWith(connection, reason);
    await connection.close(reason);
  }

  clearFailure(): void {
    this.failure = undefined;
    this.failedToStart = false;
    this.loginRequired = undefined;
  }

  /** Records a failure, and schedules the next attempt. After a stable connection the backoff starts afresh. */
  markDown(reason: string, wasStable = false): void {
    if (this.#closed) return;
    if (wasStable) this.#failures = 0;
    const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** this.#failures++, MAX_BACKOFF_MS);
    this.failure = reason;
    this.#retryAt = performance.now() + backoff;
    this.#options.onDown?.(reason, wasStable);
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => {
      this.#retryAt = 0;
      if (this.#options.keepOpen?.() || this.#watches.size > 0) this.#reconnect().catch(() => {});
    }, backoff).unref();
  }

  /** One subscription at the server serves all who watch that resource. Gives the function that stops watching. */
  async watch(uri: string, listener: UpdateListener): Promise<() => void> {
    const connection = await this.connect();
    const watch = this.#watches.get(uri) ?? { listeners: new Set(), unsubscribe: this.#subscribe(connection, uri) };
    this.#watches.set(uri, watch);
    watch.listeners.add(listener);
    const stop = (): void => {
      if (!watch.listeners.delete(listener) || watch.listeners.size > 0) return;
      this.#watches.delete(uri);
      watch.unsubscribe.then(
        (unsubscribe) => unsubscribe(),
        () => {},
      );
    };
    await watch.unsubscribe.catch((error: unknown) => {
      stop();
      throw error;
    });
    return stop;
  }

  async close(reason: string): Promise<void> {
    this.#closed = true;
    if (this.current) this.stateLoss = stateLostWith(this.current, reason);
    this.current = undefined;
    clearTimeout(this.#retry);
    this.#attempt?.cancel(new PosternError("unavailable", reason));
    await this.opening?.catch(() => {});
    await Promise.all([...this.#unreleased].map((connection) => connection.close(reason)));
  }

  async #reconnect(): Promise<void> {
    if (this.#options.beforeRetry) await this.#options.beforeRetry();
    await this.connect();
  }

  async #open(wait: number): Promise<Connection> {
    let connection: Connection;
    try {
      if (wait > 0) await sleep(wait);
      // A process that is still ending may hold a port or a lock that the next one needs.
      await Promise.all([...this.#unreleased].map((old) => old.closeReason && old.close(old.closeReason)));
      if (this.#closed) throw new PosternError("unavailable", "it has been stopped");
      this.#attemptStartedAt = performance.now();
      connection = await withTimeout(this.#options.limits, "start_timeout", (attempt) => {
        this.#attempt = attempt;
        return this.#options.open(attempt);
      });
    } catch (thrown) {
      this.loginRequired = thrown instanceof LoginRequired ? thrown : undefined;
      this.failedToStart = !this.loginRequired;
      this.markDown(messageOf(thrown));
      throw this.loginRequired ?? new PosternError("unavailable", messageOf(thrown));
    } finally {
      this.#attemptStartedAt = undefined;
    }
    this.#adopt(connection);
    return connection;
  }

  #adopt(connection: Connection): void {
    this.#unreleased.add(connection);
    this.current = this.#closed ? undefined : connection;
    this.clearFailure();
    connection.stateLoss ??= this.stateLoss;
    this.stateLoss = undefined;
    connection.onResourceUpdated = (params) => this.#resourceUpdated(params);
    connection.acceptsState = () => this.current === connection && (this.#options.acceptsState?.(connection) ?? true);
    connection.health.onSessionLost = () => this.current === connection && this.renew(connection).catch(() => {});
    for (const [uri, watch] of this.#watches) {
      watch.unsubscribe = this.#subscribe(connection, uri).catch(() => () => {});
    }
    void connection.closed.then(async (reason) => {
      if (this.current === connection) {
        this.current = undefined;
        this.stateLoss = connection.closedOnCaller ? undefined : stateLostWith(connection, reason);
        this.markDown(reason, performance.now() - connection.openedAt > STABLE_MS);
      }
      await connection.close(reason);
      this.#unreleased.delete(connection);
    });
  }

  /** An update may name a part of the resource that was subscribed to. */
  #resourceUpdated(params: Json<JsonObject>): void {
    const updated = String(params.value.uri);
    for (const [uri, { listeners }] of this.#watches) {
      const within = updated.startsWith(uri) && (uri.endsWith("/") || /^(?:$|[/?#])/.test(updated.slice(uri.length)));
      if (within) for (const listener of listeners) listener(params);
    }
  }

  #subscribe(connection: Connection, uri: string): Promise<() => void> {
    return withTimeout(this.#options.limits, "connect_timeout", (deadline) => subscribe(connection, uri, deadline));
  }
}
