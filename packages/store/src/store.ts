import type { Peers, PosternError } from "@postern/core";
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
  /** For each table whose rows differ between dialects, converts a row that is being copied. */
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
  /** Throws if a pooler in transaction mode is in front of the database. Absent on SQLite. */
  checkConnection?(): Promise<void>;
  /** Migrates all of the program's schemas atomically. Throws, changing nothing, if the database is newer. */
  migrate(schemas: readonly Schema[]): Promise<void>;
  /** Brings one package's tables up to date, and gives typed access to them. */
  tables<Tables>(schema: Schema): Promise<Kysely<Tables>>;
  /** For slow queries: a separate thread or pool, so that they delay no call. Sees only committed data. */
  reader<Tables>(): Kysely<Tables>;
  /** Runs `read` in a snapshot transaction, which sees no later write. */
  atOneMoment<Result>(read: (db: Kysely<unknown>) => Promise<Result>): Promise<Result>;
  /**
   * Commits writes in one cheap transaction, and returns the numbers that the statements return. On SQLite the writes
   * survive a process crash but, unlike other writes, the latest may not survive a power loss.
   */
  append(writes: readonly Write[]): Promise<number[]>;
  /** Follows other replicas' writes to tables that were made with `notifyKey`. */
  watch(tables: readonly string[], onChange: ChangeHandler): TableWatcher;
  /** Resolves once every cache and watcher has seen all earlier commits. Undefined on SQLite: nothing lags there. */
  catchUp(): Promise<void> | undefined;
  /** Registers `takeOver`, which is called whenever a replica may have left work unfinished. */
  onReplicaLost(takeOver: () => Promise<unknown>): void;
  /**
   * Calls `listener` with the cause when this replica can no longer follow the database, which is out of reach or has
   * a newer schema, and with undefined when it can again. Either may be repeated.
   */
  onOutage(listener: (cause: PosternError | undefined) => void): void;
  close(): Promise<void>;
}
