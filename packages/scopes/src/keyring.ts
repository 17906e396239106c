import { hash, randomBytes, randomUUID } from "node:crypto";
import { isoTime, OPERATOR, PosternError, type Principal, parseInput, suggest } from "@postern/core";
import { openSqliteStore, type Store, TableCache, tryLock } from "@postern/store";
import type { Kysely } from "kysely";
import { type Access, newKeySchema } from "./access-fields.js";
import { KEY_SCHEMA, type KeyRow, type KeyTables } from "./key-table.js";

export interface Key {
  principal: Principal;
  row: KeyRow;
}

/** A key that was just made or rotated: the only time that its secret is seen. */
export interface IssuedKey extends Key {
  secret: string;
}

/** Why a secret was refused. This is for the audit log: the caller is told less. */
export interface Rejection {
  rejected: string;
  principal?: Principal;
}

/** Deletes another package's rows for a key, in the transaction that revokes the key. */
export interface KeyCleanup {
  write(transaction: Kysely<unknown>): Promise<void>;
  /** Call after the commit. Gives the ids of the deleted rows. */
  committed(): Promise<string[]>;
}

const SAVE_USE_EVERY_MS = 30_000;

function mint(): { secret: string; hash: string; hint: string } {
  const secret = `pst_${randomBytes(32).toString("base64url")}`;
  return { secret, hash: hash("sha256", secret), hint: secret.slice(0, 10) };
}

/** Decodes a row, reusing the known key's principal object, because other caches are keyed by that object. */
function keyOf(row: KeyRow, known: Key | undefined): Key {
  if (!known) return { row, principal: { ...(JSON.parse(row.access) as Access), id: row.id, name: row.name } };
  const last_used_at = Math.max(row.last_used_at ?? 0, known.row.last_used_at ?? 0) || null;
  if (row.hash !== known.row.hash || row.revoked_at !== known.row.revoked_at)
    return { row: { ...row, last_used_at }, principal: known.principal };
  known.row.last_used_at = last_used_at;
  return known;
}

/** The API keys. All are held in memory, so that checking one costs a hash and a lookup. */
export class Keyring {
  /** Counts revocations, rotations and expiries. An earlier authentication stays valid while this is unchanged. */
  generation = 0;
  readonly #store: Store;
  readonly #release: () => unknown;
  readonly #db: Kysely<KeyTables>;
  readonly #byId: TableCache<KeyRow, Key>;
  readonly #byHash = new Map<string, Key>();
  /** Only the keys that are not revoked: a revoked key's name can be used again. */
  readonly #byName = new Map<string, Key>();
  /** Keys whose `last_used_at` is newer than the stored one. */
  readonly #used = new Set<Key>();
  /** Keys that have been used and will expire, watched so that `onEnded` listeners are told when they do. */
  readonly #expiring = new Set<Key>();
  readonly #onEnded = new Set<(principal: Principal) => void>();
  readonly #timers: NodeJS.Timeout[];
  #lastCreatedAt = 0;

  /** `database` is a store, or the path of a SQLite file that is created if need be and closed with the keyring. */
  static async open(database: Store | string): Promise<Keyring> {
    if (typeof database !== "string") return Keyring.#load(database, () => {});
    // A second keyring on the file would not hear of the first one's revocations.
    const unlock = tryLock(`${database}.lock`);
    if (!unlock)
      throw new PosternError("conflict", `Another keyring has ${database} open. Close it, or share that one.`);
    let store: Store | undefined;
    const release = async (): Promise<void> => {
      await store?.close();
      unlock();
    };
    try {
      store = openSqliteStore(database);
      return await Keyring.#load(store, release);
    } catch (error) {
      await release();
      throw error;
    }
  }

