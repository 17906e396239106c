import type { Peers } from "@postern/core";
import type { Kysely } from "kysely";
import type { Dialect } from "./dialect.js";
import type { Locks } from "./locks.js";
import type { ChangeHandler, TableWatcher } from "./table-watcher.js";

/** A compiled statement and its parameters. Each distinct `sql` is prepared once. */
export interface Write {
  sql: string;
  parameters: readonly unknown[];
}

/** Changes a schema by one step. A step that has shipped is never edited: add another. */
export type Migration = (db: Kysely<unknown>) => Promise<void>;

export type Row = Record<string, unknown>;

/** One package's tables. */
export interface Schema {
  owner: string;
  migrations: readonly Migration[];
  /** By table, what a row becomes in another kind of database, where that is not the same. */
  convert?: Record<string, (row: Row, to: Dialect) => Row>;
}

/** Encrypts what passes between replicas. */
export interface Sealer {
  seal(value: unknown, context: string): Promise<string>;
  unseal<Value>(sealed: string, context: string): Value;
}

/** A database. On PostgreSQL other replicas may be using it too; on SQLite there are none. */
export interface Store {
  readonly dialect: Dialect;
  readonly locks: Locks;
  /** The other replicas; absent on SQLite. Messages wait until `sealWith` has been called. */
  readonly peers: (Peers & { sealWith(sealer: Sealer): void }) | undefined;
  /** Brings a whole program's tables up to date, all or none. A database that is ahead in any part is left untouched. */
  migrate(schemas: readonly Schema[]): Promise<void>;
  /** Brings one package's tables up to date, and gives typed access to them. */
  tables<Tables>(schema: Schema): Promise<Kysely<Tables>>;
  /** For queries that may take long: they run elsewhere, and hold up no call. It sees what has been committed. */
  reader<Tables>(): Kysely<Tables>;
  /** Runs `read` in a snapshot transaction, which sees no later write. */
  atOneMoment<Result>(read: (db: Kysely<unknown>) => Promise<Result>): Promise<Result>;
  /**
   * Commits writes as one transaction, as cheaply as can be, and gives the numbers that they return. On SQLite they
   * survive a crash of the process, but unlike other writes the latest may not survive a loss of power.
   */
  append(writes: readonly Write[]): Promise<number[]>;
  /** Follows other replicas' writes to tables that were made with `notifyKey`. */
  watch(tables: readonly string[], onChange: ChangeHandler): TableWatcher;
  /** Resolves once every cache and watcher has all that was committed before this call. Undefined where that is always so. */
  catchUp(): Promise<void> | undefined;
  /** Has `takeOver` called whenever a replica may have left work unfinished. */
  onReplicaLost(takeOver: () => Promise<unknown>): void;
  close(): Promise<void>;
}
