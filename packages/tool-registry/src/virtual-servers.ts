import { PosternError, Serial, suggest } from "@postern/core";
import { matcherFor } from "@postern/scopes";
import type { Migration, Store } from "@postern/store";
import type { Kysely } from "kysely";
import type { Sight } from "./view.js";

export interface VirtualServer {
  readonly name: string;
  readonly description: string;
  /** Toolkit ids. */
  readonly toolkits: string[];
  /** Upstream ids. */
  readonly servers: string[];
  /** Tool names or patterns. */
  readonly tools: string[];
  readonly discovery: "list" | "search";
}

interface Tables {
  virtual_servers: { name: string; definition: string };
}

const MIGRATIONS: Migration[] = [
  (db) =>
    db.schema
      .createTable("virtual_servers")
      .addColumn("name", "text", (column) => column.primaryKey())
      .addColumn("definition", "text", (column) => column.notNull())
      .execute(),
];

/** What both a key's grants and a virtual server allow: attaching something can never widen a grant. */
export function narrowed(sight: Sight, server: VirtualServer): Sight {
  const isNamed = matcherFor(server.tools);
  return {
    signature: sight.signature + JSON.stringify(server),
    bySearch: server.discovery === "search",
    tool: (tool) =>
      (server.toolkits.includes(tool.toolkit ?? "") ||
        server.servers.includes(tool.server ?? "") ||
        tool.names.some(isNamed)) &&
      sight.tool(tool),
    server: (mount) => server.servers.includes(mount.source.id) && sight.server(mount),
  };
}

/** Named selections of the catalogue, each served at an endpoint of its own. */
export class VirtualServers {
  readonly #db: Kysely<Tables>;
  readonly #byName: Map<string, VirtualServer>;
  readonly #writes = new Serial();
  readonly #listeners = new Set<(name: string) => void>();

  static async open(store: Store): Promise<VirtualServers> {
    const db = await store.tables<Tables>("virtual-servers", MIGRATIONS);
    const rows = await db.selectFrom("virtual_servers").selectAll().orderBy("name").execute();
    return new VirtualServers(db, new Map(rows.map(({ name, definition }) => [name, JSON.parse(definition)])));
  }

  private constructor(db: Kysely<Tables>, byName: Map<string, VirtualServer>) {
    this.#db = db;
    this.#byName = byName;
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
    return this.#writes.run(() => {
      if (this.find(given.name))
        throw new PosternError("conflict", `There is already a virtual server "${given.name}".`);
      return this.#save({ description: "", toolkits: [], servers: [], tools: [], discovery: "list", ...given });
    });
  }

  update(changes: Partial<VirtualServer> & { name: string }): Promise<VirtualServer> {
    return this.#writes.run(() => this.#save({ ...this.get(changes.name), ...changes }));
  }

  remove(name: string): Promise<void> {
    return this.#writes.run(async () => {
      await this.#db.deleteFrom("virtual_servers").where("name", "=", this.get(name).name).execute();
      this.#byName.delete(name);
      for (const listener of this.#listeners) listener(name);
    });
  }

  async #save(server: VirtualServer): Promise<VirtualServer> {
    const row = { name: server.name, definition: JSON.stringify(server) };
    await this.#db
      .insertInto("virtual_servers")
      .values(row)
      .onConflict((conflict) => conflict.column("name").doUpdateSet(row))
      .execute();
    this.#byName.set(server.name, server);
    for (const listener of this.#listeners) listener(server.name);
    return server;
  }
}