  static async #load(store: Store, release: () => unknown): Promise<Keyring> {
    const keyring = new Keyring(store, release, await store.tables<KeyTables>(KEY_SCHEMA));
    await keyring.#byId.reload();
    return keyring;
  }

  private constructor(store: Store, release: () => unknown, db: Kysely<KeyTables>) {
    this.#store = store;
    this.#release = release;
    this.#db = db;
    this.#byId = new TableCache({
      store,
      schema: KEY_SCHEMA,
      table: "api_keys",
      key: "id",
      decode: keyOf,
      onChange: (changes) => {
        for (const { value, previous } of changes) this.#reindex(value, previous);
      },
    });
    this.#timers = [
      setInterval(() => this.#endExpired(), 1000).unref(),
      // After a failure the keys stay in `#used`, for the next try.
      setInterval(() => this.#saveUse().catch(() => {}), SAVE_USE_EVERY_MS).unref(),
    ];
  }

  /** Who a secret belongs to, or why it is refused. */
  authenticate(secret: string): Principal | Rejection {
    return this.authenticateHash(hash("sha256", secret));
  }

  authenticateHash(secretHash: string): Principal | Rejection {
    const key = this.#byHash.get(secretHash);
    if (!key) return { rejected: "unknown key" };
    const { row, principal } = key;
    const now = Date.now();
    if (row.revoked_at !== null) return { rejected: "revoked key", principal };
    if (row.expires_at !== null) {
      if (row.expires_at <= now) return { rejected: "expired key", principal };
      this.#expiring.add(key);
    }
    row.last_used_at = now;
    this.#used.add(key);
    return principal;
  }

  /** Tells `listener` when a secret stops working, so that whatever was opened with it can be closed. */
  onEnded(listener: (principal: Principal) => void): void {
    this.#onEnded.add(listener);
  }

  /** Whether a principal has a key that is neither revoked nor expired, or is the operator, who needs none. */
  isLive(principalId: string): boolean {
    const row = this.#byId.get(principalId)?.row;
    return (
      principalId === OPERATOR.id ||
      (row?.revoked_at === null && (row.expires_at ?? Number.POSITIVE_INFINITY) > Date.now())
    );
  }

  /** The key with that id, even if it is revoked or has expired. */
  get(id: string): Key | undefined {
    return this.#byId.get(id);
  }

  list(): Key[] {
    return this.#byId.values().sort((a, b) => a.row.created_at - b.row.created_at);
  }

  /** Reloads the `last_used_at` times, because other replicas save them without a notification. */
  async refreshLastUsed(): Promise<void> {
    if (this.#store.peers) await this.#byId.reload();
  }

  /** Makes a key, which by default has no tools or roles and never expires. Only a hash of its secret is stored. */
  create(
    name: string,
    access: Pick<Access, "scopes"> & Partial<Access>,
    expiresAt: number | null = null,
  ): Promise<IssuedKey> {
    return this.#byId.run(async () => {
      parseInput(newKeySchema, { ...access, name }, "Invalid key");
      if (this.#byName.has(name)) {
        throw new PosternError(
          "conflict",
          `There is already a key "${name}". Rotate or revoke it, or choose another name.`,
        );
      }
      if (expiresAt !== null && expiresAt <= Date.now()) {
        throw new PosternError("invalid_input", `expires: ${isoTime(expiresAt)} is in the past.`);
      }
      const { secret, ...stored } = mint();
      // Keys are listed by this time, so two that are made in one millisecond must still differ in it.
      this.#lastCreatedAt = Math.max(Date.now(), this.#lastCreatedAt + 1);
      const times = { created_at: this.#lastCreatedAt, expires_at: expiresAt, last_used_at: null, revoked_at: null };
      const granted = JSON.stringify({ ...access, tools: access.tools ?? [], roles: access.roles ?? [] });
      return { ...(await this.#byId.save({ id: randomUUID(), name, access: granted, ...stored, ...times })), secret };
    });
  }

  /** Stops a key from working at once. It stays listed. */
  revoke(name: string, cleanup?: KeyCleanup): Promise<Key> {
    return this.#byId.run(() => this.#endSecret(this.#named(name), { revoked_at: Date.now() }, cleanup));
  }

  /** Runs `work` with the names of the unrevoked keys. No key can be revoked until `work` ends. */
  withNames<Result>(work: (names: string[]) => Promise<Result>): Promise<Result> {
    return this.#byId.run(() => work([...this.#byName.keys()]));
  }

  /** Gives the same principal a new secret. The old one stops working at once. */
  rotate(name: string, expiresAt?: number): Promise<IssuedKey> {
    return this.#byId.run(async () => {
      const key = this.#named(name);
      const expires_at = expiresAt ?? key.row.expires_at;
      if (expires_at !== null && expires_at <= Date.now()) {
        throw new PosternError(
          "invalid_input",
          `The new secret would have expired at ${isoTime(expires_at)}. Give a later "expires".`,
        );
      }
      const { secret, ...stored } = mint();
      return { ...(await this.#endSecret(key, { ...stored, expires_at })), secret };
    });
  }

  async close(): Promise<void> {
    for (const timer of this.#timers) clearInterval(timer);
    this.#byHash.clear();
    await this.#saveUse().finally(this.#release);
  }

  #reindex(key: Key | undefined, previous: Key | undefined): void {
    if (previous) {
      this.#byHash.delete(previous.row.hash);
      if (this.#byName.get(previous.row.name) === previous) this.#byName.delete(previous.row.name);
    }
    if (key) this.#byHash.set(key.row.hash, key);
    if (key?.row.revoked_at === null) this.#byName.set(key.row.name, key);
    if (previous) this.#announceEnd(previous);
  }

  #named(name: string): Key {
    const key = this.#byName.get(name);
    if (key) return key;
    throw new PosternError("not_found", `There is no key "${name}".${suggest(name, [...this.#byName.keys()])}`);
  }

  async #endSecret(key: Key, changes: Partial<KeyRow>, cleanup?: KeyCleanup): Promise<Key> {
    await this.#db.transaction().execute(async (db) => {
      await db.updateTable("api_keys").set(changes).where("id", "=", key.row.id).execute();
      await cleanup?.write(db as unknown as Kysely<unknown>);
    });
    return this.#byId.apply({ ...key.row, ...changes }) as Key;
  }

  #endExpired(): void {
    for (const key of this.#expiring) if ((key.row.expires_at ?? Infinity) <= Date.now()) this.#announceEnd(key);
  }

  #announceEnd(key: Key): void {
    this.generation++;
    this.#expiring.delete(key);
    for (const listener of this.#onEnded) listener(key.principal);
  }

  async #saveUse(): Promise<void> {
    // Every replica updates rows in the order of their ids, so that two can't deadlock.
    const used = [...this.#used].sort((a, b) => (a.row.id < b.row.id ? -1 : 1));
    if (used.length === 0) return;
    const saved = new Map(used.map((key) => [key, key.row.last_used_at]));
    await this.#db.transaction().execute(async (db) => {
      for (const { row } of used) {
        await db
          .updateTable("api_keys")
          .set({ last_used_at: row.last_used_at })
          .where("id", "=", row.id)
          .where((is) => is("last_used_at", "is", null).or("last_used_at", "<", row.last_used_at))
          .execute();
      }
    });
    // A key that was used again meanwhile stays, for the next save.
    for (const [key, time] of saved) if (key.row.last_used_at === time) this.#used.delete(key);
  }
}
