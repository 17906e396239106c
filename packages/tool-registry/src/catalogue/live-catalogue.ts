import { isDeepStrictEqual } from "node:util";
import { type Logger, messageOf, PosternError } from "@postern/core";
import { type Listing, Scrubber } from "@postern/mcp-wire";
import { OverrideNames, type ServerNaming } from "../overrides/override-names.js";
import type { PinPolicy } from "../pipeline/call-policy.js";
import { NamespacedServer } from "../sources/namespaced-server.js";
import { SEARCH_TOOL_NAMES } from "../sources/search-tools.js";
import { checkSource, type ToolSource } from "../sources/tool-source.js";
import type { UpstreamServer } from "../sources/upstream-server.js";
import type { PatternRunner } from "../validation/pattern-runner.js";
import { CatalogueSnapshot } from "./snapshot.js";
import { switchNameOf, type Tool } from "./tool.js";

export interface LiveCatalogueOptions {
  pins: PinPolicy;
  patterns: PatternRunner;
  logger: Logger;
}

/** What one source gave when it was last asked. */
interface Offer {
  tools: readonly Tool[];
  servers: readonly UpstreamServer[];
  secrets: readonly string[];
  /** Why listing the source failed. Its previous tools and servers are then kept. */
  failure?: string;
}

/** Changes that come this close together are announced as one. */
const NOTICE_DELAY_MS = 25;
const NO_OFFER: Offer = { tools: [], servers: [], secrets: [] };

/** A tool whose definition holds no secret stays the same object, so that clients are not told of a change. */
function withoutSecrets(tools: readonly Tool[], scrubber: Scrubber): Tool[] {
  return tools.map((tool) => {
    const definition = scrubber.json(tool.definition);
    return definition === tool.definition ? tool : { ...tool, definition };
  });
}

