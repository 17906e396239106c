import type { Vault } from "@postern/credentials";
import type { DefinitionStore, OverrideRecord, OverrideStore, ServerStore, StoredServer } from "@postern/mcp-manager";
import { createTable, type Schema, type Store, TableCache } from "@postern/store";

type ServerRow = { id: string; name: string; sealed_settings: string; position: number };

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
    (db) => createTable(db, "tool_overrides", { server: "key", sealed_record: "text" }, { notifyKey: "server" }),
    (db) =>
      createTable(db, "server_definitions", { server: "key", sealed_definitions: "text" }, { notifyKey: "server" }),
  ],
};

/** Binds encrypted settings to their row, so that they can't be moved to another server's. */
const sealContextOf = (id: string): string => `server ${id}`;

/** Keeps the servers that were added at run time in the database. Their settings are encrypted whole. */
export async function openServerStore(store: Store, vault: Vault): Promise<ServerStore> {
  let onExternalChange = (): void => {};
  const cache = new TableCache<ServerRow, StoredServer & { position: number }>({
    store,
    schema: SERVER_SCHEMA,
    table: "mcp_servers",
    key: "id",
    decode: ({ sealed_settings, ...row }) => ({
      ...row,
      settings: vault.unseal(sealed_settings, sealContextOf(row.id)),
    }),
    onChange: (_, cause) => cause === "load" && onExternalChange(),
  });
  await cache.reload();
  const list = () => cache.values().sort((a, b) => a.position - b.position);
  return {
    list,
    async save({ id, name, settings }) {
      const position = cache.get(id)?.position ?? (list().at(-1)?.position ?? 0) + 1;
      await cache.save({ id, name, position, sealed_settings: await vault.seal(settings, sealContextOf(id)) });
    },
    remove: (id) => cache.remove(id),
    exclusively: (change) => cache.run(change),
    watch(listener) {
      onExternalChange = listener;
    },
  };
}

/** Keeps run-time overrides in the database, encrypted, since a fixed argument may be a secret. */
export async function openOverrideStore(store: Store, vault: Vault): Promise<OverrideStore> {
  const contextOf = (server: string): string => `the overrides of ${server}`;
  let onChange = (): void => {};
  const cache = new TableCache<{ server: string; sealed_record: string }, OverrideRecord>({
    store,
    schema: SERVER_SCHEMA,
    table: "tool_overrides",
    key: "server",
    decode: ({ server, sealed_record }) => vault.unseal(sealed_record, contextOf(server)),
    onChange: () => onChange(),
  });
  await cache.reload();
  return {
    ids: () => cache.keys(),
    get: (server) => cache.get(server),
    async save(server, record) {
      if (record) await cache.save({ server, sealed_record: await vault.seal(record, contextOf(server)) });
      else await cache.remove(server);
    },
    exclusively: (change) => cache.run(change),
    watch(listener) {
      onChange = listener;
    },
  };
}

/** Keeps what idle servers list in the database, encrypted, since a server may put its secrets in a definition. */
export async function openDefinitionStore(store: Store, vault: Vault): Promise<DefinitionStore> {
  const contextOf = (server: string): string => `the definitions of ${server}`;
  let onExternalChange = (_server: string): void => {};
  // The values stay sealed: they are seldom read, and each server holds its own in clear.
  const cache = new TableCache<{ server: string; sealed_definitions: string }, string>({
    store,
    schema: SERVER_SCHEMA,
    table: "server_definitions",
    key: "server",
    decode: (row) => row.sealed_definitions,
    onChange(changes, cause) {
      if (cause === "load") for (const { key } of changes) onExternalChange(key);
    },
  });
  await cache.reload();
  return {
    ids: () => cache.keys(),
    get(server) {
      const sealed = cache.get(server);
      return sealed && vault.unseal<string>(sealed, contextOf(server));
    },
    async save(server, text) {
      if (text === undefined) await cache.remove(server);
      else await cache.save({ server, sealed_definitions: await vault.seal(text, contextOf(server)) });
    },
    watch(listener) {
      onExternalChange = listener;
    },
  };
}
