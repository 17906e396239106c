import { isDeepStrictEqual } from "node:util";
import { Serial } from "@postern/core";
import type { Expression, ExpressionBuilder, Kysely, SqlBool } from "kysely";
import type { Row as AnyRow, Schema, Store } from "./store.js";
import type { TableWatcher } from "./table-watcher.js";

export interface CacheChange<Value> {
  key: string;
  /** Undefined if it was removed. */
  value: Value | undefined;
  previous: Value | undefined;
}

export interface TableCacheOptions<Row, Value> {
  store: Store;
  schema: Schema;
  table: string;
  /** The table's primary key, which must also be its `notifyKey`. */
  key: keyof Row & string;
  /** Turns a new or changed row into its value. Return `previous` to keep that, or undefined to leave the row out. */
  decode(row: Row, previous: Value | undefined): Value | undefined;
  /** The columns to read. By default, all. */
  columns?: readonly (keyof Row & string)[];
  /** The order in which rows are loaded. By default, that of the key. */
  orderBy?: keyof Row & string;
  /** For a large table: the rows that a full load reads, besides those already cached. */
  where?(is: ExpressionBuilder<Record<string, Row>, string>): Expression<SqlBool>;
  /** Called once for each load or write that replaced, added or removed values, the first load included. */
  onChange?(changes: CacheChange<Value>[], cause: "load" | "write"): void;
  /** Called after the whole table was read: at the start, and after the database was unreachable. */
  onFullLoad?(): void;
}

type Database = Kysely<Record<string, AnyRow>>;

/**
 * A table held in memory, by key. Reads are synchronous and touch no database; writes go to the table and then to the
 * cache; other replicas' writes arrive by themselves. Call `reload()` once to fill it.
 */
export class TableCache<Row extends object, Value> {
  readonly #options: TableCacheOptions<Row, Value>;
  readonly #watcher: TableWatcher;
  readonly #values = new Map<string, Value>();
  /** The row behind each value, to skip rows that have not changed. A value that is only in memory has none. */
  readonly #rows = new Map<string, Row>();
  /** Loads and writes never overlap, or a slow load could put back the row that a write has replaced. */
  readonly #queries = new Serial();
  #db: Database | undefined;

  constructor(options: TableCacheOptions<Row, Value>) {
    this.#options = options;
    this.#watcher = options.store.watch([options.table], (keys) => this.#query((db) => this.#load(db, keys)));
  }

  get(key: string): Value | undefined {
    return this.#values.get(key);
  }

  keys(): string[] {
    return [...this.#values.keys()];
  }

  values(): Value[] {
    return [...this.#values.values()];
  }

  /** Reads the row with that key, or else the whole table. Awaiting it inside `run` would deadlock. */
  reload(key?: string): Promise<void> {
    return this.#watcher.reload(key);
  }

  /** Runs a read-then-write `change` on an up-to-date cache, under a lock shared by all replicas. Not reentrant. */
  run<Result>(change: () => Result | Promise<Result>): Promise<Result> {
    return this.#watcher.run(change);
  }

  /** Inserts or updates a row, and resolves with its cached value: `value`, or else the row decoded. */
  save<Full extends Row>(row: Full, value?: Value): Promise<Value> {
    const { table, key, columns } = this.#options;
    return this.#write(this.#keyOf(row), async (db) => {
      const { [key]: _key, ...changes } = row as AnyRow;
      const upsert = db
        .insertInto(table)
        .values(row as AnyRow)
        .onConflict((conflict) => conflict.column(key).doUpdateSet(changes));
      const stored = await (columns ? upsert.returning(columns) : upsert.returningAll()).executeTakeFirstOrThrow();
      return this.apply(stored as Row, value) as Value;
    });
  }

  /** Deletes a row and its value. */
  remove(key: string): Promise<void> {
    return this.#write(key, async (db) => {
      await db
        .deleteFrom(this.#options.table)
        .where(this.#options.key as string, "=", key)
        .execute();
      this.set(key, undefined);
    });
  }

  /** Caches a row that the caller has committed itself inside `run`, as in a transaction with other tables. */
  apply(row: Row, value?: Value): Value | undefined {
    const key = this.#keyOf(row);
    this.#notify(this.#put(key, value ?? this.#options.decode(row, this.get(key)), row), "write");
    return this.get(key);
  }

  /**
   * Sets a value in memory only, so that it takes effect before it is stored; undefined evicts the key. Loads keep such
   * a value until `decode` returns a different one.
   */
  set(key: string, value: Value | undefined): void {
    this.#notify(this.#put(key, value), "write");
  }

  /** The values given to `set` that no stored row has replaced yet. */
  unsaved(): [key: string, value: Value][] {
    return [...this.#values].filter(([key]) => !this.#rows.has(key));
  }

  /** Resolves once the changes under way have ended. */
  async idle(): Promise<void> {
    await this.#watcher.idle();
    await this.#queries.run(() => {});
  }

  #query<Result>(query: (db: Database) => Promise<Result>): Promise<Result> {
    return this.#queries.run(async () => {
      this.#db ??= await this.#options.store.tables(this.#options.schema);
      return query(this.#db);
    });
  }

  #write<Result>(key: string, write: (db: Database) => Promise<Result>): Promise<Result> {
    return this.#query(write).catch((error: unknown) => {
      // The write may have been committed, and only its answer lost.
      this.#watcher.invalidate(key);
      throw error;
    });
  }

  async #load(db: Database, keys: readonly string[] | undefined): Promise<void> {
    const { table, key: column, columns, orderBy = column, where, decode, onFullLoad } = this.#options;
    const ordered = db.selectFrom(table).orderBy(orderBy as string);
    let query = (columns ? ordered.select(columns) : ordered.selectAll()) as typeof ordered;
    if (keys) query = query.where(column as string, "in", keys);
    else if (where) query = query.where((is) => is.or([where(is as never), is(column as string, "in", this.keys())]));
    // List the keys before the query: a row applied while it runs may be missing from its result, yet must stay.
    const expected = (keys ?? this.keys()).filter((key) => this.#rows.has(key));
    const rows = new Map(((await query.execute()) as Row[]).map((row) => [this.#keyOf(row), row]));

    const changes: CacheChange<Value>[] = [];
    try {
      for (const key of expected) if (this.#rows.has(key) && !rows.has(key)) changes.push(...this.#put(key, undefined));
      for (const [key, row] of rows) {
        if (isDeepStrictEqual({ ...row }, this.#rows.get(key))) continue;
        const value = decode(row, this.get(key));
        const keepsUnsaved = value === this.get(key) && !this.#rows.has(key);
        if (!keepsUnsaved) changes.push(...this.#put(key, value, row));
      }
    } finally {
      // If `decode` threw, the next load skips the rows before that one, so they are reported now.
      this.#notify(changes, "load");
    }
    if (!keys) onFullLoad?.();
  }

  #put(key: string, value: Value | undefined, row?: Row): CacheChange<Value>[] {
    const previous = this.get(key);
    if (value === undefined) this.#values.delete(key);
    else this.#values.set(key, value);
    if (value === undefined || !row) this.#rows.delete(key);
    else this.#rows.set(key, { ...row });
    return value === previous ? [] : [{ key, value, previous }];
  }

  #notify(changes: CacheChange<Value>[], cause: "load" | "write"): void {
    if (changes.length > 0) this.#options.onChange?.(changes, cause);
  }

  #keyOf(row: Row): string {
    return String(row[this.#options.key]);
  }
}
