import { hash, randomUUID } from "node:crypto";
import {
  type Access,
  type Emitter,
  isoTime,
  OPERATOR,
  PosternError,
  type Principal,
  parseInput,
  suggest,
} from "@postern/core";
import { openSqliteStore, type Store, TableCache, tryLock } from "@postern/store";
import type { Kysely } from "kysely";
import type { KeyConfig } from "../access/access-config.js";
import { accessIn, newKeySchema } from "../access/access-fields.js";
import { Groups } from "../groups/groups.js";
import { encodeAccess, hasExpired, type IssuedKey, type Key, mint } from "./key.js";
import { type KeyEvents, KeyIndex } from "./key-index.js";
import { KEY_SCHEMA, type KeyRow, type KeyTables } from "./key-table.js";
import { LastUse } from "./last-use.js";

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

function checkIsAhead(expiresAt: number | null | undefined): void {
  if (typeof expiresAt === "number" && expiresAt <= Date.now())
    throw new PosternError("invalid_input", `expires: ${isoTime(expiresAt)} is in the past.`);
}

const declaredInFile = (name: string, advice: string): PosternError =>
  new PosternError("conflict", `The access of "${name}" is declared in postern.toml. ${advice}`);

/** The API keys and their groups. All are held in memory, so that checking a key costs a hash and a lookup. */
export class Keyring {
  readonly groups: Groups;
  readonly events: Emitter<KeyEvents>;
  readonly #store: Store;
  readonly #release: () => unknown;
  readonly #db: Kysely<KeyTables>;
  readonly #byId: TableCache<KeyRow, Key>;
  readonly #index: KeyIndex;
  readonly #lastUse: LastUse;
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
    const keyring = new Keyring(store, release, await store.tables<KeyTables>(KEY_SCHEMA), await Groups.open(store));
    await keyring.#byId.reload();
    return keyring;
  }

  private constructor(store: Store, release: () => unknown, db: Kysely<KeyTables>, groups: Groups) {
    const index = new KeyIndex(groups);
    this.groups = groups;
    this.events = index.events;
    this.#store = store;
    this.#release = release;
    this.#db = db;
    this.#index = index;
    this.#lastUse = new LastUse(db);
    this.#byId = new TableCache({
      store,
      schema: KEY_SCHEMA,
      table: "api_keys",
      key: "id",
      decode: (row, known) => index.decode(row, known),
      onChange: (changes) => index.apply(changes),
    });
    groups.onChange((names) => index.refresh(({ own }) => own.groups?.some((name) => names.has(name))));
  }

  /** Counts changes to keys and groups. An earlier authentication stays valid while this is unchanged. */
  get generation(): number {
    return this.#index.generation;
  }

  /** The access that the configuration gives, by key name. Some of these keys may have no secret yet. */
  get declared(): ReadonlyMap<string, Access> {
    return this.#index.declared;
  }

  /** Who a secret belongs to, or why it is refused. */
  authenticate(secret: string): Principal | Rejection {
    return this.authenticateHash(hash("sha256", secret));
  }

  authenticateHash(secretHash: string): Principal | Rejection {
    const key = this.#index.byHash.get(secretHash);
    if (!key) return { rejected: "unknown key" };
    const { row, principal, problem } = key;
    const now = Date.now();
    if (row.revoked_at !== null) return { rejected: "revoked key", principal };
    if (row.expires_at !== null && row.expires_at <= now) return { rejected: "expired key", principal };
    if (problem) return { rejected: problem, principal };
    if (secretHash !== row.hash && !key.oldSecrets.some((old) => old.hash === secretHash && old.until > now))
      return { rejected: "rotated key", principal };
    this.#lastUse.note(row, now);
    return principal;
  }

  /** Whether a principal has a key that has not ended, or is the operator, who needs none. */
  isLive(principalId: string): boolean {
    const key = this.#byId.get(principalId);
    if (!key) return principalId === OPERATOR.id;
    return key.row.revoked_at === null && !hasExpired(key.row) && key.source !== "withdrawn";
  }

  /** The key with that id, even if it is revoked or has expired. */
  get(id: string): Key | undefined {
    return this.#byId.get(id);
  }

  list(): Key[] {
    return this.#byId.values().sort((a, b) => a.row.created_at - b.row.created_at);
  }

  /** The keys that are not revoked, in no order. */
  unrevoked(): Key[] {
    return [...this.#index.byName.values()];
  }

  /** The names of the keys that are declared, or stored and not revoked. */
  names(): string[] {
    return [...new Set([...this.#index.byName.keys(), ...this.declared.keys()])];
  }

  /** Reloads the `last_used_at` times, because other replicas save them without a notification. */
  async refreshLastUsed(): Promise<void> {
    if (this.#store.peers) await this.#byId.reload();
  }

  /**
   * Makes a key, which by default has no tools or roles and never expires. Only a hash of its secret is stored. For a
   * key that the configuration declares, give no `access`.
   */
  create(name: string, access: Partial<Access> | undefined, expiresAt: number | null = null): Promise<IssuedKey> {
    return this.#byId.run(async () => {
      parseInput(newKeySchema, { ...access, name }, "Invalid key");
      if (this.#index.byName.has(name)) {
        throw new PosternError(
          "conflict",
          `There is already a key "${name}". Update, rotate or revoke it, or choose another name.`,
        );
      }
      const declared = this.declared.get(name);
      if (declared && access) throw declaredInFile(name, "Give only its name, to make its secret.");
      const own =
        declared ??
        this.#checked({
          ...access,
          scopes: access?.scopes ?? [],
          tools: access?.tools ?? [],
          roles: access?.roles ?? [],
        });
      checkIsAhead(expiresAt);
      const { secret, ...stored } = mint();
      // Keys are listed by this time, so two that are made in one millisecond must still differ in it.
      this.#lastCreatedAt = Math.max(Date.now(), this.#lastCreatedAt + 1);
      const times = { created_at: this.#lastCreatedAt, expires_at: expiresAt, last_used_at: null, revoked_at: null };
      const granted = encodeAccess({ own, source: declared ? "config" : "api" });
      const row = { id: randomUUID(), name, access: granted, old_secrets: null, ...stored, ...times };
      return { ...(await this.#byId.save(row)), secret };
    });
  }

  /** Changes a key's own access, its expiry (null for never), or both. Its secret and its sessions stay. */
  update(name: string, change: ((own: Access) => Access) | undefined, expiresAt?: number | null): Promise<Key> {
    return this.#byId.run(async () => {
      if (change && (this.declared.has(name) || this.#named(name).source === "config"))
        throw declaredInFile(name, "Change it there, then run: postern reload");
      const key = this.#named(name);
      checkIsAhead(expiresAt);
      const access = change ? encodeAccess({ own: this.#checked(change(key.own)), source: "api" }) : key.row.access;
      if (change) this.#index.withdrawn.delete(key.row.id);
      return this.#write(key, { access, expires_at: expiresAt === undefined ? key.row.expires_at : expiresAt });
    });
  }

  /** Stops a key from working at once. It stays listed. */
  revoke(name: string, cleanup?: KeyCleanup): Promise<Key> {
    return this.#byId.run(() => this.#write(this.#named(name), { revoked_at: Date.now() }, cleanup));
  }

  /** Runs `work` with the keys' `names`. No key can be made, changed or revoked until `work` ends. */
  withNames<Result>(work: (names: string[]) => Promise<Result>): Promise<Result> {
    return this.#byId.run(() => work(this.names()));
  }

  /** Gives the same principal a new secret. The old one works for `overlapMs` more; without that, all old ones end. */
  rotate(name: string, expiresAt?: number, overlapMs?: number): Promise<IssuedKey> {
    return this.#byId.run(async () => {
      const key = this.#named(name);
      const expires_at = expiresAt ?? key.row.expires_at;
      if (expires_at !== null && expires_at <= Date.now()) {
        throw new PosternError(
          "invalid_input",
          `The new secret would have expired at ${isoTime(expires_at)}. Give a later "expires".`,
        );
      }
      // An overlap does not lengthen the old secret's life.
      const until = Math.min(Date.now() + (overlapMs ?? 0), key.row.expires_at ?? Number.POSITIVE_INFINITY);
      const old_secrets = overlapMs ? JSON.stringify([...key.oldSecrets, { hash: key.row.hash, until }]) : null;
      const { secret, ...stored } = mint();
      return { ...(await this.#write(key, { ...stored, expires_at, old_secrets })), secret };
    });
  }

  /** Applies `[[keys]]` at once. With `complete`, keys that were declared earlier and are not among these stop working. */
  declare(entries: readonly KeyConfig[], complete: boolean): void {
    const index = this.#index;
    index.declared = new Map(entries.map((entry) => [entry.name, accessIn(entry)]));
    for (const { row, source } of complete ? this.unrevoked() : [])
      if (source === "config" && !index.declared.has(row.name)) index.withdrawn.add(row.id);
    index.refresh();
  }

  /** Stores what `declare` has changed, so that a key's older access can't come back when it leaves the configuration. */
  saveDeclared(): Promise<void> {
    return this.#byId.run(async () => {
      const withdrawn = [...this.#index.withdrawn];
      const stale = this.unrevoked()
        .filter((key) => key.source !== "api" && encodeAccess(key) !== key.row.access)
        .map((key) => ({ ...key.row, access: encodeAccess(key) }))
        .sort((a, b) => (a.id < b.id ? -1 : 1));
      await this.#db.transaction().execute(async (db) => {
        for (const { id, access } of stale)
          await db.updateTable("api_keys").set({ access }).where("id", "=", id).execute();
      });
      for (const row of stale) this.#byId.apply(row);
      for (const id of withdrawn) this.#index.withdrawn.delete(id);
    });
  }

  async close(): Promise<void> {
    this.#index.close();
    await this.#lastUse.close().finally(this.#release);
  }

  #checked(own: Access): Access {
    for (const name of own.groups ?? []) this.groups.named(name);
    if (own.scopes.length > 0 || own.groups?.length) return own;
    throw new PosternError("invalid_input", 'A key needs "scopes", such as tools:call, or "groups".');
  }

  #named(name: string): Key {
    const key = this.#index.byName.get(name);
    if (key) return key;
    if (this.declared.has(name))
      throw new PosternError("not_found", `"${name}" has no secret yet. Make one with: postern keys create ${name}`);
    if (this.list().some(({ row }) => row.name === name))
      throw new PosternError(
        "not_found",
        `The key "${name}" is revoked. Make a new one with: postern keys create ${name}`,
      );
    throw new PosternError("not_found", `There is no key "${name}".${suggest(name, this.names())}`);
  }

  async #write(key: Key, changes: Partial<KeyRow>, cleanup?: KeyCleanup): Promise<Key> {
    await this.#db.transaction().execute(async (db) => {
      await db.updateTable("api_keys").set(changes).where("id", "=", key.row.id).execute();
      await cleanup?.write(db as unknown as Kysely<unknown>);
    });
    return this.#byId.apply({ ...key.row, ...changes }) as Key;
  }
}
