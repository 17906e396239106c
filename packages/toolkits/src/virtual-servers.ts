import { PosternError, suggest } from "@postern/core";
import { among, createTable, type Mirror, type Schema, type Store } from "@postern/store";
import type { Selection } from "@postern/tool-registry";
import type { Kysely } from "kysely";

export interface VirtualServer extends Selection {
  readonly name: string;
  readonly description: string;
}

interface Tables {
  virtual_servers: { name: string; definition: string };
}

export const VIRTUAL_SERVER_SCHEMA: Schema = {
  owner: "virtual-servers",
  migrations: [(db) => createTable(db, "virtual_servers", { name: "key", definition: "text" }, { notifyKey: "name" })],
};

/** Named selections of the catalogue, each served at an endpoint of its own. */
export class VirtualServers {
  readonly #db: Kysely<Tables>;
  readonly #byName = new Map<string, VirtualServer>();
  readonly #mirror: Mirror;
  readonly #listeners = new Set<(name: string) => void>();

  static async open(store: Store): Promise<VirtualServers> {
    const servers = new VirtualServers(store, await store.tables<Tables>(VIRTUAL_SERVER_SCHEMA));
    await servers.#mirror.reload();
    return servers;
  }

  private constructor(store: Store, db: Kysely<Tables>) {
    this.#db = db;
    this.#mirror = store.mirror(["virtual_servers"], (names) => this.#load(names));
  }

  onChange(listener: (name: string) => void): void {
    this.#listeners.add(listener);
  }

  list(): VirtualServer[] {
    return [...this.#byName.values()];
  }

  find(name: string): VirtualServer | undefined {
    return this.#byName.get(name);
  }

  get(name: string): VirtualServer {
    const server = this.find(name);
    if (server) return server;
    throw new PosternError(
      "not_found",
      `There is no virtual server "${name}".${suggest(name, [...this.#byName.keys()])}`,
    );
  }

  create(given: Partial<VirtualServer> & { name: string }): Promise<VirtualServer> {
    return this.#mirror.run(() => {
      if (this.find(given.name))
        throw new PosternError("conflict", `There is already a virtual server "${given.name}".`);
      return this.#save({ description: "", toolkits: [], servers: [], tools: [], discovery: "list", ...given });
    });
  }

  update(changes: Partial<VirtualServer> & { name: string }): Promise<VirtualServer> {
    return this.#mirror.run(() => this.#save({ ...this.get(changes.name), ...changes }));
  }

  remove(name: string): Promise<void> {
    return this.#mirror.run(async () => {
      await this.#db.deleteFrom("virtual_servers").where("name", "=", this.get(name).name).execute();
      this.#hold(name, undefined);
    });
  }

  async #save(server: VirtualServer): Promise<VirtualServer> {
    const row = { name: server.name, definition: JSON.stringify(server) };
    await this.#db
      .insertInto("virtual_servers")
      .values(row)
      .onConflict((conflict) => conflict.column("name").doUpdateSet(row))
      .execute();
    this.#hold(server.name, server);
    return server;
  }

  async #load(names: readonly string[] | undefined): Promise<void> {
    const all = this.#db.selectFrom("virtual_servers").selectAll().orderBy("name");
    const stored = new Map((await among(all, "name", names).execute()).map((row) => [row.name, row.definition]));
    for (const name of names ?? new Set([...this.#byName.keys(), ...stored.keys()])) {
      const definition = stored.get(name);
      if (definition !== JSON.stringify(this.find(name))) this.#hold(name, definition && JSON.parse(definition));
    }
  }

  #hold(name: string, server: VirtualServer | undefined): void {
    if (server) this.#byName.set(name, server);
    else this.#byName.delete(name);
    for (const listener of this.#listeners) listener(name);
  }
}
