import { PosternError, type Principal } from "@postern/core";
import { Endpoint, type EndpointOptions } from "@postern/mcp-endpoint";
import { FEATURES, type Json, type JsonObject } from "@postern/mcp-wire";
import type { Offering, Registry, VirtualServers } from "@postern/tool-registry";

interface Served {
  endpoint: Endpoint;
  offering: Offering;
}

/** The gateway's own MCP endpoint, and one for each virtual server that has been asked for. */
export class Endpoints {
  readonly main: Endpoint;
  readonly #options: Omit<EndpointOptions, "catalogue">;
  readonly #registry: Registry;
  readonly #virtualServers: VirtualServers;
  /** By virtual server; "" is the gateway's own. */
  readonly #served = new Map<string, Served>();

  constructor(options: Omit<EndpointOptions, "catalogue">, registry: Registry, virtualServers: VirtualServers) {
    this.#options = options;
    this.#registry = registry;
    this.#virtualServers = virtualServers;
    this.main = this.#serve("", registry.everything);
    registry.onChange((before) => {
      for (const { endpoint, offering } of this.#served.values()) {
        offering.rewatch();
        endpoint.announce((principal) => offering.changesSince(before, principal));
      }
    });
    virtualServers.onChange((name) => {
      const served = this.#served.get(name);
      served?.offering.rewatch();
      if (virtualServers.find(name)) return served?.endpoint.announce(() => FEATURES);
      served?.endpoint.evict();
      this.#served.delete(name);
    });
  }

  virtual(name: string): Endpoint {
    if (!this.#virtualServers.find(name)) throw new PosternError("not_found", `There is no virtual server "${name}".`);
    return (
      this.#served.get(name)?.endpoint ??
      this.#serve(
        name,
        this.#registry.narrowedTo(() => this.#virtualServers.find(name)),
      )
    );
  }

  /** Passes on what an upstream said outside any call, wherever that principal can see the upstream. */
  tell(principalId: string, serverId: string, method: string, params: Json<JsonObject>): void {
    for (const { endpoint, offering } of this.#served.values()) {
      const sees = (principal: Principal): boolean =>
        offering.view(principal).mounts.some(({ source }) => source.id === serverId);
      endpoint.tell(principalId, method, params, sees);
    }
  }

  abandonParked(): void {
    for (const { endpoint } of this.#served.values()) endpoint.abandonParked();
  }

  evict(principalId?: string): void {
    for (const { endpoint } of this.#served.values()) endpoint.evict(principalId);
  }

  #serve(name: string, offering: Offering): Endpoint {
    const endpoint = new Endpoint({ ...this.#options, catalogue: offering });
    this.#served.set(name, { endpoint, offering });
    return endpoint;
  }
}
