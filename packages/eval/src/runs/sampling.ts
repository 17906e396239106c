import { randomInt } from "node:crypto";
import { Cancellation, PosternError } from "@postern/core";
import { blindResponse } from "../judging/blinding.js";
import { maskFor } from "../judging/masking.js";
import type { Task } from "../schemas.js";
import type { Subjects } from "../subjects.js";
import type { Database } from "../tables.js";
import { Budget } from "./budget.js";
import { positionOf, type Run, type Runs } from "./runs.js";

export interface SamplingOptions {
  db: Database;
  runs: Runs;
  subjects: Subjects;
  /** Whether that principal may still run evals of the agent. */
  isLive(principalId: string, agent: string): boolean;
}

const SIDES = ["baseline", "candidate"] as const;

/** After this many, the rest of a variant's pairs are left for a resume. */
const MAX_UNAVAILABLE_IN_A_ROW = 3;

type Side = (typeof SIDES)[number];

/**
 * Generates a run's missing samples. Each pair gets its own baseline sample: if candidates shared one, a judge would
 * see it repeatedly and recognise it as the baseline.
 */
export class Sampling {
  readonly #options: SamplingOptions;
  readonly #run: Run;
  readonly #budget: Budget;
  /** By variant: the latest reason that it could not be run, and how many of its latest samples were lost so. */
  readonly #unavailable = new Map<number, { cause: string; inARow: number }>();
  readonly #inFlight = new Map<Promise<void>, Cancellation>();
  #stoppedBy: PosternError | undefined;
  #tasks: Task[] = [];
  #setups: unknown[] = [];

  constructor(options: SamplingOptions, run: Run) {
    this.#options = options;
    this.#run = run;
    const spent = { usd: run.spent_usd + run.estimated_usd, tokens: run.spent_tokens };
    this.#budget = new Budget(run.plan.cap, spent, run.plan.sampleCap);
  }

  stop(reason: PosternError): void {
    this.#stoppedBy ??= reason;
    for (const cancellation of this.#inFlight.values()) cancellation.cancel(reason);
  }

  /** Samples until done or capped. Rejects after `stop`, or if a variant could not be run. Leaves no sample in flight. */
  async run(): Promise<"finished" | "capped"> {
    const { db, runs, isLive } = this.#options;
    const { id, plan, pairs_planned, owner, owner_id } = this.#run;
    this.#tasks = await runs.frozen(id, "task");
    this.#setups = await runs.frozen(id, "setup");
    const stored = await db
      .selectFrom("eval_samples")
      .select(["pair", "side", "tokens", "cost_usd"])
      .where("run_id", "=", id)
      .execute();
    for (const { tokens, cost_usd } of stored) this.#budget.expect({ usd: cost_usd ?? 0, tokens });
    const taken = new Set(stored.map(({ pair, side }) => `${pair} ${side}`));

    let pair = 0;
    for (let begun = 0; pair < pairs_planned; pair++) {
      const sides = SIDES.filter((side) => !taken.has(`${pair} ${side}`));
      if (sides.length === 0) continue;
      // Each candidate's first pair runs alone, to learn what a sample costs.
      const max = begun++ < plan.variants.length ? 1 : plan.concurrency;
      const fits = (): boolean => this.#inFlight.size < max && this.#budget.covers(this.#inFlight.size + 1);
      while (this.#inFlight.size > 0 && !fits()) await Promise.race(this.#inFlight.keys());
      if (!isLive(owner_id, this.#run.agent))
        this.stop(new PosternError("cancelled", `The key "${owner}" no longer works.`));
      if (this.#stoppedBy || !fits()) break;
      if ([0, positionOf(pair, plan).variant].some((variant) => this.#isGivenUp(variant))) continue;
      // Start the sides in random order, so that a tool's counter or clock does not identify them.
      this.#begin(pair, randomInt(2) ? sides : sides.reverse());
    }
    await Promise.all(this.#inFlight.keys());
    if (this.#stoppedBy) throw this.#stoppedBy;
    const causes = [...this.#unavailable].map(
      ([variant, { cause }]) => `${variant === 0 ? "The baseline" : `Candidate ${variant}`} could not be run. ${cause}`,
    );
    if (causes.length > 0) throw new PosternError("upstream_failed", causes.join(" "));
    return pair < pairs_planned ? "capped" : "finished";
  }

  #isGivenUp(variant: number): boolean {
    return (this.#unavailable.get(variant)?.inARow ?? 0) >= MAX_UNAVAILABLE_IN_A_ROW;
  }

  #begin(pair: number, sides: Side[]): void {
    const cancellation = new Cancellation();
    const samples = sides.map((side) =>
      this.#sample(pair, side, cancellation).catch((thrown) => this.stop(PosternError.from(thrown))),
    );
    const done: Promise<void> = Promise.all(samples).then(() => void this.#inFlight.delete(done));
    this.#inFlight.set(done, cancellation);
  }

  async #sample(pair: number, side: Side, cancellation: Cancellation): Promise<void> {
    const { id: run_id, plan, owner, owner_id } = this.#run;
    const position = positionOf(pair, plan);
    const variant = side === "baseline" ? 0 : position.variant;
    const task = this.#tasks[position.task] as Task;
    const trial = { runId: run_id, owner: { id: owner_id, name: owner }, cap: plan.sampleCap, cancellation };
    const from = Date.now();
    const sample = await this.#options.subjects.run(this.#setups[variant], task, trial);
    const { failure, rounds, calls, rejected_calls, tokens, cost_usd, known_cost_usd, interruption, unavailable } =
      sample;
    const earlier = this.#unavailable.get(variant);
    if (unavailable) this.#unavailable.set(variant, { cause: unavailable, inARow: (earlier?.inARow ?? 0) + 1 });
    else if (earlier) earlier.inARow = 0;
    const { estimated_usd = 0 } = sample;
    this.#budget.pay({ usd: known_cost_usd + estimated_usd, tokens });
    const shown = JSON.stringify(blindResponse(sample, maskFor(plan.variants, task), { from, to: Date.now() }));

    await this.#options.db.transaction().execute(async (db) => {
      const run = db.updateTable("eval_runs").where("id", "=", run_id);
      await run
        .set((is) => ({
          spent_usd: is("spent_usd", "+", known_cost_usd),
          estimated_usd: is("estimated_usd", "+", estimated_usd),
          spent_tokens: is("spent_tokens", "+", tokens),
        }))
        .execute();
      if (interruption || unavailable) return;
      await db
        .insertInto("eval_samples")
        .values({ run_id, pair, side, failure, rounds, calls, rejected_calls, tokens, cost_usd, shown })
        .execute();
      const both = await db
        .selectFrom("eval_samples")
        .select("failure")
        .where("run_id", "=", run_id)
        .where("pair", "=", pair)
        .execute();
      if (both.length < SIDES.length) return;
      await run.set((is) => ({ pairs_sampled: is("pairs_sampled", "+", 1) })).execute();
      if (both.every((each) => each.failure === null))
        await db
          .insertInto("eval_items")
          .values(SIDES.map((first) => ({ id: randomInt(1, 2 ** 48), run_id, pair, first })))
          .execute();
    });
    if (interruption) throw interruption;
    // Only an unpriced success shows that the provider reports no usage: a failed request may have no price anyway.
    if (plan.needsPrices && !unavailable && failure === null && cost_usd === null && known_cost_usd === 0)
      throw new PosternError(
        "conflict",
        "Its cap in dollars can't be enforced: a provider reported neither tokens nor cost. Start a run that is capped with max_tokens alone.",
      );
  }
}
