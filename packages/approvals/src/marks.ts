import { among, type Store, type Write } from "@postern/store";
import type { Limits } from "./limits.js";
import type { Database } from "./tables.js";

export interface MarksOptions {
  store: Store;
  db: Database;
  limits: Limits;
  /** Commits a write no later than the audit row of the call that caused it. */
  alongsideAudit(write: Write): void;
}

interface Mark {
  marked_at: number;
  tool: string;
}

/** Which keys have lately received content that may hold someone else's instructions. */
export class TaintTracker {
  readonly #options: MarksOptions;
  readonly #byHolder = new Map<string, Mark>();
  readonly #upsert: string;

  static async open(options: MarksOptions): Promise<TaintTracker> {
    const marks = new TaintTracker(options);
    await options.store.mirror(["untrusted_marks"], (holders) => marks.#load(holders)).reload();
    return marks;
  }

  private constructor(options: MarksOptions) {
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

  mark(holder: string, tool: string): void {
    const mark = { marked_at: Date.now(), tool };
    this.#byHolder.set(holder, mark);
    this.#store(holder, mark);
  }

  /** What the holder last received such content from, while the mark lasts. */
  taintedBy(holder: string): string | undefined {
    const mark = this.#byHolder.get(holder);
    return mark && Date.now() - mark.marked_at < this.#options.limits.untrusted_timeout ? mark.tool : undefined;
  }

  #store(holder: string, { marked_at, tool }: Mark): void {
    this.#options.alongsideAudit({ sql: this.#upsert, parameters: [holder, marked_at, tool] });
  }

  async #load(holders: readonly string[] | undefined): Promise<void> {
    const all = this.#options.db.selectFrom("untrusted_marks").selectAll();
    const rows = new Map((await among(all, "holder", holders).execute()).map((row) => [row.holder, row]));
    for (const [holder, row] of rows)
      if (row.marked_at >= (this.#byHolder.get(holder)?.marked_at ?? 0)) this.#byHolder.set(holder, row);
    if (holders) return;
    // One that was made while the database was away is known only here.
    for (const [holder, mark] of this.#byHolder) if (mark !== rows.get(holder)) this.#store(holder, mark);
  }
}
