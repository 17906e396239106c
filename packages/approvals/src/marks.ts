import type { Limits } from "@postern/core";
import type { Write } from "@postern/store";
import type { Database } from "./tables.js";

export interface MarksOptions {
  db: Database;
  limits: Limits;
  /** Commits a write no later than the audit row of the call that caused it. */
  alongsideAudit(write: Write): void;
}

/** Which keys have lately received content that may hold someone else's instructions. */
export class Marks {
  readonly #options: MarksOptions;
  readonly #byHolder: Map<string, { marked_at: number; tool: string }>;
  readonly #upsert: string;

  static async open(options: MarksOptions): Promise<Marks> {
    const rows = await options.db.selectFrom("untrusted_marks").selectAll().execute();
    return new Marks(options, new Map(rows.map((row) => [row.holder, row])));
  }

  private constructor(options: MarksOptions, byHolder: Map<string, { marked_at: number; tool: string }>) {
    this.#options = options;
    this.#byHolder = byHolder;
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
}
