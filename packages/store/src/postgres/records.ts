import type { SharedRecords } from "@postern/core";
import type { Kysely } from "kysely";
import { createIndex, createTable } from "../create-table.js";
import type { Schema, Sealer, Store } from "../store.js";
import type { TableWatcher } from "../table-watcher.js";

interface Tables {
  shared_records: { key: string; sealed: string; expires_at: number };
}

/** This table exists only on PostgreSQL, and is left out of copies and backups. */
export const RECORDS_SCHEMA: Schema = {
  owner: "replicas",
  migrations: [
    async (db) => {
      const columns = { key: "key", sealed: "text", expires_at: "bigint" } as const;
      await createTable(db, "shared_records", columns, { notifyKey: "key", notifyIgnores: ["expires_at"] });
      await createIndex(db, "shared_records", ["expires_at"]);
    },
  ],
};

const KEYS_AT_ONCE = 5000;

type Listener = (value: never) => void;

/** Encrypted, expiring values that all replicas can read, change and follow. */
export class Records implements SharedRecords {
  readonly #db: Kysely<Tables>;
  readonly #sealer: Promise<Sealer>;
  readonly #watcher: TableWatcher;
  readonly #followers = new Map<string, Listener>();

  constructor(db: Kysely<unknown>, sealer: Promise<Sealer>, watch: Store["watch"]) {
    this.#db = db as Kysely<Tables>;
    this.#sealer = sealer;
    this.#watcher = watch(["shared_records"], (keys) => this.#tellFollowers(keys));
  }

  async create(key: string, value: unknown, expires_at: number): Promise<void> {
    const sealed = await (await this.#sealer).seal(value, key);
    await this.#db.insertInto("shared_records").values({ key, sealed, expires_at }).execute();
  }

  async read<Value>(key: string): Promise<Value | undefined> {
    return (await this.#valuesOf([key])).get(key) as Value | undefined;
  }

  async update<Value>(key: string, change: (value: Value) => Value): Promise<void> {
    const sealer = await this.#sealer;
    await this.#db.transaction().execute(async (db) => {
      const locked = db.selectFrom("shared_records").select("sealed").where("key", "=", key).forUpdate();
      for (const row of await locked.execute()) {
        const sealed = await sealer.seal(change(sealer.unseal(row.sealed, key)), key);
        await db.updateTable("shared_records").set({ sealed }).where("key", "=", key).execute();
      }
    });
    await this.#watcher.reload(key);
  }

  async extend(key: string, expires_at: number): Promise<void> {
    const record = this.#db.updateTable("shared_records").where("key", "=", key);
    await record.set({ expires_at }).where("expires_at", "<", expires_at).execute();
  }

  async remove(key: string): Promise<void> {
    await this.#db.deleteFrom("shared_records").where("key", "=", key).execute();
  }

  async follow<Value>(key: string, listener: (value: Value | undefined) => void): Promise<() => void> {
    const stop = (): void => void (this.#followers.get(key) === listener && this.#followers.delete(key));
    this.#followers.set(key, listener);
    await this.#watcher.reload(key).catch((error: unknown) => {
      stop();
      throw error;
    });
    return stop;
  }

  async sweep(): Promise<void> {
    await this.#db.deleteFrom("shared_records").where("expires_at", "<", Date.now()).execute();
  }

  async #valuesOf(keys: readonly string[]): Promise<Map<string, unknown>> {
    const sealer = await this.#sealer;
    const live = this.#db.selectFrom("shared_records").selectAll().where("expires_at", ">=", Date.now());
    const values = new Map<string, unknown>();
    for (let at = 0; at < keys.length; at += KEYS_AT_ONCE) {
      for (const { key, sealed } of await live.where("key", "in", keys.slice(at, at + KEYS_AT_ONCE)).execute())
        values.set(key, sealer.unseal(sealed, key));
    }
    return values;
  }

  async #tellFollowers(changed: readonly string[] = [...this.#followers.keys()]): Promise<void> {
    const keys = changed.filter((key) => this.#followers.has(key));
    if (keys.length === 0) return;
    const values = await this.#valuesOf(keys);
    for (const key of keys) {
      const listener = this.#followers.get(key);
      if (!values.has(key)) this.#followers.delete(key);
      listener?.(values.get(key) as never);
    }
  }
}
