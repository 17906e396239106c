import { setImmediate as nextTurn } from "node:timers/promises";
import { onlyReads, PosternError, type Principal, settlesWithin } from "@postern/core";
import type { Listing } from "@postern/mcp-wire";
import { grantsOf } from "@postern/scopes";
import { Catalogue } from "./catalogue/catalogue.js";
import type { Pinning } from "./pipeline/call-policy.js";
import { Mount } from "./sources/namespaced-server.js";
import { Offering } from "./catalogue/scoped-catalogue.js";
import type { PatternRunner } from "./validation/patterns.js";
import { Pipeline, type PipelineOptions } from "./pipeline/pipeline.js";
import type { Source } from "./sources/mcp-server.js";
import type { Tool } from "./catalogue/tool.js";
import { type Sight, sightOf, View } from "./catalogue/view.js";
import { narrowed, type VirtualServer } from "../../toolkits/src/virtual-servers.js";

export interface RegistryOptions extends PipelineOptions {
  patterns: PatternRunner;
  pins: Pinning;
  /** The operator's word on tools' effects: the same function until that changes. */
  classifier(): (tool: Tool) => Tool;
  /** Credentials that may be injected, to be kept out of the audit log. */
  secrets(): string[];
  /** In-process tools and toolkits' tools. */
  tools(): readonly Tool[];
  /** In the order that decides a clash of names. */
  sources(): readonly Source[];
}

/** Changes that come this close together are announced as one. */
const NOTICE_DELAY_MS = 25;
const MOST_CACHED_VIEWS = 64;
/** A report on a server compiles its schemas to find the bad ones, but this is all that it may add to an answer. */
const REPORT_BUDGET_MS = 1000;

const BLIND: Sight = { signature: "", tool: () => false, server: () => false };

/** Keeps the catalogue current, and runs every call. */
export class Registry {
  /** All that each principal is granted. */
  readonly everything: Offering;
  readonly #options: RegistryOptions;
  readonly #pipeline: Pipeline;
  readonly #sights = new WeakMap<Principal, Sight>();
  readonly #ownMounts = new WeakMap<Listing, Mount>();
  readonly #views = new Map<string, View>();
  readonly #listeners = new Set<(earlier: Catalogue[]) => void>();
  #catalogue = new Catalogue([], []);
  /** Those that a client may have seen since the last notice. */
  readonly #superseded: Catalogue[] = [];
  #stale = true;
  #open = false;
  #startedAt = 0;
  #notice: NodeJS.Timeout | undefined;

  constructor(options: RegistryOptions) {
    this.#options = options;
    this.#pipeline = new Pipeline(options);
    this.everything = this.#offering((principal) => this.#sightOf(principal));
  }

  get catalogue(): Catalogue {
    if (this.#stale) this.#rebuild();
    return this.#catalogue;
  }

  /** Starts announcing changes. Until then the tools and sources may still be loading, and are not asked for. */
  open(): void {
    this.#open = true;
    this.announce();
  }

  /** What each principal is granted of a virtual server, as that is at the time; nothing, once it has gone. */
  narrowedTo(current: () => VirtualServer | undefined): Offering {
    const known = new WeakMap<Principal, { server: VirtualServer; sight: Sight }>();
    return this.#offering((principal) => {
      const server = current();
      if (!server) return BLIND;
      const last = known.get(principal);
      const sight = last?.server === server ? last.sight : narrowed(this.#sightOf(principal), server);
      if (sight !== last?.sight) known.set(principal, { server, sight });
      return sight;
    });
  }

