import { mayUseAgent, PosternError, type Principal } from "@postern/core";
import { sql } from "kysely";
import { positionOf, type Run, type Runs } from "../runs/runs.js";
import type { Response, Task, Winner } from "../schemas.js";
import type { Database, Tables } from "../tables.js";
import { blindTask } from "./blinding.js";
import { taskMaskFor } from "./masking.js";

export interface Verdict {
  winner: Winner;
  notes?: string | undefined;
  dimensions?: Record<string, Winner> | undefined;
}

export interface QueueRequest {
  run_id?: number | undefined;
  sample_n?: number | undefined;
  limit: number;
  offset?: number | undefined;
}

/** The statuses in which items are offered. While a run is sampling, an item's arrival time could unblind it. */
const OPEN: Run["status"][] = ["stopped", "judging"];

/** The majority winner, counting only each judge's latest verdict. */
function winnerOf(verdicts: { judge_id: string; winner: Winner }[]): Winner {
  const latest = [...new Map(verdicts.map(({ judge_id, winner }) => [judge_id, winner])).values()];
  const lead = latest.filter((winner) => winner === "a").length - latest.filter((winner) => winner === "b").length;
  return lead === 0 ? "tie" : lead > 0 ? "a" : "b";
}

interface Undone {
  item_id: number;
  taken_back: Winner;
  counts_again: Winner | null;
}

/** Sets an item's winner from its verdicts. With none, it is pending again. */
async function recount(db: Database, itemId: number): Promise<void> {
  const all = await db
    .selectFrom("eval_verdicts")
    .select(["judge_id", "winner"])
    .where("item_id", "=", itemId)
    .orderBy("id")
    .execute();
  await db
    .updateTable("eval_items")
    .set({ winner: all.length > 0 ? winnerOf(all) : null })
    .where("id", "=", itemId)
    .execute();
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
    { run_id, sample_n, limit, offset = 0 }: QueueRequest,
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
      .offset(offset)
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
    return { item_id: itemId, task: blindTask(task as Task, taskMaskFor(run.plan.variants)), a, b };
  }

  /** Stores a verdict, and returns whether it was the last one needed, which closes judging. */
  async record(itemId: number, { winner, notes, dimensions }: Verdict, judge: Principal): Promise<boolean> {
    const { run } = await this.#find(itemId, judge);
    return this.#whileOpen(run.id, async (db) => {
      const verdict = { winner, notes, dimensions: dimensions && JSON.stringify(dimensions) };
      await db
        .insertInto("eval_verdicts")
        .values({ item_id: itemId, judge_id: judge.id, judge: judge.name, at: Date.now(), ...verdict })
        .execute();
      await recount(db, itemId);
      return this.closeIfDone(run.id, db);
    });
  }

  /** Deletes the judge's last verdict in a run or on an item, so that their one before it counts again. */
  async undo(among: { run_id: number } | { item_id: number }, judge: Principal): Promise<Undone> {
    const isRun = "run_id" in among;
    const run = isRun ? await this.#runs.get(among.run_id, judge) : (await this.#find(among.item_id, judge)).run;
    return this.#whileOpen(run.id, async (db) => {
      const own = db
        .selectFrom("eval_items as item")
        .innerJoin("eval_verdicts as verdict", "verdict.item_id", "item.id")
        .select(["verdict.id", "item_id", "verdict.winner"])
        .where(isRun ? "item.run_id" : "item.id", "=", isRun ? run.id : among.item_id)
        .where("judge_id", "=", judge.id)
        .orderBy("verdict.id", "desc")
        .limit(1);
      const last = await own.executeTakeFirst();
      const place = isRun ? `in run ${run.id}` : `on item ${among.item_id}`;
      if (!last) throw new PosternError("not_found", `"${judge.name}" has no verdict ${place} to take back.`);
      await db.deleteFrom("eval_verdicts").where("id", "=", last.id).execute();
      await recount(db, last.item_id);
      const earlier = await own.where("item_id", "=", last.item_id).executeTakeFirst();
      return { item_id: last.item_id, taken_back: last.winner, counts_again: earlier?.winner ?? null };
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

  #whileOpen<Result>(runId: number, change: (db: Database) => Promise<Result>): Promise<Result> {
    return this.#db.transaction().execute(async (db) => {
      // A no-op update locks the run's row, which serialises its verdicts and its closing.
      const { status } = await db
        .updateTable("eval_runs")
        .set(({ ref }) => ({ status: ref("status") }))
        .where("id", "=", runId)
        .returning("status")
        .executeTakeFirstOrThrow();
      if (status === "closed")
        throw new PosternError("conflict", `Judging of run ${runId} has closed, so its verdicts are sealed.`);
      return change(db);
    });
  }

  async #find(id: number, principal: Principal): Promise<{ item: Tables["eval_items"]; run: Run }> {
    const item = await this.#db.selectFrom("eval_items").selectAll().where("id", "=", id).executeTakeFirst();
    const run = item && (await this.#runs.get(item.run_id, {}));
    if (item && run && mayUseAgent(principal, run.agent)) return { item, run };
    throw new PosternError("not_found", `There is no item ${id}. Take one from eval_pending.`);
  }
}
