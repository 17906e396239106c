import { hkdfSync, randomBytes } from "node:crypto";
import { closeSync, existsSync, fsyncSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, PosternError } from "@postern/core";
import { createTable, rewriteColumns, type Schema, type Store } from "@postern/store";
import { type Kysely, sql } from "kysely";
import { contextIn, decrypt, encrypt } from "./cipher.js";

export interface VaultOptions {
  store: Store;
  /** The file that holds the key. It is created on the first start. */
  keyFile: string;
  /** The key itself, in hex or base64. If given, the file is not used. */
  key?: string | undefined;
}

interface Tables {
  secret_key: { fingerprint: string };
}

export const VAULT_SCHEMA: Schema = {
  owner: "credentials",
  migrations: [(db) => createTable(db, "secret_key", { fingerprint: "key" })],
};

const LOCK = "secret key";

function decodeKey(text: string, source: string): Buffer {
  const clean = text.trim();
  const key = Buffer.from(clean, /^[\da-f]{64}$/i.test(clean) ? "hex" : "base64");
  if (key.length === 32) return key;
  throw new PosternError(
    "secret_key",
    `${source} must hold 32 bytes in hex or base64. Make them with: openssl rand -hex 32`,
  );
}

const newKey = (): string => randomBytes(32).toString("hex");

function writeKeyFile(file: string, key: string): void {
  writeFileSync(`${file}.new`, `${key.trim()}\n`, { mode: 0o600, flush: true });
  renameDurably(`${file}.new`, file);
}

function renameDurably(from: string, to: string): void {
  renameSync(from, to);
  const folder = openSync(dirname(to), "r");
  fsyncSync(folder);
  closeSync(folder);
}

const derive = (master: Buffer, purpose: string): Buffer =>
  Buffer.from(hkdfSync("sha256", master, "postern", purpose, 32));
const fingerprintOf = (master: Buffer): string => derive(master, "fingerprint").toString("hex");

/** Encrypts what is stored, with AES-256-GCM under the gateway's secret key. */
export class Vault {
  readonly #options: VaultOptions;
  readonly #db: Kysely<Tables>;
  #master: Buffer;
  #sealingKey: Buffer;
  /** Whether the key's fingerprint is in the database. Until something is encrypted, any key is accepted. */
  #fingerprintStored: boolean;

  /** Refuses any key but the one that the stored secrets were encrypted with, so that two keys are never mixed. */
  static async open(options: VaultOptions): Promise<Vault> {
    const { store } = options;
    const db = await store.tables<Tables>(VAULT_SCHEMA);
    return store.locks.with(LOCK, async () => {
      const vault = await Vault.#withKeyChecked(options, db);
      // Replicas encrypt their messages to each other, so they must share a key before any secret is stored.
      if (store.peers) await vault.#storeFingerprint();
      store.peers?.sealWith(vault);
      // A rotation can't see a disconnected replica. When that one reconnects, this check stops it from serving.
      store.watch(["secret_key"], () => vault.#checkNotRotated());
      return vault;
    });
  }

  static async #withKeyChecked(options: VaultOptions, db: Kysely<Tables>): Promise<Vault> {
    const { store, keyFile, key } = options;
    const inUse = (await db.selectFrom("secret_key").select("fingerprint").executeTakeFirst())?.fingerprint;
    const keyIn = (file: string): Buffer => decodeKey(readFileSync(file, "utf8"), file);
    // A rotation crashed after its commit: finish it by moving the new key into place.
    if (existsSync(`${keyFile}.next`) && fingerprintOf(keyIn(`${keyFile}.next`)) === inUse)
      renameDurably(`${keyFile}.next`, keyFile);

    const fetch = store.peers ? "Copy the file from another replica" : "Restore the original file";
    const remedy = `${fetch}, or set POSTERN_SECRET_KEY to its contents. Nothing was changed.`;
    if (!key && !existsSync(keyFile)) {
      if (inUse)
        throw new PosternError("secret_key", `The database holds secrets, but ${keyFile} is missing. ${remedy}`);
      writeKeyFile(keyFile, newKey());
    }
    const master = key ? decodeKey(key, "POSTERN_SECRET_KEY") : keyIn(keyFile);
    if (inUse && inUse !== fingerprintOf(master)) {
      const source = key ? "POSTERN_SECRET_KEY" : keyFile;
      throw new PosternError(
        "secret_key",
        `${source} is not the key that the stored secrets were encrypted with. ${remedy}`,
      );
    }
    // A rotation that crashed before its commit leaves an unused key behind.
    rmSync(`${keyFile}.next`, { force: true });
    return new Vault(options, db, master, inUse !== undefined);
  }

