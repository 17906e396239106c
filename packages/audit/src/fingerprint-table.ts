import type { Fingerprints } from "@postern/core";
import type { Write } from "@postern/store";
import type { Kysely } from "kysely";
import type { AuditTables } from "./event-table.js";

const MAX_PER_QUERY = 500;

/** Stores the digests by which the pipeline recognises a redacted text that is sent back as an argument. */
export class FingerprintTable implements Fingerprints {
  readonly #db: Kysely<AuditTables>;
  readonly #attachWrite: (write: Write) => void;
  readonly #upsert: string;

  /** `attachWrite` commits a write with the next event. */
  constructor(db: Kysely<AuditTables>, attachWrite: (write: Write) => void) {
    this.#db = db;
    this.#attachWrite = attachWrite;
    this.#upsert = db
      .insertInto("audit_fingerprints")
      .values({ digest: "", at: 0 })
      .onConflict((conflict) => conflict.column("digest").doUpdateSet(({ ref }) => ({ at: ref("excluded.at") })))
      .compile().sql;
  }

  add(digests: readonly string[]): void {
    const now = Date.now();
    for (const digest of digests) this.#attachWrite({ sql: this.#upsert, parameters: [digest, now] });
  }

  async among(digests: readonly string[]): Promise<Set<string>> {
    const found = new Set<string>();
    for (let from = 0; from < digests.length; from += MAX_PER_QUERY) {
      const some = digests.slice(from, from + MAX_PER_QUERY);
      const rows = await this.#db
        .selectFrom("audit_fingerprints")
        .select("digest")
        .where("digest", "in", some)
        .execute();
      for (const { digest } of rows) found.add(digest);
    }
    return found;
  }

  async prune(before: number): Promise<void> {
    await this.#db.deleteFrom("audit_fingerprints").where("at", "<", before).execute();
  }
}
