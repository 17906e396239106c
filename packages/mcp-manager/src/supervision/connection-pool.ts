import { PosternError, type Principal } from "@postern/core";
import { canBeAsked, type Era, type Json, type JsonObject, type ResourceSubscriber } from "@postern/mcp-wire";
import { type Client, clientOf } from "../client/attribution.js";
import type { StateLoss } from "../client/state-loss.js";
import type { Limits } from "../limits.js";
import type { ReconnectingConnection } from "./reconnecting-connection.js";

/** The most connections per key and era to one server. Past that, a new client takes over the longest idle. */
const MAX_CONNECTIONS_PER_KEY = 8;

/** `ownerId` is absent for a shared connection. */
export type IsUnused = (connection: ReconnectingConnection, ownerId?: string) => boolean;

interface Entry {
  readonly connection: ReconnectingConnection;
  readonly era: Era;
  readonly owner: Principal;
  /** The client that receives this connection's questions. */
  askable: Client | undefined;
}

/** Whether no client that takes questions is using it. */
const isVacant = ({ askable }: Entry): boolean =>
  askable === undefined || (typeof askable !== "string" && askable.hasEnded);

const longestIdle = (entries: readonly Entry[]): Entry | undefined =>
  entries.filter(({ connection }) => connection.idle).sort((a, b) => a.connection.usedAt - b.connection.usedAt)[0];

/**
 * The connections to one upstream that are dedicated to a principal: one for each key and era. A server's question does
 * not say which client it is for, so while several clients of one key take questions, each gets a connection too.
 */
export class ConnectionPool {
  readonly #limits: Limits;
  readonly #create: (era: Era, owner: Principal) => ReconnectingConnection;
  readonly #onClosed: () => void;
  readonly #byPrincipal = new Map<string, Entry[]>();
  readonly #closing = new Set<Promise<void>>();
  /** For each principal whose last connection was closed, what its next one must report. */
  readonly #stateLosses = new Map<string, StateLoss | undefined>();
  #closed = false;

  constructor(limits: Limits, create: (era: Era, owner: Principal) => ReconnectingConnection, onClosed: () => void) {
    this.#limits = limits;
    this.#create = create;
    this.#onClosed = onClosed;
  }

  get connections(): ReconnectingConnection[] {
    return this.#entries.map(({ connection }) => connection);
  }

  get isFull(): boolean {
    return this.#entries.length >= this.#limits.isolated_connections;
  }

  connectionsOf(principalId: string): ReconnectingConnection[] {
    return this.#byPrincipal.get(principalId)?.map(({ connection }) => connection) ?? [];
  }

  /** The caller's connection, which need not be connected yet. `params` are those of its call. */
  get(era: Era, caller: ResourceSubscriber, params?: Json<JsonObject>): ReconnectingConnection {
    const { principal, capabilities } = caller;
    const own = this.#byPrincipal.get(principal.id) ?? [];
    const client = capabilities && canBeAsked(capabilities) ? clientOf(caller, params) : undefined;
    let entry = own.find((each) => each.era === era && (client === undefined || each.askable === client));
    if (!entry) {
      const candidates = own.filter((each) => each.era === era);
      const isFull = candidates.length >= MAX_CONNECTIONS_PER_KEY;
      entry = candidates.find(isVacant) ?? (isFull ? (longestIdle(candidates) ?? candidates[0]) : undefined);
      entry ??= this.#add(era, principal);
      entry.askable = client;
    }
    entry.connection.usedAt = performance.now();
    return entry.connection;
  }

  closeOf(principalId: string): void {
    for (const entry of this.#byPrincipal.get(principalId) ?? []) this.#drop(entry, "its key no longer works");
    this.#stateLosses.delete(principalId);
  }

  closeOfUser(user: string): void {
    for (const entry of this.#entries) if (entry.owner.user === user) this.#drop(entry, "its account was changed");
  }

  /** Closes a principal's open connections that have no call or subscription. Says whether there were any. */
  async closeIdleOf(principalId: string): Promise<boolean> {
    const idle = this.#byPrincipal.get(principalId)?.filter(({ connection }) => connection.current && connection.idle);
    for (const entry of idle ?? []) this.#drop(entry, "another caller needed its place");
    await Promise.all(this.#closing);
    return Boolean(idle?.length);
  }

  /** Closes the connections that `isUnused` picks, and resolves once they are gone. */
  async closeIf(isUnused: IsUnused, reason: string): Promise<void> {
    const unused = this.#entries.filter(({ connection, owner }) => isUnused(connection, owner.id));
    if (unused.length === 0) return;
    // The open ones go last, since it is a principal's last connection whose loss is reported.
    unused.sort((a, b) => Number(Boolean(a.connection.current)) - Number(Boolean(b.connection.current)));
    for (const entry of unused) this.#drop(entry, reason);
    await Promise.all(this.#closing);
  }

  /** A key's first connection is kept for `keepMs`. Its others close soon after their sessions have left. */
  closeUnused(keepMs: number): void {
    for (const entry of this.#entries.filter(({ connection }) => connection.idle)) {
      const first = this.#byPrincipal.get(entry.owner.id)?.find(({ era }) => era === entry.era);
      const unusedFor = performance.now() - entry.connection.lastUsedAt;
      const isAbandoned = entry !== first && isVacant(entry);
      if (unusedFor > (isAbandoned ? this.#limits.health_interval : keepMs)) this.#drop(entry, "it was not being used");
    }
  }

  async close(reason: string): Promise<void> {
    this.#closed = true;
    for (const entry of this.#entries) this.#drop(entry, reason);
    await Promise.all(this.#closing);
  }

  get #entries(): Entry[] {
    return [...this.#byPrincipal.values()].flat();
  }

  #add(era: Era, owner: Principal): Entry {
    if (this.#closed) throw new PosternError("unavailable", "it has been stopped");
    this.#makeRoom();
    const entry = { connection: this.#create(era, owner), era, owner, askable: undefined };
    entry.connection.stateLoss = this.#stateLosses.get(owner.id);
    this.#stateLosses.delete(owner.id);
    this.#byPrincipal.set(owner.id, [...(this.#byPrincipal.get(owner.id) ?? []), entry]);
    return entry;
  }

  #makeRoom(): void {
    if (!this.isFull) return;
    const entries = this.#entries;
    const spare = longestIdle(entries.filter(({ connection }) => !connection.current)) ?? longestIdle(entries);
    if (spare) return this.#drop(spare, "another caller needed its place");
    const message = `All of this server's connections are in use (limits.isolated_connections is ${this.#limits.isolated_connections}).`;
    throw new PosternError("rate_limited", message, { retryAfterSeconds: 1 });
  }

  #drop(entry: Entry, reason: string): void {
    const rest = this.#byPrincipal.get(entry.owner.id)?.filter((other) => other !== entry) ?? [];
    if (rest.length > 0) this.#byPrincipal.set(entry.owner.id, rest);
    else this.#byPrincipal.delete(entry.owner.id);
    const closing = entry.connection.close(reason);
    if (rest.length === 0) this.#stateLosses.set(entry.owner.id, entry.connection.stateLoss);
    this.#closing.add(closing);
    void closing.then(() => {
      this.#closing.delete(closing);
      this.#onClosed();
    });
  }
}
