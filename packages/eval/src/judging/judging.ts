import { mayUseAgent, PosternError, type Principal } from "@postern/core";
import { sql } from "kysely";
import { positionOf, type Run, type Runs } from "../runs/runs.js";
import type { Response, Task, Winner } from "../schemas.js";
import type { Database, Tables } from "../tables.js";
import { blindTask } from "./blinding.js";
import { maskFor } from "./masking.js";

export interface Verdict {
  winner: Winner;
  notes?: string | undefined;
  dimensions?: Record<string, Winner> | undefined;
}

export interface QueueRequest {
  run_id?: number | undefined;
  sample_n?: number | undefined;
  limit: number;
}

/** The statuses in which items are offered. While a run is sampling, an item's arrival time could unblind it. */
const OPEN: Run["status"][] = ["stopped", "judging"];

/** The majority winner, counting only each judge's latest verdict. */
function winnerOf(verdicts: { judge_id: string; winner: Winner }[]): Winner {
  const latest = [...new Map(verdicts.map(({ judge_id, winner }) => [judge_id, winner])).values()];
  const lead = latest.filter((winner) => winner === "a").length - latest.filter((winner) => winner === "b").length;
  return lead === 0 ? "tie" : lead > 0 ? "a" : "b";
}

/** The queue of blinded pairs for judges, and their verdicts. An item is one pair in one order. */
export class Judging {
  readonly #db: Database;
  readonly #runs: Runs;

  constructor(db: Database, runs: Runs) {
    this.#db = db;
    this.#runs = runs;
  }

  async pending(
    { run_id, sample_n, limit }: QueueRequest,
    principal: Principal,
  ): Promise<{ items: { item_id: number; run_id: number }[]; total: number }> {
    const runs =
      run_id === undefined ? await this.#runs.list(principal, OPEN) : [await this.#runs.get(run_id, principal)];
    const ids = runs.filter(({ status }) => OPEN.includes(status)).map(({ id }) => id);
    if (ids.length === 0) return { items: [], total: 0 };
    const queue = this.#db.selectFrom("eval_items").where("run_id", "in", ids).where("winner", "is", null);
    const { total } = await queue.select(({ fn }) => fn.countAll<number>().as("total")).executeTakeFirstOrThrow();
    const items = await queue
      .select(["id as item_id", "run_id"])
      .orderBy(sample_n ? sql`random()` : "id")
      .limit(sample_n ?? limit)
      .execute();
    return { items, total };
  }

  async countsOf(runId: number): Promise<{ items: number; judged: number }> {
    return this.#db
      .selectFrom("eval_items")
      .select(({ fn }) => [fn.countAll<number>().as("items"), fn.count<number>("winner").as("judged")])
      .where("run_id", "=", runId)
      .executeTakeFirstOrThrow();
  }

  async pair(itemId: number, principal: Principal): Promise<{ item_id: number; task: Task; a: Response; b: Response }> {
    const { item, run } = await this.#find(itemId, principal);
    const [task] = await this.#runs.frozen<Task>(run.id, "task", positionOf(item.pair, run.plan).task);
    const samples = await this.#db
      .selectFrom("eval_samples")
      .select(["side", "shown"])
      .where("run_id", "=", run.id)
      .where("pair", "=", item.pair)
      .execute();
    const [a, b] = (samples[0]?.side === item.first ? samples : samples.reverse()).map(({ shown }) =>
      JSON.parse(shown),
    );
    return { item_id: itemId, task: blindTask(task as Task, maskFor(run.plan.variants)), a, b };
  }

  /** Stores a verdict, and returns whether it was the last one needed, which closes judging. */
  async record(itemId: number, { winner, notes, dimensions }: Verdict, judge: Principal): Promise<boolean> {
    const { run } = await this.#find(itemId, judge);
    return this.#db.transaction().execute(async (db) => {
      // A no-op update locks the run's row, which serialises its verdicts and its closing.
      const { status } = await db
        .updateTable("eval_runs")
        .set(({ ref }) => ({ status: ref("status") }))
        .where("id", "=", run.id)
        .returning("status")
        .executeTakeFirstOrThrow();
      if (status === "closed")
        throw new PosternError("conflict", `Judging of run ${run.id} has closed, so its verdicts are sealed.`);
      const verdict = { winner, notes, dimensions: dimensions && JSON.stringify(dimensions) };
      await db
        .insertInto("eval_verdicts")
        .values({ item_id: itemId, judge_id: judge.id, judge: judge.name, at: Date.now(), ...verdict })
        .execute();
      const all = await db
        .selectFrom("eval_verdicts")
        .select(["judge_id", "winner"])
        .where("item_id", "=", itemId)
        .orderBy("id")
        .execute();
      await db
        .updateTable("eval_items")
        .set({ winner: winnerOf(all) })
        .where("id", "=", itemId)
        .execute();
      return this.closeIfDone(run.id, db);
    });
  }

  async closeIfDone(runId: number, db: Database = this.#db): Promise<boolean> {
    const waiting = db.selectFrom("eval_items").select("id").where("run_id", "=", runId).where("winner", "is", null);
    const { numUpdatedRows } = await db
      .updateTable("eval_runs")
      .set({ status: "closed" })
      .where("id", "=", runId)
      .where("status", "=", "judging")
      .where(({ not, exists }) => not(exists(waiting)))
      .executeTakeFirst();
    return numUpdatedRows > 0;
  }

  async #find(id: number, principal: Principal): Promise<{ item: Tables["eval_items"]; run: Run }> {
    const item = await this.#db.selectFrom("eval_items").selectAll().where("id", "=", id).executeTakeFirst();
    const run = item && (await this.#runs.get(item.run_id, {}));
    if (item && run && mayUseAgent(principal, run.agent)) return { item, run };
    throw new PosternError("not_found", `There is no item ${id}. Take one from eval_pending.`);
  }
}
