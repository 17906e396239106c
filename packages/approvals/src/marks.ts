import type { Limits } from "@postern/core";
import { among, type Store, type Write } from "@postern/store";
import type { Database } from "./tables.js";

export interface MarksOptions {
  store: Store;
  db: Database;
  limits: Limits;
  /** Commits a write no later than the audit row of the call that caused it. */
  alongsideAudit(write: Write): void;
}

/** Which keys have lately received content that may hold someone else's instructions. */
export class Marks {
  readonly #options: MarksOptions;
  readonly #byHolder = new Map<string, { marked_at: number; tool: string }>();
  readonly #upsert: string;

  static async open(options: MarksOptions): Promise<Marks> {
    const marks = new Marks(options);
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
    const marked_at = Date.now();
    this.#byHolder.set(holder, { marked_at, tool });
    this.#options.alongsideAudit({ sql: this.#upsert, parameters: [holder, marked_at, tool] });
  }

  /** What the holder last received such content from, while the mark lasts. */
  markedBy(holder: string): string | undefined {
    const mark = this.#byHolder.get(holder);
    return mark && Date.now() - mark.marked_at < this.#options.limits.untrusted_timeout ? mark.tool : undefined;
  }

  async #load(holders: readonly string[] | undefined): Promise<void> {
    const all = this.#options.db.selectFrom("untrusted_marks").selectAll();
    for (const row of await among(all, "holder", holders).execute())
      if (row.marked_at >= (this.#byHolder.get(row.holder)?.marked_at ?? 0)) this.#byHolder.set(row.holder, row);
  }
}
