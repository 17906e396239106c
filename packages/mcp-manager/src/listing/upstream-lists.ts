import { Cancellation, messageOf, settlesWithin } from "@postern/core";
import {
  FEATURES,
  type Feature,
  LIST_KINDS,
  type Listing,
  type ListKind,
  type ListRead,
  type Relayed,
} from "@postern/mcp-wire";
import type { Connection } from "../client/connection.js";
import type { ServerLog } from "../client/server-log.js";
import { listen } from "../client/subscriptions.js";
import type { Limits } from "../limits.js";
import type { Definitions } from "./definitions.js";
import { fetchList } from "./fetch-list.js";
import { ListingCache } from "./listing-cache.js";

export interface UpstreamListsOptions {
  limits: Limits;
  log: ServerLog;
  kinds: readonly ListKind[];
  onChange(): void;
  /** A list changed on a dedicated connection. It may have changed for everyone. */
  onOwnChange(feature: Feature): void;
}

/** The lists of one connection, where they may differ from the common ones. */
interface Overlay {
  readonly cache: ListingCache;
  /** The common listing when the cache was made. A list that still equals it tracks the common list. */
  readonly seed: Listing;
}

const KIND_OF: Partial<Record<Relayed["method"], ListKind>> = {
  "tools/call": "tools",
  "prompts/get": "prompts",
  "resources/read": "resources",
};

/** The features whose list changes the server says that it announces. */
const announcedFeatures = ({ negotiated }: Connection): Feature[] =>
  FEATURES.filter((feature) => negotiated.capabilities[feature]?.listChanged);

/**
 * Keeps one upstream's lists current. A list can reveal a caller's state, so the common lists are never read from a
 * dedicated connection, and what such a connection lists is offered only to its owner. A shared stdio server that
 * speaks both eras runs as two processes; items that only the second lists are offered to all while it runs.
 */
export class UpstreamLists {
  listing: Listing;
  /** By principal id, for those whose lists are not the common ones. Replaced on a change. */
  ownListings: ReadonlyMap<string, Listing> = new Map();
  readonly #options: UpstreamListsOptions;
  readonly #common: ListingCache;
  readonly #overlays = new Map<Connection, Overlay>();
  /** The era of the connections from which the common lists are read. */
  #era: Connection["negotiated"]["era"] | undefined;

