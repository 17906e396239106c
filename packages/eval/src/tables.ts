import { createIndex, createTable, type Schema } from "@postern/store";
import { type Generated, type Kysely, sql } from "kysely";
import type { Measures, RUN_STATUSES, Winner } from "./schemas.js";

export interface RunRow {
  id: number;
  agent: string;
  task_set: string;
  owner_id: string;
  owner: string;
  status: (typeof RUN_STATUSES)[number];
  /** Why sampling stopped before all pairs were done. */
  note: string | null;
  pairs_planned: number;
  pairs_sampled: number;
  spent_usd: number;
  /** For replies of unknown cost. The cap counts it, and reports do not. */
  estimated_usd: number;
  spent_tokens: number;
  created_at: number;
  /** A `Plan`, as JSON. */
  plan: string;
}

export interface Tables {
  /** `tasks` is JSON. */
  eval_task_sets: { name: string; drawn_from: string | null; size: number; created_at: number; tasks: string };
  eval_runs: RunRow;
  /** Every run id ever issued, so that a deleted run's id is not reused. */
  eval_run_ids: { id: Generated<number> };
  /** A run's own copy of each task and of each variant's setup, as JSON. */
  eval_frozen: { run_id: number; kind: "task" | "setup"; number: number; content: string };
  /** `shown` is the blinded response, as JSON: the only part of a sample that a judge may see. */
  eval_samples: Measures & { run_id: number; pair: number; side: "baseline" | "candidate"; shown: string };
  /** A pair in one of its two orders. Ids are random, so sorting by id shuffles the judging queue. */
  eval_items: { id: number; run_id: number; pair: number; first: "baseline" | "candidate"; winner: Winner | null };
  eval_verdicts: {
    id: Generated<number>;
    item_id: number;
    judge_id: string;
    judge: string;
    winner: Winner;
    notes: string | null;
    dimensions: string | null;
    at: number;
  };
}

export type Database = Kysely<Tables>;

export const EVAL_SCHEMA: Schema = {
  owner: "eval",
  migrations: [
    async (db) => {
      await createTable(db, "eval_task_sets", {
        name: "key",
        drawn_from: "text?",
        size: "integer",
        created_at: "bigint",
        tasks: "text",
      });
      await createTable(db, "eval_runs", {
        id: "serial",
        agent: "text",
        task_set: "text",
        owner_id: "text",
        owner: "text",
        status: "text",
        note: "text?",
        pairs_planned: "integer",
        pairs_sampled: "integer",
        spent_usd: "real",
        spent_tokens: "bigint",
        created_at: "bigint",
        plan: "text",
      });
      await createTable(db, "eval_frozen", { run_id: "integer", kind: "text", number: "integer", content: "text" });
      await createTable(db, "eval_samples", {
        run_id: "integer",
        pair: "integer",
        side: "text",
        failure: "text?",
        rounds: "integer",
        calls: "integer",
        rejected_calls: "integer",
        tokens: "bigint",
        cost_usd: "real?",
        shown: "text",
      });
      await createTable(db, "eval_items", {
        id: "bigint",
        run_id: "integer",
        pair: "integer",
        first: "text",
        winner: "text?",
      });
      await createTable(db, "eval_verdicts", {
        id: "serial",
        item_id: "bigint",
        judge_id: "text",
        judge: "text",
        winner: "text",
        notes: "text?",
        dimensions: "text?",
        at: "bigint",
      });
      const unique = (table: string, name: string, columns: string[]): Promise<void> =>
        createIndex(db, table, columns, { name, unique: true });
      await unique("eval_frozen", "place", ["run_id", "kind", "number"]);
      await unique("eval_samples", "place", ["run_id", "pair", "side"]);
      await unique("eval_items", "id", ["id"]);
      await unique("eval_items", "queue", ["run_id", "winner", "id"]);
      await unique("eval_verdicts", "item", ["item_id", "id"]);
    },
    async (db) => {
      await createTable(db, "eval_run_ids", { id: "serial" });
      await sql`insert into eval_run_ids (id) select id from eval_runs`.execute(db);
    },
    (db) => createIndex(db, "eval_items", ["run_id", "pair"], { name: "place" }),
    (db) =>
      db.schema
        .alterTable("eval_runs")
        .addColumn("estimated_usd", "double precision", (column) => column.notNull().defaultTo(0))
        .execute(),
  ],
};
