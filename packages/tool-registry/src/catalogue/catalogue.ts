import { matcherFor } from "@postern/core";
import { Scrubber } from "@postern/credentials";
import type { Item, Mount } from "../sources/namespaced-server.js";
import { defaultPrefix } from "./names.js";
import { SearchIndex } from "../search/search-index.js";
import type { Tool } from "./tool.js";

/** Everything on offer at one moment, to anyone. Names are routed by these tables, and never by splitting them. */
export class Catalogue {
  readonly ownTools: readonly Tool[];
  readonly mounts: readonly Mount[];
  /** The enabled tools, each once, in a stable order. */
  readonly tools: Tool[] = [];
  readonly prompts: Item[] = [];
  /** Every credential of every provider, server and tool, for the audit log. */
  readonly secrets: Scrubber;
  /** A tool with the operator's word on its effects and trust. */
  readonly classify: (tool: Tool) => Tool;
  readonly #toolsByName = new Map<string, Tool>();
  readonly #promptsByName = new Map<string, Item>();
  readonly #clashes = new Map<Mount, string[]>();
  /** By principal id: the mounts that replace the common ones, and the catalogue that has them, once it is asked for. */
  readonly #variants = new Map<string, { mounts: Mount[]; catalogue?: Catalogue }>();
  readonly #injected: readonly string[];
  #index: Promise<SearchIndex<Tool>> | undefined;

  /** Where two things want one name, the gateway's own tools win, and then the server that comes first. */
  constructor(
    ownTools: readonly Tool[],
    mounts: readonly Mount[],
    injected: readonly string[] = [],
    classify = (tool: Tool): Tool => tool,
  ) {
    this.classify = classify;
    this.ownTools = ownTools;
    this.mounts = mounts;
    this.#injected = injected;
    const backends = [...ownTools, ...mounts.map(({ source }) => source)];
    this.secrets = new Scrubber([
      ...injected,
      ...backends.flatMap(({ secrets }) => secrets?.credentials.secrets ?? []),
    ]);
    for (const tool of ownTools) if (tool.enabled) this.#addTool(tool);
    for (const mount of mounts) this.#addMount(mount);
    // Longer spellings come second, so that one can never hide the name that another tool is listed under.
    for (const tool of this.tools) {
      for (const name of tool.names) if (!this.#toolsByName.has(name)) this.#toolsByName.set(name, tool);
    }
  }

  /** Has one principal see this mount in place of its server's common one. */
  addOwnMount(principalId: string, mount: Mount): void {
    this.#variants.set(principalId, { mounts: [...(this.#variants.get(principalId)?.mounts ?? []), mount] });
  }

  /** This catalogue, unless the principal's own connections list something else. */
  variantFor(principalId: string): Catalogue {
    const variant = this.#variants.get(principalId);
    if (!variant) return this;
    const own = (common: Mount): Mount => variant.mounts.find(({ source }) => source === common.source) ?? common;
    variant.catalogue ??= new Catalogue(this.ownTools, this.mounts.map(own), this.#injected, this.classify);
    return variant.catalogue;
  }

  tool(name: string): Tool | undefined {
    return this.#toolsByName.get(name);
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
  inherit(before: Catalogue): this {
    const same = before.tools.length === this.tools.length && before.tools.every((tool, at) => tool === this.tools[at]);
    if (same) this.#index = before.#index;
    return this;
  }

  /** A warning for each pattern that matches no tool, nor could match one of a server that has listed none so far. */
  warningsFor(patterns: readonly string[]): string[] {
    const served = this.mounts.flatMap((mount) => mount.tools);
    const tools = [...this.ownTools, ...served];
    const unlisted = this.mounts.flatMap((mount) =>
      mount.tools.length > 0 ? [] : [mount.prefix, ...mount.grantPrefixes],
    );
    return patterns.flatMap((pattern) => {
      const matches = matcherFor([pattern]);
      const [start = ""] = pattern.split("*");
      const mayMatch = (prefix: string): boolean =>
        start.startsWith(prefix) || (start !== pattern && prefix.startsWith(start));
      if (unlisted.some(mayMatch) || tools.some(({ names }) => names.some(matches))) return [];
      const meant = served.find(({ ownName }) => ownName === pattern);
      const advice = meant ? `Did you mean "${meant.name}"?` : "For the names, run: postern tools list";
      return [`"${pattern}" matches no tool so far. ${advice}`];
    });
  }

  problemsOf(mount: Mount): string[] {
    return [...mount.vetted.problems, ...mount.problems, ...(this.#clashes.get(mount) ?? [])];
  }

  #addTool(given: Tool): void {
    const tool = this.classify(given);
    this.tools.push(tool);
    this.#toolsByName.set(tool.name, tool);
  }

  #addMount(mount: Mount): void {
    const clashes: string[] = [];
    this.#clashes.set(mount, clashes);
    const hasOwnPrefix = mount.prefix === defaultPrefix(mount.source.id);
    // A name under another server's prefix would be covered by grants that were meant for that server.
    const prefixOwner = (name: string): string | undefined =>
      hasOwnPrefix
        ? undefined
        : this.mounts.find((other) => other !== mount && name.startsWith(defaultPrefix(other.source.id)))?.source.id;
    const isFree = (what: string, name: string, holder: string | undefined): boolean => {
      const owner = holder ?? prefixOwner(name);
      if (owner)
        clashes.push(`The ${what} "${name}" is left out: that name belongs to "${owner}". Give this server a prefix.`);
      return !owner;
    };
    for (const tool of mount.tools) {
      const holder = this.#toolsByName.get(tool.name);
      if (tool.enabled && isFree("tool", tool.name, holder && (holder.server ?? "postern"))) this.#addTool(tool);
    }
    for (const prompt of mount.prompts) {
      if (!isFree("prompt", prompt.name, this.#promptsByName.get(prompt.name)?.mount.source.id)) continue;
      this.prompts.push(prompt);
      this.#promptsByName.set(mount.prefix + prompt.ownName, prompt).set(prompt.name, prompt);
    }
  }
}
