import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { PosternError } from "@postern/core";
import type { Migration, Store } from "@postern/store";

export interface VaultOptions {
  store: Store;
  /** Made on the first start. */
  keyFile: string;
  /** Used in place of the file. */
  key?: string | undefined;
}

interface Tables {
  secret_key: { fingerprint: string };
}

const MIGRATIONS: Migration[] = [
  (db) =>
    db.schema
      .createTable("secret_key")
      .addColumn("fingerprint", "text", (column) => column.primaryKey())
      .execute(),
];

const IV_BYTES = 12;
const TAG_BYTES = 16;

function decodeKey(text: string, source: string): Buffer {
  const clean = text.trim();
  const key = Buffer.from(clean, /^[\da-f]{64}$/i.test(clean) ? "hex" : "base64");
  if (key.length === 32) return key;
  throw new PosternError(
    "secret_key",
    `${source} must hold 32 bytes in hex or base64. Make them with: openssl rand -hex 32`,
  );
}

function createKeyFile(file: string): void {
  writeFileSync(`${file}.new`, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
}

/** Encrypts what is stored, with AES-256-GCM under the gateway's secret key. */
export class Vault {
  readonly #master: Buffer;
  readonly #sealingKey: Buffer;
  #rememberKey: (() => Promise<unknown>) | undefined;

  /** Refuses any key but the one that stored secrets were sealed with, so that they are never mixed or overwritten. */
  static async open({ store, keyFile, key }: VaultOptions): Promise<Vault> {
    const db = await store.tables<Tables>("credentials", MIGRATIONS);
    const inUse = await db.selectFrom("secret_key").select("fingerprint").executeTakeFirst();
    const remedy = "Restore the original file, or set POSTERN_SECRET_KEY to its contents. Nothing was changed.";
    if (!key && !existsSync(keyFile)) {
      if (inUse)
        throw new PosternError("secret_key", `The database holds secrets, but ${keyFile} is missing. ${remedy}`);
      createKeyFile(keyFile);
    }
    const source = key ? "POSTERN_SECRET_KEY" : keyFile;
    const vault = new Vault(decodeKey(key || readFileSync(keyFile, "utf8"), source));
    const fingerprint = vault.keyFor("fingerprint").toString("hex");
    if (inUse && inUse.fingerprint !== fingerprint) {
      throw new PosternError(
        "secret_key",
        `${source} is not the key that the stored secrets were encrypted with. ${remedy}`,
      );
    }
    if (!inUse) {
      const insertion = db.insertInto("secret_key").values({ fingerprint });
      vault.#rememberKey = () => insertion.onConflict((conflict) => conflict.doNothing()).execute();
    }
    return vault;
  }

  private constructor(master: Buffer) {
    this.#master = master;
    this.#sealingKey = this.keyFor("sealing");
  }

  /** A key of its own for each purpose. */
  keyFor(purpose: string): Buffer {
    return Buffer.from(hkdfSync("sha256", this.#master, "postern", purpose, 32));
  }

  /** `place` says where the value is kept, and must be given to open it: a sealed value can't be moved elsewhere. */
  async seal(value: unknown, place: string): Promise<string> {
    await this.#rememberKey?.();
    this.#rememberKey = undefined;
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.#sealingKey, iv).setAAD(Buffer.from(place));
    const body = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
    return Buffer.concat([iv, body, cipher.getAuthTag()]).toString("base64");
  }

  unseal<T>(sealed: string, place: string): T {
    try {
      const bytes = Buffer.from(sealed, "base64");
      const decipher = createDecipheriv("aes-256-gcm", this.#sealingKey, bytes.subarray(0, IV_BYTES));
      decipher.setAAD(Buffer.from(place)).setAuthTag(bytes.subarray(-TAG_BYTES));
      return JSON.parse(
        Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString(),
      );
    } catch (cause) {
      throw new PosternError(
        "secret_key",
        `The stored secret of ${place} is damaged. Restore the database from a backup.`,
        { cause },
      );
    }
  }
}
