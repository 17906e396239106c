import { hash, randomBytes, randomUUID } from "node:crypto";
import { isoTime, OPERATOR, PosternError, type Principal, suggest } from "@postern/core";
import { among, type Mirror, type Store } from "@postern/store";
import type { Kysely } from "kysely";
import { KEY_SCHEMA, type KeyRow, type KeyTables } from "./key-table.js";

export type Access = Omit<Principal, "id" | "name">;

export interface Key {
  principal: Principal;
  row: KeyRow;
}

/** The only time that a secret is seen. */
export interface IssuedKey extends Key {
  secret: string;
}

/** Why a secret was turned away, for the audit log: the caller is told less. */
export interface Rejection {
  rejected: string;
  principal?: Principal;
}

/** The end of another package's rows for a key, which is stored with the key's own. */
export interface Ending {
  write(transaction: Kysely<unknown>): Promise<void>;
  /** Gives the ids of what was ended. */
  committed(): Promise<string[]>;
}

const SAVE_USE_EVERY_MS = 30_000;

function mint(): { secret: string; hash: string; hint: string } {
  const secret = `pst_${randomBytes(32).toString("base64url")}`;
  return { secret, hash: hash("sha256", secret), hint: secret.slice(0, 10) };
}

function keyOf(row: KeyRow): Key {
  return { row, principal: { ...(JSON.parse(row.access) as Access), id: row.id, name: row.name } };
}

/** The API keys. All are held in memory, so that checking one costs a hash and a lookup. */
export class Keyring {
  /** How many secrets have stopped working: if this has not moved, an earlier check still holds. */
  endings = 0;
  readonly #db: Kysely<KeyTables>;
  readonly #isShared: boolean;
  readonly #byHash = new Map<string, Key>();
  readonly #byId = new Map<string, Key>();
  /** Those that are not revoked. */
  readonly #byName = new Map<string, Key>();
  readonly #mirror: Mirror;
  readonly #used = new Set<Key>();
  readonly #expiring = new Set<Key>();
  readonly #onEnded = new Set<(principal: Principal) => void>();
  readonly #timers: NodeJS.Timeout[];

  static async open(store: Store): Promise<Keyring> {
    const keyring = new Keyring(store, await store.tables<KeyTables>(KEY_SCHEMA));
    await keyring.#mirror.reload();
    return keyring;
  }

  private constructor(store: Store, db: Kysely<KeyTables>) {
    this.#db = db;
    this.#isShared = store.peers !== undefined;
    this.#mirror = store.mirror(["api_keys"], (ids) => this.#load(ids));
    this.#timers = [
      setInterval(() => this.#endExpired(), 1000).unref(),
      // A use that could not be saved stays noted, for the next try.
      setInterval(() => this.#saveUse().catch(() => {}), SAVE_USE_EVERY_MS).unref(),
    ];
  }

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

  /** Whether a principal has a key that works, or needs none. */
  isLive(principalId: string): boolean {
    const row = this.#byId.get(principalId)?.row;
    return (
      principalId === OPERATOR.id ||
      (row?.revoked_at === null && (row.expires_at ?? Number.POSITIVE_INFINITY) > Date.now())
    );
  }

  list(): Key[] {
    return [...this.#byHash.values()].sort((a, b) => a.row.created_at - b.row.created_at);
  }

  /** Learns of the uses that other replicas have saved, which are not announced. */
  async recallUse(): Promise<void> {
    if (this.#isShared) await this.#mirror.reload();
  }

  create(name: string, access: Access, expiresAt: number | null = null): Promise<IssuedKey> {
    return this.#mirror.run(async () => {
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
      const times = { created_at: Date.now(), expires_at: expiresAt, last_used_at: null, revoked_at: null };
      const key = keyOf({ id: randomUUID(), name, access: JSON.stringify(access), ...stored, ...times });
      await this.#db.insertInto("api_keys").values(key.row).execute();
      this.#hold(key);
      return { ...key, secret };
    });
  }

  revoke(name: string, ending?: Ending): Promise<Key> {
    return this.#mirror.run(() => this.#endSecret(this.#named(name), { revoked_at: Date.now() }, ending));
  }

  /** Gives `work` the names of the keys, none of which is revoked until it ends. */
  withNames<Result>(work: (names: string[]) => Promise<Result>): Promise<Result> {
    return this.#mirror.run(() => work([...this.#byName.keys()]));
  }

  /** Gives the same principal a new secret. The old one stops working at once. */
  rotate(name: string, expiresAt?: number): Promise<IssuedKey> {
    return this.#mirror.run(async () => {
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
    await this.#saveUse();
  }

  async #load(ids: readonly string[] | undefined): Promise<void> {
    const rows = await among(this.#db.selectFrom("api_keys").selectAll(), "id", ids).execute();
    for (const { last_used_at, ...row } of rows) {
      const key = this.#byId.get(row.id);
      if (!key) this.#hold(keyOf({ ...row, last_used_at }));
      else if (row.hash !== key.row.hash || row.revoked_at !== key.row.revoked_at) this.#replaceSecret(key, row);
      if (key && Number(last_used_at) > Number(key.row.last_used_at)) key.row.last_used_at = last_used_at;
    }
  }

  #hold(key: Key): void {
    this.#byHash.set(key.row.hash, key);
    this.#byId.set(key.row.id, key);
    if (key.row.revoked_at === null) this.#byName.set(key.row.name, key);
  }

  #named(name: string): Key {
    const key = this.#byName.get(name);
    if (key) return key;
    throw new PosternError("not_found", `There is no key "${name}".${suggest(name, [...this.#byName.keys()])}`);
  }

  async #endSecret(key: Key, changes: Partial<KeyRow>, ending?: Ending): Promise<Key> {
    await this.#db.transaction().execute(async (db) => {
      await db.updateTable("api_keys").set(changes).where("id", "=", key.row.id).execute();
      await ending?.write(db as unknown as Kysely<unknown>);
    });
    this.#replaceSecret(key, changes);
    return key;
  }

  #replaceSecret(key: Key, changes: Partial<KeyRow>): void {
    this.#byHash.delete(key.row.hash);
    if (this.#byName.get(key.row.name) === key) this.#byName.delete(key.row.name);
    Object.assign(key.row, changes);
    this.#hold(key);
    this.#announceEnd(key);
  }

  #endExpired(): void {
    for (const key of this.#expiring) if ((key.row.expires_at ?? Infinity) <= Date.now()) this.#announceEnd(key);
  }

  #announceEnd(key: Key): void {
    this.endings++;
    this.#expiring.delete(key);
    for (const listener of this.#onEnded) listener(key.principal);
  }

  async #saveUse(): Promise<void> {
    // In one order, so that two replicas can't deadlock.
    const used = [...this.#used].sort((a, b) => (a.row.id < b.row.id ? -1 : 1));
    if (used.length === 0) return;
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
    for (const key of used) this.#used.delete(key);
  }
}
