import { type Cancellation, type Limits, messageOf, settlesWithin, withTimeout } from "@postern/core";
import { type Feature, LISTS, type Listing, type ListKind } from "@postern/mcp-wire";
import type { Connection } from "./connection.js";
import { fetchList } from "./listing.js";

/** However often a server announces changes, each of its lists is read at most this often. */
const SHORTEST_INTERVAL_MS = 500;

interface Refresh {
  running?: Promise<void>;
  /** Where to read from next, if a change has been announced since the last read began. */
  due?: Connection;
  cooling?: NodeJS.Timeout;
  /** The server said that it changed, which clients are told even if it reads the same. */
  announced?: boolean;
}

function same(a: Listing[ListKind], b: Listing[ListKind]): boolean {
  return a.size === b.size && [...a].every(([key, item]) => b.get(key)?.text === item.text);
}

/** What one upstream offers, kept while it is down and read again when it changes. */
export class ListingCache {
  /** Replaced on a change, and never altered. */
  listing: Listing = {
    tools: new Map(),
    prompts: new Map(),
    resources: new Map(),
    resourceTemplates: new Map(),
    capabilities: {},
    instructions: undefined,
    complete: false,
  };
  readonly #limits: Limits;
  readonly #onChange: () => void;
  readonly #kinds: readonly ListKind[];
  readonly #problems = new Map<ListKind, string[]>();
  readonly #refreshes: Record<Feature, Refresh> = { tools: {}, prompts: {}, resources: {} };

  constructor(limits: Limits, onChange: () => void, kinds: readonly ListKind[]) {
    this.#kinds = kinds;
    this.#limits = limits;
    this.#onChange = onChange;
  }

  get problems(): string[] {
    return [...new Set([...this.#problems.values()].flat())];
  }

  /** Reads everything from a new connection. Without its tools it is of no use; other lists may fail. */
  async load(connection: Connection, deadline: Cancellation): Promise<void> {
    const others = (["prompts", "resources"] as const).map((feature) => this.#readOrReport(connection, feature));
    await this.#read(connection, "tools", deadline);
    const { capabilities, instructions } = connection.greeting;
    this.listing = { ...this.listing, capabilities, instructions, complete: true };
    this.#onChange();
    await settlesWithin(Promise.all(others), this.#limits.connect_timeout / 4);
    this.#onChange();
  }

  announce(feature: Feature, connection: Connection): void {
    this.#refreshes[feature].announced = true;
    this.refresh(feature, connection);
  }

  /** Reads a feature's lists again: at once if they have not just been read, and else once, soon. */
  refresh(feature: Feature, connection: Connection): void {
    const refresh = this.#refreshes[feature];
    refresh.due = connection;
    if (refresh.running || refresh.cooling) return;
    refresh.due = undefined;
    refresh.running = this.#readOrReport(connection, feature).then(() => {
      refresh.running = undefined;
      refresh.cooling = setTimeout(() => {
        refresh.cooling = undefined;
        if (refresh.due) this.refresh(feature, refresh.due);
      }, SHORTEST_INTERVAL_MS).unref();
    });
  }

  /** The read that is under way, if there is one. */
  reading(feature: Feature): Promise<void> | undefined {
    return this.#refreshes[feature].running;
  }

  async #readOrReport(connection: Connection, feature: Feature): Promise<void> {
    try {
      await withTimeout(this.#limits, "connect_timeout", (deadline) => this.#read(connection, feature, deadline));
    } catch (thrown) {
      if (!connection.closeReason)
        this.#problems.set(feature, [`Its ${feature} could not be read: ${messageOf(thrown)}`]);
    }
  }

  async #read(connection: Connection, feature: Feature, deadline: Cancellation): Promise<void> {
    const { announced } = this.#refreshes[feature];
    this.#refreshes[feature].announced = false;
    for (const kind of this.#kinds.filter((kind) => LISTS[kind].feature === feature)) {
      const { items, problems } = await fetchList(connection, kind, deadline);
      this.#problems.set(kind, problems);
      if (!announced && same(this.listing[kind], items)) continue;
      this.listing = { ...this.listing, [kind]: items };
      this.#onChange();
    }
  }
}
