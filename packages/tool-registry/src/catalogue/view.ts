import { type Era, FEATURES, type Feature, Json, type JsonObject, type ListKind, toolForEra } from "@postern/mcp-wire";
import type { Grants } from "@postern/scopes";
import type { Catalogue } from "./catalogue.js";
import { metaTools } from "../sources/search-tools.js";
import type { Item, Mount } from "../sources/namespaced-server.js";
import type { Tool } from "./tool.js";

/** The one predicate: it filters every list and guards every call, so what is forbidden looks unknown. */
export interface Sight {
  /** Equal for any two that see the same. */
  readonly signature: string;
  /** Tools are found by searching, and not listed. */
  readonly bySearch?: boolean;
  /** Tools that are not in the catalogue, and hide any there of the same name. */
  readonly extras?: readonly Tool[];
  tool(tool: Tool): boolean;
  /** Whether all of a server is granted, and so its prompts and resources. */
  server(mount: Mount): boolean;
}

export function sightOf(grants: Grants): Sight {
  return {
    signature: grants.signature,
    tool: (tool) => grants.allowsTool(tool.names, tool.allowedRoles),
    server: (mount) => grants.allowsAllOf(mount.grantPrefixes),
  };
}

export interface Located {
  mount: Mount;
  /** The server's own URI. */
  uri: string;
}

/** The part of a catalogue that one caller sees. */
export class View {
  readonly catalogue: Catalogue;
  readonly sight: Sight;
  readonly #lists = new Map<string, Buffer>();
  readonly #extras: Tool[];

  constructor(catalogue: Catalogue, sight: Sight) {
    this.catalogue = catalogue;
    this.sight = sight;
    this.#extras = [
      ...(sight.bySearch ? metaTools((query, limit) => this.search(query, limit)) : []),
      ...(sight.extras ?? []),
    ];
  }

  get tools(): Tool[] {
    return this.catalogue.tools.filter((tool) => this.sight.tool(tool));
  }

  /** The tools that a client or a model is told of. */
  get listed(): Tool[] {
    const granted = this.sight.bySearch
      ? []
      : this.tools.filter(({ name }) => !this.#extras.some((extra) => extra.name === name));
    return [...this.#extras, ...granted];
  }

  /** The servers of which anything is seen. */
  get mounts(): Mount[] {
    return this.catalogue.mounts.filter((mount) => this.#seesAnyOf(mount));
  }

  get instructions(): string | undefined {
    const sections = this.mounts.flatMap(({ source, vetted, prefix }) => {
      const text = source.secrets.credentials.text(vetted.instructions ?? "").trim();
      return text ? [`# Server "${source.id}"${prefix && ` (its names begin with ${prefix})`}\n\n${text}`] : [];
    });
    return sections.join("\n\n") || undefined;
  }

  tool(name: string): Tool | undefined {
    const extra = this.#extras.length > 0 && this.#extras.find((tool) => tool.name === name);
    const tool = this.catalogue.tool(name);
    return extra || (tool && this.sight.tool(tool) ? tool : undefined);
  }

  heldTool(name: string): Tool | undefined {
    const holding = this.catalogue.mounts.filter(({ vetted }) => vetted.held.size > 0);
    return holding
      .flatMap(({ tools }) => tools)
      .find((tool) => tool.held && tool.names.includes(name) && this.sight.tool(tool));
  }

  async search(query: string, limit: number): Promise<Tool[]> {
    return (await this.catalogue.index()).search(query, limit, (tool) => this.sight.tool(tool));
  }

  prompt(name: string): Item | undefined {
    const prompt = this.catalogue.prompt(name);
    return prompt && this.sight.server(prompt.mount) ? prompt : undefined;
  }

  /** Whose a URI or template is: by its mark, else by who offers it, else the first server that has no marks. */
  locate(uri: string): Located | undefined {
    const mounts = this.catalogue.mounts.filter(
      (mount) => mount.listing.capabilities.resources && this.sight.server(mount),
    );
    for (const mount of mounts) {
      const own = mount.uris?.unmark(uri);
      if (own !== undefined) return { mount, uri: own };
    }
    const offering = mounts.filter((mount) => mount.offers(uri));
    const isUnmarked = (mount: Mount): boolean => !mount.uris;
    // A server may name its own URI in prose, where we can't mark it. That will do while only one has it.
    const mount = offering.find(isUnmarked) ?? (offering.length === 1 ? offering[0] : mounts.find(isUnmarked));
    return mount && { mount, uri };
  }

  /** A list as the bytes of a JSON array, made once. */
  list(kind: ListKind, era: Era): Buffer {
    const key = kind === "tools" ? era : kind;
    const bytes = this.#lists.get(key) ?? Buffer.from(Json.of(this.#definitions(kind, era)).text);
    this.#lists.set(key, bytes);
    return bytes;
  }

  /** What a client that last saw `before` must be told has changed. */
  changesSince(before: Catalogue): Feature[] {
    const now = this.catalogue;
    const only = <T>(these: readonly T[], those: readonly T[]): T[] => {
      const kept = new Set(those);
      return these === those ? [] : these.filter((item) => !kept.has(item));
    };
    const ownChanged = [...only(now.ownTools, before.ownTools), ...only(before.ownTools, now.ownTools)];
    const moved = [...only(now.mounts, before.mounts), ...only(before.mounts, now.mounts)];
    return FEATURES.filter((feature) => {
      if (feature === "tools" && ownChanged.some((tool) => tool.enabled && this.sight.tool(tool))) return true;
      return moved.some((mount) => {
        const other = moved.find((candidate) => candidate !== mount && candidate.source.id === mount.source.id);
        const kinds = feature === "resources" ? (["resources", "resourceTemplates"] as const) : [feature];
        const differs = (kind: ListKind): boolean =>
          mount[kind].length > 0 &&
          (other?.listing[kind] !== mount.listing[kind] ||
            other.settings !== mount.settings ||
            (kind === "tools" && other.listing === mount.listing && other.vetted !== mount.vetted));
        return kinds.some(differs) && (feature === "tools" ? this.#seesAnyOf(mount) : this.sight.server(mount));
      });
    });
  }

  #seesAnyOf(mount: Mount): boolean {
    return this.sight.server(mount) || mount.tools.some((tool) => tool.enabled && this.sight.tool(tool));
  }

  #definitions(kind: ListKind, era: Era): Json<JsonObject>[] {
    if (kind === "tools") return this.listed.map(({ definition }) => toolForEra(definition, era));
    const items = kind === "prompts" ? this.catalogue.prompts : this.catalogue.mounts.flatMap((mount) => mount[kind]);
    const names = new Set<string>();
    return items.flatMap(({ mount, name, definition }) =>
      this.sight.server(mount) && !names.has(name) && names.add(name) ? [definition] : [],
    );
  }
}
