/** The port to where the definitions of servers with an `idle_timeout` are kept, as text by server id. */
export interface DefinitionStore {
  ids(): readonly string[];
  /** The text may hold the server's secrets. */
  get(id: string): string | undefined;
  /** Undefined deletes. Writes take effect in the order in which they are asked for. */
  save(id: string, text: string | undefined): Promise<void>;
  /** For a shared store: registers a listener that is called when another gateway changes a server's definitions. */
  watch?(listener: (id: string) => void): void;
}

export function memoryDefinitionStore(): DefinitionStore {
  const texts = new Map<string, string>();
  return {
    ids: () => [...texts.keys()],
    get: (id) => texts.get(id),
    save: async (id, text) => void (text === undefined ? texts.delete(id) : texts.set(id, text)),
  };
}
