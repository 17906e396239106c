import { Scrubber, type Secrets } from "@postern/mcp-wire";
import { describeHolder, type OverrideNames } from "../overrides/override-names.js";
import { overrideProblems } from "../overrides/override-problems.js";
import { SearchIndex } from "../search/search-index.js";
import type { Item, NamespacedServer } from "../sources/namespaced-server.js";
import { defaultPrefix } from "./names.js";
import { patternWarnings } from "./pattern-warnings.js";
import type { Tool } from "./tool.js";

interface SnapshotParts {
  /** The tools that come from no MCP server. Their names are unique. */
  ownTools: readonly Tool[];
  servers: readonly NamespacedServer[];
  /** The secrets that the sources give. */
  secrets: readonly string[];
  problems: readonly string[];
  names: OverrideNames;
  classify(tool: Tool): Tool;
}

/** All tools, prompts and servers at one moment, before any grants. Names are looked up here, never parsed. */
export class CatalogueSnapshot {
  readonly ownTools: readonly Tool[];
  readonly servers: readonly NamespacedServer[];
  /** The enabled tools, each once, in a stable order. */
  readonly tools: Tool[] = [];
  readonly prompts: Item[] = [];
  /** Every credential of every source, server and tool. */
  readonly secrets: Secrets;
  /** Sources that failed, and tools of theirs that were left out. */
  readonly problems: string[];
  readonly names: OverrideNames;
  /** Applies the `[[classify]]` overrides to a tool's effects and trust. */
  readonly classify: (tool: Tool) => Tool;
  readonly #toolsByName = new Map<string, Tool>();
  readonly #promptsByName = new Map<string, Item>();
  readonly #clashes = new Map<NamespacedServer, string[]>();
  /** By principal id: its own listings of servers, and the lazily built snapshot that includes them. */
  readonly #variants = new Map<string, { servers: NamespacedServer[]; catalogue?: CatalogueSnapshot }>();
  readonly #parts: SnapshotParts;
  #renamed: Map<string, Tool> | undefined;
  #index: Promise<SearchIndex<Tool>> | undefined;

  /** Where two things want one name, the gateway's own tools win, and then the server that comes first. */
  constructor(parts: SnapshotParts) {
    const { ownTools, servers } = parts;
    this.#parts = parts;
    this.classify = parts.classify;
    this.names = parts.names;
    this.ownTools = ownTools;
    this.servers = servers;
    const backends = [...ownTools, ...servers.map(({ upstream }) => upstream)];
    const known = new Scrubber([
      ...parts.secrets,
      ...backends.flatMap(({ secrets }) => secrets?.credentials.secrets ?? []),
    ]);
    this.secrets = { all: known, credentials: known };
    this.problems = parts.problems.map((problem) => known.text(problem));
    for (const tool of ownTools) if (tool.enabled && this.#keepsItsNames(tool, this.problems)) this.#addTool(tool);
    for (const server of servers) this.#addServer(server);
    // Further names are added last, so that none can shadow another tool's listed name.
    for (const kind of ["names", "aliases"] as const) {
      for (const tool of this.tools)
        for (const name of tool[kind] ?? []) if (!this.#toolsByName.has(name)) this.#toolsByName.set(name, tool);
    }
  }

  /** Shows one principal its own listing of a server, in place of the common one. */
  addOwnServer(principalId: string, server: NamespacedServer): void {
    this.#variants.set(principalId, { servers: [...(this.#variants.get(principalId)?.servers ?? []), server] });
  }

  /** The principal's snapshot: this one, unless its dedicated connections list something different. */
  variantFor(principalId: string): CatalogueSnapshot {
    const variant = this.#variants.get(principalId);
    if (!variant) return this;
    const own = (common: NamespacedServer): NamespacedServer =>
      variant.servers.find(({ upstream }) => upstream === common.upstream) ?? common;
    variant.catalogue ??= new CatalogueSnapshot({ ...this.#parts, servers: this.servers.map(own) });
    return variant.catalogue;
  }

  /** Every tool, the disabled, held and left-out ones too. */
  get allTools(): Tool[] {
    return [...this.ownTools, ...this.servers.flatMap(({ tools }) => tools)].map(this.classify);
  }

  tool(name: string): Tool | undefined {
    return this.#toolsByName.get(name);
  }

  /** The tool that an override has given this name, even a disabled one. */
  renamedTool(name: string): Tool | undefined {
    this.#renamed ??= new Map(
      this.servers.flatMap(({ tools }) =>
        tools.flatMap((tool) => (tool.aliases ?? []).map((alias) => [alias, tool] as const)),
      ),
    );
    return this.#renamed.get(name);
  }

  prompt(name: string): Item | undefined {
    return this.#promptsByName.get(name);
  }

  /** Built when first asked for. */
  index(): Promise<SearchIndex<Tool>> {
    this.#index ??= SearchIndex.build(this.tools, ({ name, definition }) => ({
      name,
      description: ["title", "description"].map((field) => definition.get(field)?.value ?? "").join(" "),
    }));
    return this.#index;
  }

