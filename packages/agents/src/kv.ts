import { PosternError } from "@postern/core";
import type { Locks } from "@postern/store";
import type { SelectQueryBuilder } from "kysely";
import type { Limits } from "./limits.js";
import type { Database, Tables } from "./tables.js";

export type KvEntry = Tables["kv_entries"];

/** Each agent's key-value store. A value keeps its writer's taint, in `marked_by`. */
export class Kv {
  readonly #db: Database;
  readonly #limits: Limits;
  readonly #locks: Locks;

  constructor(db: Database, locks: Locks, limits: Limits) {
    this.#locks = locks;
    this.#db = db;
    this.#limits = limits;
  }

  get(agent: string, key: string): Promise<KvEntry | undefined> {
    return this.#live(agent).selectAll().where("key", "=", key).executeTakeFirst();
  }

  list(agent: string, prefix: string, limit: number, offset: number): Promise<KvEntry[]> {
    const matching = this.#live(agent).where("key", ">=", prefix).where("key", "<", `${prefix}\u{10ffff}`);
    return matching.selectAll().orderBy("key").limit(limit).offset(offset).execute();
  }

  set(
    agent: string,
    key: string,
    value: string,
    ttl: number | undefined,
    taintedBy: string | undefined,
  ): Promise<KvEntry> {
    const { kv_value_size, kv_keys_per_agent } = this.#limits;
    return this.#locks.with(`kv ${agent}`, async () => {
      if (Buffer.byteLength(value) > kv_value_size)
        throw new PosternError("too_large", `The value is larger than limits.kv_value_size (${kv_value_size} bytes).`);
      const updated_at = Date.now();
      await this.#db
        .deleteFrom("kv_entries")
        .where("agent", "=", agent)
        .where("expires_at", "<=", updated_at)
        .execute();
      const { count } = await this.#live(agent)
        .where("key", "!=", key)
        .select(({ fn }) => fn.countAll<number>().as("count"))
        .executeTakeFirstOrThrow();
      if (count >= kv_keys_per_agent)
        throw new PosternError("too_large", `"${agent}" already has ${count} keys (limits.kv_keys_per_agent).`);
      const entry = {
        agent,
        key,
        value,
        marked_by: taintedBy ?? null,
        updated_at,
        expires_at: ttl ? updated_at + ttl : null,
      };
      await this.#db
        .insertInto("kv_entries")
        .values(entry)
        .onConflict((conflict) => conflict.columns(["agent", "key"]).doUpdateSet(entry))
        .execute();
      return entry;
    });
  }

  /** Returns whether the key existed. */
  delete(agent: string, key: string): Promise<boolean> {
    return this.#locks.with(`kv ${agent}`, async () => {
      const existed = (await this.get(agent, key)) !== undefined;
      await this.#db.deleteFrom("kv_entries").where("agent", "=", agent).where("key", "=", key).execute();
      return existed;
    });
  }

  #live(agent: string): SelectQueryBuilder<Tables, "kv_entries", object> {
    return this.#db
      .selectFrom("kv_entries")
      .where("agent", "=", agent)
      .where((where) => where("expires_at", "is", null).or("expires_at", ">", Date.now()));
  }
}