  /** What an agent is granted, with the tools that are its own. `ownTools` must be the same at every call. */
  forAgents({
    ownTools,
    readsOnly,
    bySearch,
  }: {
    ownTools: readonly Tool[];
    readsOnly: boolean;
    bySearch: boolean;
  }): Offering {
    const fits = (tool: Tool): boolean => !readsOnly || onlyReads(tool.effects);
    return this.#offering((principal) => {
      const granted = this.#sightOf(principal);
      const signature = `agent ${readsOnly} ${bySearch} ${granted.signature}`;
      return {
        signature,
        bySearch,
        extras: ownTools.filter(fits),
        tool: (tool) => fits(tool) && granted.tool(tool),
        server: () => false,
      };
    });
  }

  /** To be called when the tools, the sources, or any source's listing or settings have changed. */
  invalidate(): void {
    this.#stale = true;
    if (!this.#open) return;
    this.#notice ??= setTimeout(() => this.announce(), NOTICE_DELAY_MS).unref();
  }

  /** Tells the listeners now of any change that they have yet to hear of. */
  announce(): void {
    clearTimeout(this.#notice);
    this.#notice = undefined;
    if (this.#stale) this.#rebuild();
    const earlier = this.#superseded.splice(0);
    if (earlier.length > 0) for (const listener of this.#listeners) listener(earlier);
  }

  onChange(listener: (earlier: Catalogue[]) => void): void {
    this.#listeners.add(listener);
  }

  mount(serverId: string): Mount | undefined {
    return this.catalogue.mounts.find(({ source }) => source.id === serverId);
  }

  async report(
    serverId: string,
  ): Promise<{ prefix: string; tools: string[]; destructive: string[]; problems: string[] }> {
    const { catalogue } = this;
    const mount = this.mount(serverId);
    if (!mount) return { prefix: "", tools: [], destructive: [], problems: [] };
    const problems = catalogue.problemsOf(mount);
    const deadline = performance.now() + REPORT_BUDGET_MS;
    for (const { ownName, validator } of mount.tools) {
      if (!validator.isCompiled && (await nextTurn().then(() => performance.now() > deadline))) continue;
      if (validator.problem)
        problems.push(`The arguments of "${ownName}" are left to the server to validate: ${validator.problem}`);
    }
    return {
      prefix: mount.prefix,
      destructive: mount.tools.flatMap(({ ownName, definition, enabled, dangerous }) =>
        enabled && !dangerous && definition.get("annotations")?.get("destructiveHint")?.value === true ? [ownName] : [],
      ),
      tools: mount.tools.flatMap((tool) => (catalogue.tool(tool.name) === catalogue.classify(tool) ? [tool.name] : [])),
      problems,
    };
  }

  /** Cancels one principal's calls, or else everyone's. */
  cancelAll(reason: PosternError, principalId?: string): void {
    this.#pipeline.inFlight.cancel(reason, principalId);
  }

  /** Refuses new calls, lets those in flight finish until the deadline, and then cancels them. */
  async close(): Promise<void> {
    const { inFlight } = this.#pipeline;
    const drained = inFlight.drain();
    await settlesWithin(drained, this.#options.limits.shutdown_timeout);
    inFlight.cancel(
      new PosternError("outcome_unknown", "The gateway shut down during the call, so its outcome is unknown."),
    );
    await drained;
    this.#open = false;
    clearTimeout(this.#notice);
  }

  #offering(sightOf: (principal: Principal) => Sight): Offering {
    return new Offering({
      viewFor: (principal) => this.#view(sightOf(principal), principal.id),
      pipeline: this.#pipeline,
      startedAt: () => this.#startedAt,
    });
  }

  #sightOf(principal: Principal): Sight {
    let sight = this.#sights.get(principal);
    if (!sight) {
      sight = sightOf(grantsOf(principal));
      this.#sights.set(principal, sight);
    }
    return sight;
  }

  /** Keys with the same grants share a view, and so the bytes of its lists. */
  #view(sight: Sight, principalId: string): View {
    const catalogue = this.catalogue.variantFor(principalId);
    const key = catalogue === this.#catalogue ? sight.signature : `${principalId}\n${sight.signature}`;
    let view = this.#views.get(key);
    if (!view) {
      if (this.#views.size >= MOST_CACHED_VIEWS) this.#views.delete(this.#views.keys().next().value as string);
      view = new View(catalogue, sight);
      this.#views.set(key, view);
    }
    return view;
  }

  #rebuild(): void {
    const { sources, tools, pins, patterns, secrets, classifier } = this.#options;
    const previous = new Map(this.#catalogue.mounts.map((mount) => [mount.source, mount]));
    const mountOf = (source: Source, listing: Listing, before: Mount | undefined): Mount => {
      const vetted = pins.vet(source, listing);
      const unchanged = before?.listing === listing && before.settings === source.settings && before.vetted === vetted;
      return unchanged ? before : new Mount(source, listing, vetted, patterns, before);
    };
    if (sources().some((source) => !previous.has(source))) this.#startedAt = performance.now();
    const mounts = sources().map((source) => mountOf(source, source.listing, previous.get(source)));
    pins.keepOnly(mounts.map(({ source }) => source.id));
    this.#superseded.push(this.#catalogue);
    this.#catalogue = new Catalogue(tools(), mounts, secrets(), classifier()).inherit(this.#catalogue);
    for (const common of mounts) {
      for (const [principalId, listing] of common.source.ownListings) {
        const mount = mountOf(common.source, listing, this.#ownMounts.get(listing) ?? common);
        this.#ownMounts.set(listing, mount);
        this.#catalogue.addOwnMount(principalId, mount);
      }
    }
    this.#views.clear();
    this.#stale = false;
  }
}