  /** Takes over the search index of the catalogue that this replaces, if the tools are the same. */
  inherit(before: CatalogueSnapshot): this {
    const same = before.tools.length === this.tools.length && before.tools.every((tool, at) => tool === this.tools[at]);
    if (same) this.#index = before.#index;
    return this;
  }

  /** Warns of patterns that match no tool. `purpose` is as for `toolMatcher`. */
  warningsFor(patterns: readonly string[], purpose: "allow" | "restrict" = "allow"): string[] {
    return patternWarnings(patterns, purpose, this.ownTools, this.servers);
  }

  problemsOf(server: NamespacedServer): string[] {
    return [...server.pinned.problems, ...server.problems, ...(this.#clashes.get(server) ?? [])];
  }

  problemsOfOverride(serverId: string, tool: string): string[] {
    const server = this.servers.find(({ upstream }) => upstream.id === serverId);
    return server ? overrideProblems(server, tool) : [];
  }

  /** False if an override gave one of its names to another tool first, whose grants and calls it would get. */
  #keepsItsNames({ names, server, ownName }: Tool & { ownName?: string }, problems: string[]): boolean {
    for (const name of names) {
      const claim = this.names.claims.get(name);
      if (!claim || (claim.server === server && claim.tool === ownName)) continue;
      problems.push(`The tool "${name}" is left out: an override has given that name to ${describeHolder(claim)}.`);
      return false;
    }
    return true;
  }

  #addTool(given: Tool): void {
    const tool = this.classify(given);
    this.tools.push(tool);
    this.#toolsByName.set(tool.name, tool).set(tool.names[0] ?? tool.name, tool);
  }

  #addServer(server: NamespacedServer): void {
    const clashes: string[] = [];
    this.#clashes.set(server, clashes);
    const hasOwnPrefix = server.prefix === defaultPrefix(server.upstream.id);
    // A name under another server's prefix would be covered by grants that were meant for that server.
    const prefixOwner = (name: string): string | undefined =>
      hasOwnPrefix
        ? undefined
        : this.servers.find((other) => other !== server && name.startsWith(defaultPrefix(other.upstream.id)))?.upstream
            .id;
    const isFree = (what: string, name: string, holder: string | undefined): boolean => {
      const owner = holder ?? prefixOwner(name);
      if (owner)
        clashes.push(`The ${what} "${name}" is left out: that name belongs to "${owner}". Give this server a prefix.`);
      return !owner;
    };
    for (const tool of server.tools) {
      if (!tool.enabled || !this.#keepsItsNames(tool, clashes)) continue;
      // A renamed tool is still granted by its own name, so a rename settles no clash over that.
      const [name = tool.name] = tool.names;
      const holder = this.#toolsByName.get(name);
      if (isFree("tool", name, holder && (holder.server ?? "postern"))) this.#addTool(tool);
    }
    for (const prompt of server.prompts) {
      if (!isFree("prompt", prompt.name, this.#promptsByName.get(prompt.name)?.server.upstream.id)) continue;
      this.prompts.push(prompt);
      this.#promptsByName.set(server.prefix + prompt.ownName, prompt).set(prompt.name, prompt);
    }
  }
}
