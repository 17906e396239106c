import type { Principal } from "@postern/core";
import { isBlindTo } from "../judging/blinding.js";
import { decideAsync } from "../rule/rule.js";
import { groupBy } from "../rule/statistics.js";
import type { JudgedPair, TaskLabel } from "../rule/tally.js";
import { positionOf, type Run } from "../runs/runs.js";
import type { Candidate, Decision, Task, Variant } from "../schemas.js";
import type { Database } from "../tables.js";
import { inPages } from "./paging.js";
import { dimensionsOf } from "./verdicts.js";

export interface Summary {
  baseline?: Variant | undefined;
  candidates: Candidate[];
}

const PROMPT_CHARS = 80;
const MAX_REASONS = 3;
const MIN_PAIRS_TO_SHOW_GATES = 10;
const UNFINISHED = { verdict: "inconclusive", reason: "Sampling has not finished." } as const;

async function pairsOf(
  db: Database,
  { id, plan }: Run,
  from: number,
  to: number,
): Promise<(JudgedPair & { variant: number })[]> {
  const columns = ["pair", "side", "failure", "rounds", "calls", "rejected_calls", "tokens", "cost_usd"] as const;
  const samples = await db
    .selectFrom("eval_samples")
    .select(columns)
    .where("run_id", "=", id)
    .where("pair", ">=", from)
    .where("pair", "<", to)
    .orderBy("pair")
    .orderBy("side")
    .execute();
  const items = await db
    .selectFrom("eval_items")
    .select(["pair", "first", "winner"])
    .where("run_id", "=", id)
    .where("pair", ">=", from)
    .where("pair", "<", to)
    .execute();
  const winners = new Map(items.map(({ pair, first, winner }) => [`${pair} ${first}`, winner]));
  return [...groupBy(samples, ({ pair }) => pair)].flatMap(([pair, [baseline, candidate]]) => {
    if (!baseline || !candidate) return [];
    const { variant, task } = positionOf(pair, plan);
    const baselineFirst = winners.get(`${pair} baseline`) ?? null;
    const candidateFirst = winners.get(`${pair} candidate`) ?? null;
    return [{ variant, task, baseline, candidate, baselineFirst, candidateFirst }];
  });
}

async function labelsOf(db: Database, { id }: Run, from: number, to: number): Promise<TaskLabel[]> {
  const rows = await db
    .selectFrom("eval_frozen")
    .select("content")
    .where("run_id", "=", id)
    .where("kind", "=", "task")
    .where("number", ">=", from)
    .where("number", "<", to)
    .orderBy("number")
    .execute();
  return rows.map(({ content }) => {
    const { category, prompt }: Task = JSON.parse(content);
    return { category, prompt: prompt.slice(0, PROMPT_CHARS) };
  });
}

function failuresIn(pairs: readonly JudgedPair[]): Candidate["failures"] {
  return (["baseline", "candidate"] as const).flatMap((side) =>
    [...groupBy(pairs, (pair) => pair[side].failure)]
      .flatMap(([reason, { length: samples }]) => (reason === null ? [] : [{ side, reason, samples }]))
      .sort((a, b) => b.samples - a.samples)
      .slice(0, MAX_REASONS),
  );
}

/**
 * The gates as a judge may see them: statuses only, as a side's average rounds or tokens would identify its responses.
 * Even statuses are hidden while there are few pairs, or while they change from one pair to the next.
 */
function gatesForJudge({ gates, pairs }: Decision, { status }: Run): Candidate["gates"] {
  const isSafe = status !== "running" && pairs.offered >= MIN_PAIRS_TO_SHOW_GATES;
  return isSafe ? gates.map((gate) => ({ name: gate.name, status: gate.status })) : [];
}

/** The rule's decision on each candidate. Until judging closes, whatever could unblind the queue is left out. */
export async function summarise(db: Database, run: Run, principal: Principal): Promise<Summary> {
  const [baseline, ...candidates] = run.plan.variants;
  const closed = run.status === "closed";
  const blind = isBlindTo(run, principal);
  const byVariant = groupBy(
    await inPages(run.pairs_planned, (...range) => pairsOf(db, run, ...range)),
    ({ variant }) => variant,
  );
  const labels = closed ? await inPages(run.plan.tasks, (...range) => labelsOf(db, run, ...range)) : [];
  const dimensions = closed ? await dimensionsOf(db, run) : [];
  const shared = {
    planned: run.pairs_planned / candidates.length,
    labels,
    candidates: candidates.length,
    thresholds: run.plan.thresholds,
    closed,
  };
  const summary: Summary = { baseline: blind ? undefined : baseline, candidates: [] };
  for (const [at, variant] of candidates.entries()) {
    const pairs = byVariant.get(at + 1) ?? [];
    const decision = {
      candidate: at + 1,
      ...(await decideAsync({ ...shared, pairs })),
      ...(closed && { dimensions: dimensions[at] ?? [] }),
      ...(!closed && run.status !== "judging" && UNFINISHED),
    };
    summary.candidates.push(
      blind
        ? { ...decision, gates: gatesForJudge(decision, run) }
        : { ...decision, variant, failures: failuresIn(pairs) },
    );
  }
  return summary;
}
