import { decide } from "./rule.js";
import { placeOf, type Run, type Runs } from "./runs.js";
import type { Decision, Task, Variant } from "./shapes.js";
import { groupBy } from "./statistics.js";
import type { Database } from "./tables.js";
import type { JudgedPair } from "./tally.js";

export interface Summary {
  baseline?: Variant | undefined;
  candidates: (Decision & { candidate: number; variant?: Variant | undefined })[];
}

const PROMPT_CHARS = 80;
/** With fewer pairs than this, a side's averages could be matched to its responses. */
const FEWEST_TO_HIDE_AMONG = 10;

async function pairsOf(db: Database, { id, plan }: Run): Promise<(JudgedPair & { variant: number })[]> {
  const columns = ["pair", "side", "failure", "rounds", "calls", "rejected_calls", "tokens", "cost_usd"] as const;
  const samples = await db
    .selectFrom("eval_samples")
    .select(columns)
    .where("run_id", "=", id)
    .orderBy("pair")
    .orderBy("side")
    .execute();
  const items = await db
    .selectFrom("eval_items")
    .select(["pair", "first", "winner"])
    .where("run_id", "=", id)
    .execute();
  const winners = new Map(items.map(({ pair, first, winner }) => [`${pair} ${first}`, winner]));
  return [...groupBy(samples, ({ pair }) => pair)].flatMap(([pair, [baseline, candidate]]) => {
    if (!baseline || !candidate) return [];
    const baselineFirst = winners.get(`${pair} baseline`) ?? null;
    return [
      {
        ...placeOf(pair, plan),
        baseline,
        candidate,
        baselineFirst,
        candidateFirst: winners.get(`${pair} candidate`) ?? null,
      },
    ];
  });
}

/** The rule's decision on each candidate. Until judging closes, whatever could unblind the queue is left out. */
export async function summarise(db: Database, runs: Runs, run: Run): Promise<Summary> {
  const [baseline, ...candidates] = run.plan.variants;
  const closed = run.status === "closed";
  const pairs = await pairsOf(db, run);
  const tasks = closed ? await runs.frozen<Task>(run.id, "task") : [];
  const shared = {
    planned: run.pairs_planned / candidates.length,
    labels: tasks.map(({ category, prompt }) => ({ category, prompt: prompt.slice(0, PROMPT_CHARS) })),
    candidates: candidates.length,
    thresholds: run.plan.thresholds,
    closed,
  };
  return {
    baseline: closed ? baseline : undefined,
    candidates: candidates.map((variant, at) => {
      const decision = {
        candidate: at + 1,
        ...decide({ ...shared, pairs: pairs.filter((pair) => pair.variant === at + 1) }),
      };
      if (closed) return { variant, ...decision };
      // Gates that could be watched from one pair to the next would give each pair's figures away.
      if (run.status !== "judging")
        return { ...decision, verdict: "inconclusive", reason: "Sampling has not finished.", gates: [] };
      return decision.pairs.offered < FEWEST_TO_HIDE_AMONG ? { ...decision, gates: [] } : decision;
    }),
  };
}
