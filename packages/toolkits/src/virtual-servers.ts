import { PosternError, suggest } from "@postern/core";
import { createTable, type Schema, type Store, TableCache } from "@postern/store";
import type { Selection } from "@postern/tool-registry";

export interface VirtualServer extends Selection {
  readonly name: string;
  readonly description: string;
}

export const VIRTUAL_SERVER_SCHEMA: Schema = {
  owner: "virtual-servers",
  migrations: [(db) => createTable(db, "virtual_servers", { name: "key", definition: "text" }, { notifyKey: "name" })],
};

/** Named selections of toolkits, upstreams and tools, each served at an endpoint of its own. */
export class VirtualServers {
  readonly #cache: TableCache<{ name: string; definition: string }, VirtualServer>;
  readonly #listeners = new Set<(name: string) => void>();

  static async open(store: Store): Promise<VirtualServers> {
    const servers = new VirtualServers(store);
    await servers.#cache.reload();
    return servers;
  }

  private constructor(store: Store) {
    this.#cache = new TableCache({
      store,
      schema: VIRTUAL_SERVER_SCHEMA,
      table: "virtual_servers",
      key: "name",
      decode: ({ definition }) => JSON.parse(definition),
      onChange: (changes) => {
        for (const { key } of changes) for (const listener of this.#listeners) listener(key);
      },
    });
  }

  onChange(listener: (name: string) => void): void {
    this.#listeners.add(listener);
  }

  list(): VirtualServer[] {
    return this.#cache.values();
  }

  find(name: string): VirtualServer | undefined {
    return this.#cache.get(name);
  }

  get(name: string): VirtualServer {
    const server = this.find(name);
    if (server) return server;
    throw new PosternError("not_found", `There is no virtual server "${name}".${suggest(name, this.#cache.keys())}`);
  }

  create(given: Partial<VirtualServer> & { name: string }): Promise<VirtualServer> {
    return this.#cache.run(() => {
      if (this.find(given.name))
        throw new PosternError("conflict", `There is already a virtual server "${given.name}".`);
      return this.#save({ description: "", toolkits: [], servers: [], tools: [], discovery: "list", ...given });
    });
  }

  update(changes: Partial<VirtualServer> & { name: string }): Promise<VirtualServer> {
    return this.#cache.run(() => this.#save({ ...this.get(changes.name), ...changes }));
  }

  remove(name: string): Promise<void> {
    return this.#cache.run(() => this.#cache.remove(this.get(name).name));
  }

  #save(server: VirtualServer): Promise<VirtualServer> {
    return this.#cache.save({ name: server.name, definition: JSON.stringify(server) });
  }
}
