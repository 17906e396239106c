import { among, type Store, type Write } from "@postern/store";
import type { Limits } from "../limits.js";
import type { Database } from "../tables.js";

export interface TaintTrackerOptions {
  store: Store;
  db: Database;
  limits: Limits;
  /** Commits a write no later than the audit row of the call that caused it. */
  alongsideAudit(write: Write): void;
}

interface Taint {
  marked_at: number;
  tool: string;
}

/** Which keys have lately received content that may hold someone else's instructions. */
export class TaintTracker {
  readonly #options: TaintTrackerOptions;
  readonly #byHolder = new Map<string, Taint>();
  readonly #upsert: string;

  static async open(options: TaintTrackerOptions): Promise<TaintTracker> {
    const taints = new TaintTracker(options);
    await options.store.mirror(["untrusted_marks"], (holders) => taints.#load(holders)).reload();
    return taints;
  }

  private constructor(options: TaintTrackerOptions) {
    this.#options = options;
    this.#upsert = options.db
      .insertInto("untrusted_marks")
      .values({ holder: "", marked_at: 0, tool: "" })
      .onConflict((conflict) =>
        conflict
          .column("holder")
          .doUpdateSet(({ ref }) => ({ marked_at: ref("excluded.marked_at"), tool: ref("excluded.tool") })),
      )
      .compile().sql;
  }

  taint(holder: string, tool: string): void {
    const taint = { marked_at: Date.now(), tool };
    this.#byHolder.set(holder, taint);
    this.#store(holder, taint);
  }

  /** What the holder last received such content from, while the taint lasts. */
  taintedBy(holder: string): string | undefined {
    const taint = this.#byHolder.get(holder);
    return taint && Date.now() - taint.marked_at < this.#options.limits.untrusted_timeout ? taint.tool : undefined;
  }

  #store(holder: string, { marked_at, tool }: Taint): void {
    this.#options.alongsideAudit({ sql: this.#upsert, parameters: [holder, marked_at, tool] });
  }

  async #load(holders: readonly string[] | undefined): Promise<void> {
    const all = this.#options.db.selectFrom("untrusted_marks").selectAll();
    const rows = new Map((await among(all, "holder", holders).execute()).map((row) => [row.holder, row]));
    for (const [holder, row] of rows)
      if (row.marked_at >= (this.#byHolder.get(holder)?.marked_at ?? 0)) this.#byHolder.set(holder, row);
    if (holders) return;
    // One that was made while the database was away is known only here.
    for (const [holder, taint] of this.#byHolder) if (taint !== rows.get(holder)) this.#store(holder, taint);
  }
}
