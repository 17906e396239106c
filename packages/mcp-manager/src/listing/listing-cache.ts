import { isDeepStrictEqual } from "node:util";
import { type Cancellation, messageOf, settlesWithin, withTimeout } from "@postern/core";
import { type Feature, LIST_KINDS, LISTS, type Listing, type ListKind, type ListRead } from "@postern/mcp-wire";
import type { Connection } from "../client/connection.js";
import type { Limits } from "../limits.js";
import { fetchList } from "./fetch-list.js";

/** However often a server announces changes, each of its lists is read at most this often. */
const MIN_INTERVAL_MS = 500;

/** A read is expected within three times the last read's duration, or within this if that is longer. */
const MIN_EXPECTED_MS = 300;

export interface ListingCacheOptions {
  limits: Limits;
  kinds: readonly ListKind[];
  /** `differs` is false where the server announced a change, and its list reads the same. */
  onChange(feature?: Feature, differs?: boolean): void;
  /** Called after a list is read. True if the result belongs to another cache, and must be discarded here. */
  isDiverted?(feature: Feature, connection: Connection): boolean;
}

interface Refresh {
  running?: ListRead;
  /** How long the last read that succeeded took. */
  tookMs?: number;
  /** The connection for the next read, if a change has been announced since the last read began. */
  due?: Connection;
  cooldown?: NodeJS.Timeout;
  /** The server announced a change, so clients are notified even if the list turns out the same. */
  announced?: boolean;
}

function same(a: Listing[ListKind], b: Listing[ListKind]): boolean {
  return a.size === b.size && [...a].every(([key, item]) => b.get(key)?.text === item.text);
}

const NOTHING: Listing = {
  tools: new Map(),
  prompts: new Map(),
  resources: new Map(),
  resourceTemplates: new Map(),
  capabilities: {},
  instructions: undefined,
  complete: false,
};

/** Caches a server's tools, prompts and resources. They are kept while it is down, and read again when it changes. */
export class ListingCache {
  /** Replaced on a change, and never altered. */
  listing: Listing;
  readonly #options: ListingCacheOptions;
  readonly #problems = new Map<ListKind, string[]>();
  readonly #refreshes: Record<Feature, Refresh> = { tools: {}, prompts: {}, resources: {} };
  #reads = 0;

  constructor(options: ListingCacheOptions, listing: Listing = NOTHING) {
    this.#options = options;
    this.listing = listing;
  }

  get problems(): string[] {
    return [...new Set([...this.#problems.values()].flat())];
  }

  get isReading(): boolean {
    return this.#reads > 0 || Object.values(this.#refreshes).some(({ due }) => due && !due.closeReason);
  }

  /** Takes stored lists. Those that are unchanged stay the same objects, so that clients are not told of a change. */
  restore(stored: Listing, problems: string[]): void {
    const kept = LIST_KINDS.filter((kind) => same(this.listing[kind], stored[kind]));
    const listing = { ...stored, ...Object.fromEntries(kept.map((kind) => [kind, this.listing[kind]])) };
    this.#problems.clear();
    this.#problems.set("tools", problems);
    if (kept.length === LIST_KINDS.length && isDeepStrictEqual(this.listing, listing)) return;
    this.listing = listing;
    this.#options.onChange();
  }

  /** Reads everything from a new connection. Rejects only if its tools can't be read. */
  async load(connection: Connection, deadline: Cancellation): Promise<void> {
    const others = this.loadAllButTools(connection);
    await this.#read(connection, "tools", deadline);
    const { capabilities, instructions } = connection.negotiated;
    const described = { ...this.listing, capabilities, instructions, complete: true };
    if (!isDeepStrictEqual(this.listing, described)) this.listing = described;
    this.#options.onChange();
    await others;
    this.#options.onChange();
  }

  /** Resolves early if the server is slow, while the reads go on. */
  loadAllButTools(connection: Connection): Promise<unknown> {
    const reads = (["prompts", "resources"] as const).map((feature) => this.#readOrReport(connection, feature));
    return settlesWithin(Promise.all(reads), this.#options.limits.connect_timeout / 4);
  }

  announce(feature: Feature, connection: Connection): void {
    this.#refreshes[feature].announced = true;
    this.refresh(feature, connection);
  }

  /** Reads a feature's lists again: at once, or after the cooldown if they have just been read. */
  refresh(feature: Feature, connection: Connection): void {
    const refresh = this.#refreshes[feature];
    refresh.due = connection;
    if (refresh.running || refresh.cooldown) return;
    refresh.due = undefined;
    const done = this.#readOrReport(connection, feature).then(() => {
      refresh.running = undefined;
      refresh.cooldown = setTimeout(() => {
        refresh.cooldown = undefined;
        if (refresh.due) this.refresh(feature, refresh.due);
      }, MIN_INTERVAL_MS).unref();
    });
    refresh.running = { done, expectedBy: performance.now() + Math.max(MIN_EXPECTED_MS, 3 * (refresh.tookMs ?? 0)) };
  }

  /** The read that is under way, if there is one. */
  reading(feature: Feature): ListRead | undefined {
    return this.#refreshes[feature].running;
  }

  async #readOrReport(connection: Connection, feature: Feature): Promise<void> {
    this.#reads++;
    try {
      await withTimeout(this.#options.limits, "connect_timeout", (deadline) =>
        this.#read(connection, feature, deadline),
      );
    } catch (thrown) {
      if (!connection.closeReason)
        this.#problems.set(feature, [`Its ${feature} could not be read: ${messageOf(thrown)}`]);
    } finally {
      this.#reads--;
    }
  }

  async #read(connection: Connection, feature: Feature, deadline: Cancellation): Promise<void> {
    const { kinds, isDiverted, onChange } = this.#options;
    const refresh = this.#refreshes[feature];
    const [announced, startedAt] = [refresh.announced, performance.now()];
    refresh.announced = false;
    for (const kind of kinds.filter((kind) => LISTS[kind].feature === feature)) {
      const { items, problems } = await fetchList(connection, kind, deadline);
      if (isDiverted?.(feature, connection)) return;
      this.#problems.set(kind, problems);
      const differs = !same(this.listing[kind], items);
      if (!announced && !differs) continue;
      this.listing = { ...this.listing, [kind]: items };
      onChange(feature, differs);
    }
    refresh.tookMs = performance.now() - startedAt;
  }
}
