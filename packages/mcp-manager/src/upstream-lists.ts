import { Cancellation, type Limits, messageOf, settlesWithin } from "@postern/core";
import { FEATURES, type Feature, LIST_KINDS, type Listing, type ListKind, type Relayed } from "@postern/mcp-wire";
import type { Connection } from "./connection.js";
import { ListingCache } from "./listing-cache.js";
import type { ServerLog } from "./server-log.js";
import { listen } from "./subscriptions.js";

export interface UpstreamListsOptions {
  limits: Limits;
  log: ServerLog;
  kinds: readonly ListKind[];
  onChange(): void;
}

const KIND_OF: Partial<Record<Relayed["method"], ListKind>> = {
  "tools/call": "tools",
  "prompts/get": "prompts",
  "resources/read": "resources",
};

const announcedBy = ({ greeting }: Connection): Feature[] =>
  FEATURES.filter((feature) => greeting.capabilities[feature]?.listChanged);

/**
 * Keeps one upstream's lists current. A stdio server with both eras is two processes, each with lists of its own: what
 * the second adds is offered beside the first's for as long as it runs, and it can't take away or redefine those.
 */
export class UpstreamLists {
  listing: Listing;
  /** Set once the second process has announced a change. */
  second: { connection: Connection; cache: ListingCache } | undefined;
  readonly #options: UpstreamListsOptions;
  readonly #main: ListingCache;

  constructor(options: UpstreamListsOptions) {
    this.#options = options;
    this.#main = this.#newCache();
    this.listing = this.#main.listing;
  }

  get problems(): string[] {
    return this.#main.problems;
  }

  /** Reads everything from a new main connection, once its changes will be heard. */
  async load(connection: Connection, attempt: Cancellation): Promise<void> {
    await attempt.race(this.#listenForChanges(connection));
    await this.#main.load(connection, attempt);
  }

  /** The reads that are under way, if there are any. */
  reading(feature: Feature): Promise<void> | undefined {
    const [first, second] = [this.#main.reading(feature), this.second?.cache.reading(feature)];
    return second ? second.then(() => first) : first;
  }

  announce(feature: Feature, main: Connection): void {
    this.#main.announce(feature, main);
  }

  announceOfSecond(feature: Feature, connection: Connection): void {
    if (this.second?.connection !== connection) {
      this.second = { connection, cache: this.#newCache() };
      void connection.closed.then(() => {
        if (this.second?.connection !== connection) return;
        this.second = undefined;
        this.#merge();
      });
    }
    this.second.cache.announce(feature, connection);
  }

  /** The second process, if the request names something that only it has. */
  onlySecondHas({ method, params }: Relayed): Connection | undefined {
    const kind = KIND_OF[method];
    const name = String((params.get("name") ?? params.get("uri"))?.value);
    if (!kind || this.#main.listing[kind].has(name)) return undefined;
    return this.second?.cache.listing[kind].has(name) ? this.second.connection : undefined;
  }

  /** For when announcements may have been missed. */
  refreshAnnounced(main: Connection): void {
    for (const feature of announcedBy(main)) this.#main.refresh(feature, main);
  }

  refreshUnannounced(feature: Feature, main: Connection | undefined): void {
    const offered = main?.greeting.capabilities[feature];
    const reachesUs = main?.greeting.era === "modern" || main?.transport.continuous;
    if (main && offered && !(offered.listChanged && reachesUs)) this.#main.refresh(feature, main);
  }

  #newCache(): ListingCache {
    return new ListingCache(this.#options.limits, () => this.#merge(), this.#options.kinds);
  }

  #merge(): void {
    this.listing = this.#main.listing;
    for (const kind of LIST_KINDS) {
      const own = this.listing[kind];
      const added = [...(this.second?.cache.listing[kind] ?? [])].filter(([name]) => !own.has(name));
      if (added.length > 0) this.listing = { ...this.listing, [kind]: new Map([...own, ...added]) };
    }
    this.#options.onChange();
  }

  async #listenForChanges(connection: Connection): Promise<void> {
    const announced = announcedBy(connection);
    if (connection.greeting.era === "legacy" || announced.length === 0) return;
    const filter = Object.fromEntries(announced.map((feature) => [`${feature}ListChanged`, true]));
    const listening = listen(connection, filter, new Cancellation(), () => this.refreshAnnounced(connection));
    await settlesWithin(
      listening.catch((error) => this.#options.log.add("gateway", messageOf(error))),
      2000,
    );
  }
}
