import type { Gate, Measures, Thresholds } from "../schemas.js";
import { pairedTest, ROUNDING, sum } from "./statistics.js";

export interface MeasuredPair {
  task: number;
  baseline: Measures;
  candidate: Measures;
}

/** A metric over one side's samples: the sum of `of`, divided by the sum of `per` or else by their number. */
interface Measure {
  of(sample: Measures): number;
  per?(sample: Measures): number;
}

type Side = "baseline" | "candidate";

/** A metric's value for each task that has pairs, in task order, and over all tasks. */
function measured(pairs: readonly MeasuredPair[], side: Side, { of, per }: Measure): { byTask: number[]; all: number } {
  const size = pairs.reduce((max, { task }) => Math.max(max, task + 1), 0);
  const zeros = (): number[] => Array<number>(size).fill(0);
  const [amounts, divisors, counts] = [zeros(), zeros(), zeros()];
  for (const pair of pairs) {
    const { task } = pair;
    amounts[task] = (amounts[task] ?? 0) + of(pair[side]);
    divisors[task] = (divisors[task] ?? 0) + (per?.(pair[side]) ?? 1);
    counts[task] = 1;
  }
  const byTask = amounts.map((amount, task) => amount / (divisors[task] || 1)).filter((_, task) => counts[task]);
  return { byTask, all: sum(amounts) / (sum(divisors) || 1) };
}

/**
 * The regression checks on failures, rejected calls, rounds and cost. A gate fails when the candidate is past its
 * limit, and the rise is also significant in a t test paired by task.
 */
export function gatesOf(pairs: readonly MeasuredPair[], thresholds: Thresholds): Gate[] {
  const gate = (name: Gate["name"], unit: Gate["unit"], among: readonly MeasuredPair[], measure: Measure): Gate => {
    const [before, after] = [measured(among, "baseline", measure), measured(among, "candidate", measure)];
    const [baseline, candidate] = [before.all, after.all];
    const limit = unit === "share" ? baseline + thresholds[name] : baseline * (1 + thresholds[name]);
    const p_value = pairedTest(after.byTask.map((value, at) => value - (before.byTask[at] ?? 0)));
    const status = candidate <= limit + ROUNDING ? "pass" : p_value <= thresholds.gate_alpha ? "fail" : "caution";
    return { name, unit, baseline, candidate, limit, p_value, status };
  };

  // Failing early is cheap, so rounds and cost are compared only where both sides answered.
  const answered = pairs.filter(isOffered);
  const priced = answered.filter(
    ({ baseline, candidate }) => baseline.cost_usd !== null && candidate.cost_usd !== null,
  );
  // A reply that broke off has no price. Compare in dollars as long as most pairs have one.
  const inDollars = priced.length * 2 > answered.length;
  return [
    gate("failures", "share", pairs, { of: ({ failure }) => Number(failure !== null) }),
    gate("rejected_calls", "share", pairs, { of: ({ rejected_calls }) => rejected_calls, per: ({ calls }) => calls }),
    gate("rounds", "rounds", answered, { of: ({ rounds }) => rounds }),
    inDollars
      ? gate("cost", "usd", priced, { of: ({ cost_usd }) => cost_usd ?? 0 })
      : gate("cost", "tokens", answered, { of: ({ tokens }) => tokens }),
  ];
}

/** Only a pair in which both sides answered goes to a judge. */
export function isOffered({ baseline, candidate }: Omit<MeasuredPair, "task">): boolean {
  return baseline.failure === null && candidate.failure === null;
}