  private constructor(options: VaultOptions, db: Kysely<Tables>, master: Buffer, fingerprintStored: boolean) {
    this.#options = options;
    this.#db = db;
    this.#master = master;
    this.#sealingKey = this.keyFor("sealing");
    this.#fingerprintStored = fingerprintStored;
  }

  /** Derives a separate key for each purpose, with HKDF. */
  keyFor(purpose: string): Buffer {
    return derive(this.#master, purpose);
  }

  /**
   * Encrypts a JSON value. `context` names where it is kept and is needed to decrypt it, so a ciphertext can't be moved
   * to another row. Store it in a column whose name begins with "sealed": that is how a rotation finds it.
   */
  async seal(value: unknown, context: string): Promise<string> {
    if (!this.#fingerprintStored) await this.#storeFingerprint();
    return encrypt(this.#sealingKey, JSON.stringify(value), context);
  }

  unseal<T>(sealed: string, context: string): T {
    return JSON.parse(decrypt(this.#sealingKey, sealed, context));
  }

  /** Re-encrypts every stored value under a new key, in one transaction, and gives how many there were. */
  rotate(given?: string): Promise<number> {
    const { locks, peers } = this.#options.store;
    return locks.with(LOCK, async () => {
      if ((await peers?.others())?.length)
        throw new PosternError("conflict", "Stop every replica first. Nothing was changed.");
      return this.#rotate(given);
    });
  }

  async #checkNotRotated(): Promise<void> {
    const { fingerprint } = await this.#db.selectFrom("secret_key").select("fingerprint").executeTakeFirstOrThrow();
    if (fingerprint !== fingerprintOf(this.#master))
      throw new PosternError("unavailable", "The secret key was rotated. Restart this replica with the new one.");
  }

  async #storeFingerprint(): Promise<void> {
    await this.#db
      .insertInto("secret_key")
      .values({ fingerprint: fingerprintOf(this.#master) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    this.#fingerprintStored = true;
  }

  async #rotate(given: string | undefined): Promise<number> {
    const { store, keyFile, key } = this.#options;
    if (key && !given)
      throw new PosternError(
        "invalid_input",
        "The key comes from POSTERN_SECRET_KEY, so give the new one in POSTERN_NEW_SECRET_KEY.",
      );
    const text = given ?? newKey();
    const master = decodeKey(text, "The new key");
    if (master.equals(this.#master)) throw new PosternError("invalid_input", "The new key is the one in use.");
    const sealingKey = derive(master, "sealing");

    let count: number;
    try {
      // SQLite's free pages hold values under the old key. Vacuum first, since that needs space and may fail.
      if (store.dialect === "sqlite") {
        await sql`pragma secure_delete = on`.execute(this.#db);
        await sql`vacuum`.execute(this.#db);
      }
      if (!key) writeKeyFile(`${keyFile}.next`, text);
      count = await this.#db.transaction().execute(async (db) => {
        await db
          .updateTable("secret_key")
          .set({ fingerprint: fingerprintOf(master) })
          .execute();
        return rewriteColumns(db as never, /^sealed/, (sealed) =>
          encrypt(sealingKey, decrypt(this.#sealingKey, sealed, contextIn(sealed)), contextIn(sealed)),
        );
      });
    } catch (cause) {
      const code = cause instanceof PosternError ? cause.code : "unavailable";
      throw new PosternError(code, `The rotation failed, so the old key stays in use: ${messageOf(cause)}`, { cause });
    }
    [this.#master, this.#sealingKey] = [master, sealingKey];
    if (!key) renameDurably(`${keyFile}.next`, keyFile);
    return count;
  }
}
