import type { Kysely } from "kysely";

/** Runs one fixed statement with other parameters each time. */
export interface Write {
  sql: string;
  parameters: readonly unknown[];
}

/** Changes a schema by one step. A step that has shipped is never edited: add another. */
export type Migration = (db: Kysely<unknown>) => Promise<void>;

export interface Store {
  /** Brings one package's tables up to date, and gives typed access to them. */
  tables<Tables>(owner: string, migrations: readonly Migration[]): Promise<Kysely<Tables>>;
  /** For queries that may take long: they run elsewhere, and hold up no call. It sees what has been committed. */
  reader<Tables>(): Kysely<Tables>;
  /**
   * Commits writes as one transaction, as cheaply as can be. They survive a crash of the process, but unlike
   * other writes the latest may not survive a loss of power.
   */
  append(writes: readonly Write[]): Promise<void>;
  close(): Promise<void>;
}
