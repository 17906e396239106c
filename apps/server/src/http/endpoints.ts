import { isDeepStrictEqual } from "node:util";
import { type AccessChange, PosternError } from "@postern/core";
import { type Catalogue, Endpoint, type EndpointOptions, UnreadReplies } from "@postern/mcp-endpoint";
import { FEATURES } from "@postern/mcp-wire";
import type { PublishedSkills } from "@postern/skill-journal";
import type { Registry, ScopedCatalogue } from "@postern/tool-registry";
import type { VirtualServers } from "@postern/toolkits";
import type { ApiConfig } from "../config/api.js";

export interface EndpointsOptions
  extends Omit<EndpointOptions, "catalogue" | "name" | "sseUrl" | "stateless" | "unread"> {
  registry: Registry;
  virtualServers: VirtualServers;
  skills: PublishedSkills;
  /** The management tools. */
  management: Catalogue;
  api(): ApiConfig;
}

interface Served {
  endpoint: Endpoint;
  scoped: ScopedCatalogue;
}

const SKILL_POLL_MS = 1000;

/** Holds every MCP endpoint: the main one, the management one, and one per virtual server, created on first use. */
export class Endpoints {
  readonly main: Endpoint;
  /** One memory budget for the unread replies of every endpoint, and of REST. */
  readonly unread: UnreadReplies;
  readonly #options: EndpointsOptions;
  /** Keyed by virtual server name; "" is the main endpoint. */
  readonly #served = new Map<string, Served>();
  readonly #skillPoll: NodeJS.Timeout;
  #management: { endpoint: Endpoint; settings: ApiConfig["mcp_server"] } | undefined;

  constructor(options: EndpointsOptions) {
    const { registry, virtualServers, logger } = options;
    this.#options = options;
    this.unread = new UnreadReplies(options);
    this.main = this.#serve("", registry.everything);
    this.#skillPoll = setInterval(
      () => this.#announceSkills().catch((err: unknown) => logger.warn({ err }, "Skills can't be read")),
      SKILL_POLL_MS,
    ).unref();
    registry.onChange((earlier) => {
      for (const { endpoint, scoped } of this.#served.values()) {
        scoped.rewatch();
        endpoint.announce((principal) => scoped.changesSince(earlier, principal));
      }
    });
    virtualServers.onChange((name) => {
      const served = this.#served.get(name);
      served?.scoped.rewatch();
      if (virtualServers.find(name)) return served?.endpoint.announce(() => FEATURES);
      served?.endpoint.evict();
      this.#served.delete(name);
    });
  }

  virtual(name: string): Endpoint {
    const { virtualServers, registry } = this.#options;
    if (!virtualServers.find(name)) throw new PosternError("not_found", `There is no virtual server "${name}".`);
    return (
      this.#served.get(name)?.endpoint ??
      this.#serve(
        name,
        registry.narrowedTo(() => virtualServers.find(name)),
      )
    );
  }

  /** The management endpoint; undefined while it is disabled. Changing its settings ends its sessions. */
  management(): Endpoint | undefined {
    const { api, limits, management } = this.#options;
    const settings = api().mcp_server;
    if (this.#management && isDeepStrictEqual(this.#management.settings, settings)) return this.#management.endpoint;
    this.#management?.endpoint.evict();
    this.#management = undefined;
    if (!settings.enabled) return undefined;
    const endpoint = new Endpoint({
      ...this.#options,
      name: "/management",
      unread: this.unread,
      catalogue: management,
      limits: Object.create(limits, { session_timeout: { value: settings.session_timeout } }),
      stateless: settings.stateless,
      sseUrl: () => this.#urlOf("/api/v1/mcp"),
    });
    this.#management = { endpoint, settings };
    return endpoint;
  }

  abandonParked(): void {
    for (const { endpoint } of this.#served.values()) endpoint.abandonParked();
  }

  evict(principalId?: string): void {
    for (const { endpoint } of this.#served.values()) endpoint.evict(principalId);
    this.#management?.endpoint.evict(principalId);
  }

  changeAccess(changes: readonly AccessChange[]): void {
    for (const { endpoint } of this.#served.values()) endpoint.changeAccess(changes);
    this.#management?.endpoint.changeAccess(changes);
  }

  endStreams(principalId?: string): void {
    for (const { endpoint } of this.#served.values()) endpoint.endStreams(principalId);
    this.#management?.endpoint.endStreams(principalId);
  }

  close(): void {
    clearInterval(this.#skillPoll);
    for (const { endpoint } of this.#served.values()) endpoint.close();
    this.#management?.endpoint.close();
  }

  #serve(name: string, scoped: ScopedCatalogue): Endpoint {
    const endpoint = new Endpoint({
      ...this.#options,
      name,
      catalogue: scoped,
      unread: this.unread,
      sseUrl: () => this.#urlOf(name ? `/servers/${name}/sse` : "/sse"),
    });
    this.#served.set(name, { endpoint, scoped });
    return endpoint;
  }

  #urlOf(path: string): string | undefined {
    const { external_url } = this.#options.api();
    return external_url && external_url + path;
  }

  /** Notifies listening clients of changed skills. This is polled, since skill files can be edited directly. */
  async #announceSkills(): Promise<void> {
    const endpoints = [this.main, this.#management?.endpoint].filter((endpoint) => endpoint !== undefined);
    const changed = await this.#options.skills.changedFor(endpoints.flatMap((endpoint) => endpoint.listening()));
    for (const endpoint of changed.size > 0 ? endpoints : [])
      endpoint.announce((principal) => (changed.has(principal) ? ["prompts", "resources"] : []));
  }
}