/** Merges what the sources offer into a snapshot, and makes a new one when any of them announces a change. */
export class LiveCatalogue {
  /** When a server was last added. Lists wait briefly after that, for it to connect. */
  gainedServerAt = 0;
  readonly #options: LiveCatalogueOptions;
  /** In the order added. The earlier source wins a name clash. */
  readonly #offers = new Map<ToolSource, { offer: Offer; isStale: boolean }>();
  readonly #namespaced = new WeakMap<Listing, NamespacedServer>();
  readonly #listeners = new Set<(earlier: CatalogueSnapshot[]) => void>();
  /** The earlier snapshots that a client may have seen since the listeners were last told. */
  readonly #superseded: CatalogueSnapshot[] = [];
  #snapshot = new CatalogueSnapshot({
    ownTools: [],
    servers: [],
    secrets: [],
    problems: [],
    classify: (tool) => tool,
    names: new OverrideNames([], new Map()),
  });
  #classify = this.#snapshot.classify;
  #switches: ReadonlyMap<string, unknown> = new Map();
  /** The names of the switches that are enforced. */
  #switchedOff: ReadonlySet<string> = new Set();
  #isStale = false;
  #isClosed = false;
  #notice: NodeJS.Timeout | undefined;

  constructor(options: LiveCatalogueOptions) {
    this.#options = options;
  }

  get snapshot(): CatalogueSnapshot {
    if (this.#isStale) this.#rebuild();
    return this.#snapshot;
  }

  get sources(): ToolSource[] {
    return [...this.#offers.keys()];
  }

  async add(source: ToolSource): Promise<void> {
    checkSource(source);
    const state = { offer: NO_OFFER, isStale: false };
    const announce = (): void => {
      state.isStale = true;
      this.invalidate();
    };
    this.#offers.set(source, state);
    try {
      await source.open?.(announce);
    } catch (cause) {
      if (cause instanceof PosternError) throw cause;
      throw new PosternError(
        "unavailable",
        `The tool source "${source.name}" could not be opened: ${messageOf(cause)}`,
        { cause },
      );
    }
    announce();
  }

  classifyWith(classify: (tool: Tool) => Tool): void {
    this.#classify = classify;
    this.invalidate();
  }

  /** Replaces the tools that are switched off. A switch that is not `enforced` leaves a stored tool to its own setting. */
  disable(switches: ReadonlyMap<string, { enforced: boolean }>): void {
    const names = new Set([...switches].flatMap(([name, { enforced }]) => (enforced ? [name] : [])));
    const isAnyRemoved = [...this.#switches.keys()].some((name) => !switches.has(name));
    this.#switches = switches;
    if (!isDeepStrictEqual(names, this.#switchedOff)) this.#switchedOff = names;
    else if (!isAnyRemoved) return;
    this.invalidate();
  }

  /** The source, other than `asker`, that has a tool of this name, even a disabled one. */
  sourceOfTool(name: string, asker: ToolSource): string | undefined {
    if (SEARCH_TOOL_NAMES.includes(name)) return "tool search";
    const claim = this.snapshot.names.claims.get(name);
    if (claim) return `the override of "${claim.tool}" of "${claim.server}"`;
    return this.sources.find(
      (source) => source !== asker && this.#offerOf(source).tools.some((tool) => tool.name === name),
    )?.name;
  }

  invalidate(): void {
    this.#isStale = true;
    if (!this.#isClosed) this.#notice ??= setTimeout(() => this.announce(), NOTICE_DELAY_MS).unref();
  }

  /** Notifies the listeners of pending changes at once, without the usual delay. */
  announce(): void {
    clearTimeout(this.#notice);
    this.#notice = undefined;
    if (this.#isStale) this.#rebuild();
    const earlier = this.#superseded.splice(0);
    if (earlier.length > 0) for (const listener of this.#listeners) listener(earlier);
  }

  onChange(listener: (earlier: CatalogueSnapshot[]) => void): void {
    this.#listeners.add(listener);
  }

  /** Closes the sources. Nothing is announced after this. */
  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#notice);
    this.#listeners.clear();
    const closing = this.sources.map(async (source) => {
      try {
        await source.close?.();
      } catch (error) {
        const problem = `${source.name} could not be closed: ${messageOf(error)}`;
        this.#options.logger.warn({}, this.#snapshot.secrets.all.text(problem));
      }
    });
    await Promise.all(closing);
  }

  #offerOf(source: ToolSource): Offer {
    const state = this.#offers.get(source) as { offer: Offer; isStale: boolean };
    if (!state.isStale) return state.offer;
    state.isStale = false;
    try {
      // Secrets are read first, so that tools kept after a failure are still scrubbed with the current ones.
      const given = source.secrets?.() ?? [];
      const secrets = (typeof given === "string" ? [given] : [...given]).filter(Boolean);
      state.offer = { ...state.offer, secrets };
      const [tools, servers] = [source.tools?.() ?? [], source.servers?.() ?? []];
      // A promise is refused below. This keeps its rejection from going unhandled and ending the process.
      void Promise.allSettled([tools, servers]);
      if (!Array.isArray(tools) || !tools.every((tool) => tool?.invoke))
        throw new Error("tools() must return a list of tools made with defineTool, and not a promise");
      if (!Array.isArray(servers)) throw new Error("servers() must return a list, and not a promise");
      state.offer = { tools: withoutSecrets(tools, new Scrubber(secrets)), servers, secrets };
    } catch (error) {
      state.offer = { ...state.offer, failure: `${source.name} could not be listed: ${messageOf(error)}` };
    }
    return state.offer;
  }

  /** Merges the sources' tools. A later tool with a taken name is dropped, so it can't inherit grants and rules. */
  #mergeTools(problems: string[]): Tool[] {
    const holders = new Map<string, string>();
    return this.sources.flatMap((source) =>
      this.#offerOf(source).tools.filter(({ name }) => {
        const holder = holders.get(name);
        if (holder) problems.push(`The tool "${name}" of ${source.name} is left out: that name belongs to ${holder}.`);
        else holders.set(name, source.name);
        return !holder;
      }),
    );
  }

  #namespace(
    upstream: UpstreamServer,
    listing: Listing,
    naming: ServerNaming,
    before?: NamespacedServer,
  ): NamespacedServer {
    const pinned = this.#options.pins.vet(upstream, listing);
    const unchanged = before?.listing === listing && before.settings === upstream.settings && before.pinned === pinned;
    const switchedOff = this.#switchedOff;
    if (unchanged && before.switchedOff === switchedOff && isDeepStrictEqual(before.naming, naming)) return before;
    return new NamespacedServer(upstream, listing, pinned, this.#options.patterns, { before, naming, switchedOff });
  }

  #rebuild(): void {
    this.#isStale = false;
    const before = this.#snapshot;
    const offers = this.sources.map((source) => this.#offerOf(source));
    const problems = offers.flatMap(({ failure }) => failure ?? []);
    const previous = new Map(before.servers.map((server) => [server.upstream, server]));
    const upstreams = offers.flatMap(({ servers }) => servers);
    if (upstreams.some((upstream) => !previous.has(upstream))) this.gainedServerAt = performance.now();

    const ownTools = this.#mergeTools(problems).map((tool) =>
      (tool.isStored ? this.#switchedOff : this.#switches).has(switchNameOf(tool)) ? { ...tool, enabled: false } : tool,
    );
    const { pins } = this.#options;
    const names = new OverrideNames(ownTools, new Map(upstreams.map((each) => [each, pins.vet(each, each.listing)])));
    const servers = upstreams.map((each) => this.#namespace(each, each.listing, names.of(each), previous.get(each)));
    const secrets = offers.flatMap((offer) => offer.secrets);
    const parts = { ownTools, servers, names, secrets, problems, classify: this.#classify };
    this.#snapshot = new CatalogueSnapshot(parts).inherit(before);
    this.#superseded.push(before);
    for (const common of servers) {
      for (const [principalId, listing] of common.upstream.ownListings) {
        const own = this.#namespace(common.upstream, listing, common.naming, this.#namespaced.get(listing) ?? common);
        this.#namespaced.set(listing, own);
        this.#snapshot.addOwnServer(principalId, own);
      }
    }
    for (const problem of this.#snapshot.problems.filter((each) => !before.problems.includes(each)))
      this.#options.logger.warn({}, problem);
  }
}
