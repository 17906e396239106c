import type { ServerSettings } from "../settings/server-settings.js";

export interface StoredServer {
  id: string;
  name: string;
  settings: ServerSettings;
}

/** The port to where the servers that are added at run time are kept. */
export interface ServerStore {
  /** In the order in which they were added. */
  list(): readonly StoredServer[];
  save(server: StoredServer): Promise<void>;
  remove(id: string): Promise<void>;
  /** For a store that several gateways share: runs `change` with `list` up to date, while no other gateway writes. */
  exclusively?<Result>(change: () => Result | Promise<Result>): Promise<Result>;
  /** For a shared store: registers a listener that is called when another gateway changes the store. */
  watch?(listener: () => void): void;
}

export function memoryServerStore(): ServerStore {
  const servers = new Map<string, StoredServer>();
  return {
    list: () => [...servers.values()],
    save: async (server) => void servers.set(server.id, server),
    remove: async (id) => void servers.delete(id),
  };
}
