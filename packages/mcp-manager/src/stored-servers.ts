import type { Vault } from "@postern/credentials";
import { createTable, type Schema, type Store } from "@postern/store";
import type { Kysely } from "kysely";
import type { ServerSettings } from "./server-settings.js";

export interface StoredServer {
  id: string;
  name: string;
  settings: ServerSettings;
}

interface Tables {
  mcp_servers: { id: string; name: string; sealed_settings: string; position: number };
}

export const SERVER_SCHEMA: Schema = {
  owner: "mcp-manager",
  migrations: [
    (db) =>
      createTable(
        db,
        "mcp_servers",
        { id: "key", name: "text", sealed_settings: "text", position: "integer" },
        { notifyKey: "id" },
      ),
  ],
};

const placeOf = (id: string): string => `server ${id}`;

/** The servers that were added at run time. Their settings are encrypted whole, so none can be forgotten. */
export class StoredServers {
  readonly #db: Kysely<Tables>;
  readonly #vault: Vault;

  static async open(store: Store, vault: Vault): Promise<StoredServers> {
    return new StoredServers(await store.tables<Tables>(SERVER_SCHEMA), vault);
  }

  private constructor(db: Kysely<Tables>, vault: Vault) {
    this.#db = db;
    this.#vault = vault;
  }

  /** In the order they were added. */
  async all(): Promise<StoredServer[]> {
    const rows = await this.#db.selectFrom("mcp_servers").selectAll().orderBy("position").execute();
    return rows.map(({ id, name, sealed_settings }) => ({
      id,
      name,
      settings: this.#vault.unseal(sealed_settings, placeOf(id)),
    }));
  }

  async save({ id, name, settings }: StoredServer): Promise<void> {
    const sealed_settings = await this.#vault.seal(settings, placeOf(id));
    const last = await this.#db
      .selectFrom("mcp_servers")
      .select("position")
      .orderBy("position", "desc")
      .executeTakeFirst();
    await this.#db
      .insertInto("mcp_servers")
      .values({ id, name, sealed_settings, position: (last?.position ?? 0) + 1 })
      .onConflict((conflict) => conflict.column("id").doUpdateSet({ name, sealed_settings }))
      .execute();
  }

  async remove(id: string): Promise<void> {
    await this.#db.deleteFrom("mcp_servers").where("id", "=", id).execute();
  }
}
