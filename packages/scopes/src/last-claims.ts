import { among, createTable, type Mirror, type Schema, type Store } from "@postern/store";
import type { Kysely } from "kysely";
import type { Claims } from "./oidc-config.js";

interface Row {
  /** The principal's id. */
  id: string;
  /** As JSON. */
  claims: string;
  issued_at: number;
}

export const CLAIMS_SCHEMA: Schema = {
  owner: "last-claims",
  migrations: [
    (db) => createTable(db, "last_claims", { id: "key", claims: "text", issued_at: "bigint" }, { notifyKey: "id" }),
  ],
};

const RETRY_MS = 5000;

/** The claims of each person's newest token, which decide what may still run in their name while they are away. */
export class LastClaims {
  readonly #db: Kysely<{ last_claims: Row }>;
  readonly #mirror: Mirror;
  readonly #byId = new Map<string, Row>();
  readonly #unsaved = new Set<Row>();
  readonly #retry: NodeJS.Timeout;

  static async open(store: Store): Promise<LastClaims> {
    const claims = new LastClaims(store, await store.tables<{ last_claims: Row }>(CLAIMS_SCHEMA));
    await claims.#mirror.reload();
    return claims;
  }

  private constructor(store: Store, db: Kysely<{ last_claims: Row }>) {
    this.#db = db;
    this.#mirror = store.mirror(["last_claims"], async (ids) => {
      for (const row of await among(db.selectFrom("last_claims").selectAll(), "id", ids).execute()) this.#hold(row);
    });
    this.#retry = setInterval(() => this.#saveAll(), RETRY_MS).unref();
  }

  of(principalId: string): Claims | undefined {
    const row = this.#byId.get(principalId);
    return row && JSON.parse(row.claims);
  }

  /** A token that was issued before the one on record changes nothing. A write that fails is tried again later. */
  async record(principalId: string, claims: Claims): Promise<void> {
    const issued_at = Math.floor(typeof claims.iat === "number" ? claims.iat * 1000 : Date.now());
    const row = { id: principalId, claims: JSON.stringify(claims), issued_at };
    if (!this.#hold(row)) return;
    this.#unsaved.add(row);
    await this.#save(row);
  }

  async close(): Promise<void> {
    clearInterval(this.#retry);
    await this.#saveAll();
  }

  /** Whether the row was news. */
  #hold(row: Row): boolean {
    const known = this.#byId.get(row.id);
    if (known && (known.issued_at > row.issued_at || known.claims === row.claims)) return false;
    if (known) this.#unsaved.delete(known);
    this.#byId.set(row.id, row);
    return true;
  }

  async #saveAll(): Promise<void> {
    await Promise.all([...this.#unsaved].map((row) => this.#save(row)));
  }

  async #save(row: Row): Promise<void> {
    try {
      await this.#db
        .insertInto("last_claims")
        .values(row)
        .onConflict((same) => same.column("id").doUpdateSet(row).where("last_claims.issued_at", "<=", row.issued_at))
        .execute();
      this.#unsaved.delete(row);
    } catch {
      // It stays among the unsaved.
    }
  }
}
