import { PosternError, type Principal } from "@postern/core";
import { type ClientSession, canBeAsked, type Era, type Watcher } from "@postern/mcp-wire";
import type { Limits } from "./limits.js";
import type { Link } from "./link.js";

/** One key's clients may have this many connections to one server. Past that the idlest gives up its place. */
const MAX_LINKS_PER_KEY = 8;

/** Stands for all of a key's clients that can be asked questions and have no session, since they can't be told apart. */
const SESSIONLESS = "sessionless";

type Client = ClientSession | typeof SESSIONLESS;

interface Entry {
  readonly link: Link;
  readonly era: Era;
  readonly owner: Principal;
  /** The one client here that can be asked questions. */
  askable: Client | undefined;
}

const isVacant = ({ askable }: Entry): boolean => !askable || (askable !== SESSIONLESS && askable.hasLeft);

const longestIdle = (entries: readonly Entry[]): Entry | undefined =>
  entries.filter(({ link }) => link.idle).sort((a, b) => a.link.usedAt - b.link.usedAt)[0];

/**
 * The connections to one upstream that principals have to themselves. A key has one for each era. A question does not
 * say whom it is for, so clients of one key that take questions get one each for as long as they are open together.
 */
export class LinkPool {
  readonly #limits: Limits;
  readonly #create: (era: Era, owner: Principal) => Link;
  readonly #onClosed: () => void;
  readonly #byPrincipal = new Map<string, Entry[]>();
  readonly #closing = new Set<Promise<void>>();
  #closed = false;

  constructor(limits: Limits, create: (era: Era, owner: Principal) => Link, onClosed: () => void) {
    this.#limits = limits;
    this.#create = create;
    this.#onClosed = onClosed;
  }

  get links(): Link[] {
    return this.#entries.map(({ link }) => link);
  }

  get isFull(): boolean {
    return this.#entries.length >= this.#limits.isolated_connections;
  }

  linksOf(principalId: string): Link[] {
    return this.#byPrincipal.get(principalId)?.map(({ link }) => link) ?? [];
  }

  /** The caller's link, which need not be connected yet. */
  get(era: Era, { principal, session, capabilities }: Watcher): Link {
    const own = this.#byPrincipal.get(principal.id) ?? [];
    const client = capabilities && canBeAsked(capabilities) ? (session ?? SESSIONLESS) : undefined;
    let entry = own.find((each) => each.era === era && (!client || each.askable === client));
    if (!entry) {
      const candidates = own.filter((each) => each.era === era);
      const isFull = candidates.length >= MAX_LINKS_PER_KEY;
      entry = candidates.find(isVacant) ?? (isFull ? (longestIdle(candidates) ?? candidates[0]) : undefined);
      entry ??= this.#add(era, principal);
      entry.askable = client;
    }
    entry.link.usedAt = performance.now();
    return entry.link;
  }

  closeOf(principalId: string): void {
    for (const entry of this.#byPrincipal.get(principalId) ?? []) this.#drop(entry, "its key no longer works");
  }

  closeOfUser(user: string): void {
    for (const entry of this.#entries) if (entry.owner.user === user) this.#drop(entry, "its account was changed");
  }

  /** A key's first link waits for that key to come back. The others end with their clients. */
  closeUnused(): void {
    for (const entry of this.#entries.filter(({ link }) => link.idle)) {
      const first = this.#byPrincipal.get(entry.owner.id)?.find(({ era }) => era === entry.era);
      const unusedFor = performance.now() - entry.link.lastUsedAt;
      const isDeserted = entry !== first && isVacant(entry);
      if (unusedFor > (isDeserted ? this.#limits.health_interval : this.#limits.session_timeout))
        this.#drop(entry, "it was not being used");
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
    const entry = { link: this.#create(era, owner), era, owner, askable: undefined };
    this.#byPrincipal.set(owner.id, [...(this.#byPrincipal.get(owner.id) ?? []), entry]);
    return entry;
  }

  #makeRoom(): void {
    if (!this.isFull) return;
    const entries = this.#entries;
    const spare = longestIdle(entries.filter(({ link }) => !link.current)) ?? longestIdle(entries);
    if (spare) return this.#drop(spare, "another caller needed its place");
    const message = `All of this server's connections are in use (limits.isolated_connections is ${this.#limits.isolated_connections}).`;
    throw new PosternError("rate_limited", message, { retryAfterSeconds: 1 });
  }

  #drop(entry: Entry, reason: string): void {
    const rest = this.#byPrincipal.get(entry.owner.id)?.filter((other) => other !== entry) ?? [];
    if (rest.length > 0) this.#byPrincipal.set(entry.owner.id, rest);
    else this.#byPrincipal.delete(entry.owner.id);
    const closing = entry.link.close(reason);
    this.#closing.add(closing);
    void closing.then(() => {
      this.#closing.delete(closing);
      this.#onClosed();
    });
  }
}
