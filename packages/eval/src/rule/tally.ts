import type { Tally, Task, Winner } from "../schemas.js";
import { isOffered, type MeasuredPair } from "./gates.js";
import { groupBy, intervalOf, mean, signTest, sum } from "./statistics.js";

export interface JudgedPair extends MeasuredPair {
  /** The winner with the baseline shown as "a"; null until judged. */
  baselineFirst: Winner | null;
  candidateFirst: Winner | null;
}

export type TaskLabel = Pick<Task, "category" | "prompt">;

export const isJudged = ({ baselineFirst, candidateFirst }: JudgedPair): boolean =>
  baselineFirst !== null && candidateFirst !== null;

/** 1 if both orders chose the candidate, -1 if both chose the baseline, and else 0. */
function judgement({ baselineFirst, candidateFirst }: JudgedPair): number {
  return (
    Number(baselineFirst === "b" && candidateFirst === "a") - Number(baselineFirst === "a" && candidateFirst === "b")
  );
}

/** 1 if only the baseline failed, -1 if only the candidate did, and else 0. */
const forfeit = ({ baseline, candidate }: JudgedPair): number =>
  Number(baseline.failure !== null) - Number(candidate.failure !== null);

function scoreOf(points: number[]): { wins: number; losses: number; ties: number } {
  const score = { wins: 0, losses: 0, ties: 0 };
  for (const point of points) {
    if (point > 0) score.wins++;
    else if (point < 0) score.losses++;
    else score.ties++;
  }
  return score;
}

/** Counts the candidate's wins, losses and ties. Repeats of a task are not independent, so each task counts once. */
export function tallyOf(pairs: readonly JudgedPair[], labels: readonly TaskLabel[], alpha: number): Tally {
  const settled = pairs.filter((pair) => isJudged(pair) || !isOffered(pair));
  const pointOf = (pair: JudgedPair): number => judgement(pair) + forfeit(pair);
  const tasks = [...groupBy(settled, ({ task }) => task)].map(([task, repeats]) => {
    const { category = "", prompt = "" } = labels[task] ?? {};
    const points = repeats.map(pointOf);
    const byJudge = sum(points) * sum(repeats.map(judgement)) > 0;
    const { wins, losses, ties } = scoreOf(points);
    return { row: { task: task + 1, category, prompt, wins, losses, ties }, points: sum(points), byJudge };
  });
  const { wins, losses, ties } = scoreOf(tasks.map(({ points }) => points));
  const forfeits = scoreOf(settled.map(forfeit));
  const judged = pairs.filter(isJudged);
  const choices = judged
    .map(({ baselineFirst }) => baselineFirst)
    .concat(judged.map(({ candidateFirst }) => candidateFirst))
    .filter((winner) => winner !== "tie");
  const agrees = (pair: JudgedPair): boolean =>
    judgement(pair) !== 0 || (pair.baselineFirst === "tie" && pair.candidateFirst === "tie");
  const shareOf = (facts: boolean[]): number | null => (facts.length > 0 ? mean(facts.map(Number)) : null);
  return {
    tasks: { wins, losses, ties, decided_by_judge: tasks.filter(({ byJudge }) => byJudge).length },
    pairs: {
      ...scoreOf(settled.map(pointOf)),
      forfeited_by_baseline: forfeits.wins,
      forfeited_by_candidate: forfeits.losses,
    },
    win_rate: wins + losses > 0 ? wins / (wins + losses) : null,
    interval: intervalOf(wins, losses),
    p_better: signTest(wins, losses),
    p_worse: signTest(losses, wins),
    alpha,
    position: { chose_a: shareOf(choices.map((winner) => winner === "a")), orders_agree: shareOf(judged.map(agrees)) },
    categories: [...groupBy(tasks, ({ row }) => row.category)].map(([category, some]) => ({
      category,
      ...scoreOf(some.map(({ points }) => points)),
    })),
    per_task: tasks.map(({ row }) => row).sort((a, b) => a.task - b.task),
  };
}