  constructor(options: UpstreamListsOptions) {
    this.#options = options;
    this.#common = new ListingCache({
      ...options,
      onChange: () => this.#merge(),
      // A caller may have taken the connection over during the read, which makes the list that caller's own.
      isDiverted: (feature, connection) => {
        if (connection.owner) this.#cacheOf(connection).refresh(feature, connection);
        return connection.owner !== undefined;
      },
    });
    this.listing = this.#common.listing;
  }

  get problems(): string[] {
    return this.#common.problems;
  }

  /** What a connection that nobody has used lists. */
  get common(): Listing {
    return this.#common.listing;
  }

  get isReading(): boolean {
    return this.#common.isReading;
  }

  restore({ listing, problems, negotiated }: Definitions): void {
    this.#era = negotiated.era;
    this.#common.restore(listing, problems);
  }

  /** Reads an unused connection in the server's older era. Its tools may differ by era, so they are only returned. */
  async loadOtherEra(connection: Connection, attempt: Cancellation): Promise<Listing["tools"]> {
    const others = attempt.race(this.#common.loadAllButTools(connection));
    const [{ items }] = await Promise.all([fetchList(connection, "tools", attempt), others]);
    return items;
  }

  /** Reads everything from a connection that nobody has used yet, after subscribing to its list changes. */
  async load(connection: Connection, attempt: Cancellation): Promise<void> {
    this.#era = connection.negotiated.era;
    await attempt.race(this.#listenForChanges(connection));
    await this.#common.load(connection, attempt);
  }

  /** The reads under way that bear on what a principal is offered. */
  reading(feature: Feature, principalId: string): ListRead[] {
    const overlays = [...this.#overlays].filter(([{ owner }]) => !owner || owner.id === principalId);
    return [this.#common, ...overlays.map(([, { cache }]) => cache)].flatMap((cache) => cache.reading(feature) ?? []);
  }

  announce(feature: Feature, connection: Connection): void {
    this.#cacheOf(connection).announce(feature, connection);
  }

  refresh(feature: Feature, connection: Connection): void {
    this.#cacheOf(connection).refresh(feature, connection);
  }

  /** Rereads the lists whose changes the server announces, after notifications may have been missed. */
  refreshAnnounced(connection: Connection): void {
    for (const feature of announcedFeatures(connection)) this.refresh(feature, connection);
  }

  /** Reads a feature's lists again if the server would not, or could not, notify us of a change to them. */
  refreshUnannounced(feature: Feature, connection: Connection | undefined): void {
    const offered = connection?.negotiated.capabilities[feature];
    const reachesUs = connection?.negotiated.era === "modern" || connection?.transport.hasBackChannel;
    if (connection && offered && !(offered.listChanged && reachesUs)) this.refresh(feature, connection);
  }

  /** The connection to a two-era shared server's 2025 process, if only that process lists the requested item. */
  secondProcessFor({ method, params }: Relayed): Connection | undefined {
    const kind = this.#overlays.size > 0 && KIND_OF[method];
    if (!kind) return undefined;
    const name = String((params.get("name") ?? params.get("uri"))?.value);
    if (this.#common.listing[kind].has(name)) return undefined;
    return [...this.#overlays].find(([{ owner }, { cache }]) => !owner && cache.listing[kind].has(name))?.[0];
  }

  #cacheOf(connection: Connection): ListingCache {
    if (!connection.owner && connection.negotiated.era === (this.#era ?? connection.negotiated.era))
      return this.#common;
    const known = this.#overlays.get(connection);
    if (known) return known.cache;
    const seed = this.#common.listing;
    const onChange = (feature?: Feature, differs?: boolean): void => {
      this.#merge();
      if (connection.owner && feature && differs) this.#options.onOwnChange(feature);
    };
    const cache = new ListingCache({ ...this.#options, onChange }, seed);
    this.#overlays.set(connection, { cache, seed });
    void connection.closed.then(() => this.#overlays.delete(connection) && this.#merge());
    return cache;
  }

  #merge(): void {
    const own = new Map<string, Listing>();
    this.listing = this.#common.listing;
    for (const [connection, overlay] of this.#overlays) {
      if (!connection.owner) this.listing = this.#overlaid(this.listing, connection, overlay);
    }
    for (const [connection, overlay] of this.#overlays) {
      const id = connection.owner?.id;
      const listing = id && this.#overlaid(own.get(id) ?? this.listing, connection, overlay);
      if (listing && listing !== this.listing) own.set(id, listing);
    }
    this.ownListings = own;
    this.#options.onChange();
  }

  /** Overlays a connection's lists on `under`. Definitions differ by era, so the other era only adds missing items. */
  #overlaid(under: Listing, { negotiated }: Connection, { cache, seed }: Overlay): Listing {
    const changes = LIST_KINDS.flatMap((kind) => {
      const items = cache.listing[kind];
      if (items === seed[kind]) return [];
      if (negotiated.era === this.#era) return [[kind, items]];
      const added = [...items].filter(([name]) => !under[kind].has(name));
      return added.length > 0 ? [[kind, new Map([...under[kind], ...added])]] : [];
    });
    return changes.length > 0 ? { ...under, ...Object.fromEntries(changes) } : under;
  }

  async #listenForChanges(connection: Connection): Promise<void> {
    const announced = announcedFeatures(connection);
    if (connection.negotiated.era === "legacy" || announced.length === 0) return;
    const filter = Object.fromEntries(announced.map((feature) => [`${feature}ListChanged`, true]));
    const listening = listen(connection, filter, new Cancellation(), () => this.refreshAnnounced(connection));
    await settlesWithin(
      listening.catch((error) => this.#options.log.add("gateway", messageOf(error))),
      2000,
    );
  }
}
