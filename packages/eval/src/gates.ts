import type { Gate, Measures, Thresholds } from "./shapes.js";
import { groupBy, mean, pairedTest, ROUNDING, sum } from "./statistics.js";

export interface MeasuredPair {
  task: number;
  baseline: Measures;
  candidate: Measures;
}

/** One number for some samples of one side. */
type Measure = (samples: Measures[]) => number;

const average =
  (of: (sample: Measures) => number): Measure =>
  (samples) =>
    mean(samples.map(of));

const rejectedShare: Measure = (samples) =>
  sum(samples.map(({ rejected_calls }) => rejected_calls)) / (sum(samples.map(({ calls }) => calls)) || 1);

/** A gate fails when the candidate is past its limit, and the rise is also significant in a test paired by task. */
export function gatesOf(pairs: readonly MeasuredPair[], thresholds: Thresholds): Gate[] {
  const gate = (name: Gate["name"], unit: Gate["unit"], among: readonly MeasuredPair[], measure: Measure): Gate => {
    const sides = (some: readonly MeasuredPair[]): [number, number] => [
      measure(some.map(({ baseline }) => baseline)),
      measure(some.map(({ candidate }) => candidate)),
    ];
    const [baseline, candidate] = sides(among);
    const limit = unit === "share" ? baseline + thresholds[name] : baseline * (1 + thresholds[name]);
    const byTask = [...groupBy(among, ({ task }) => task).values()].map(sides);
    const p_value = pairedTest(byTask.map(([before, after]) => after - before));
    const status = candidate <= limit + ROUNDING ? "pass" : p_value <= thresholds.gate_alpha ? "fail" : "caution";
    return { name, unit, baseline, candidate, limit, p_value, status };
  };

  // Failing early is cheap, so rounds and cost are compared only where both sides answered.
  const answered = pairs.filter(isOffered);
  const priced = answered.filter(
    ({ baseline, candidate }) => baseline.cost_usd !== null && candidate.cost_usd !== null,
  );
  // A reply that broke off has no price. A few of those must not turn a dearer model's dollars into tokens.
  const inDollars = priced.length * 2 > answered.length;
  return [
    gate(
      "failures",
      "share",
      pairs,
      average(({ failure }) => Number(failure !== null)),
    ),
    gate("rejected_calls", "share", pairs, rejectedShare),
    gate(
      "rounds",
      "rounds",
      answered,
      average(({ rounds }) => rounds),
    ),
    gate(
      "cost",
      inDollars ? "usd" : "tokens",
      inDollars ? priced : answered,
      average(({ cost_usd, tokens }) => (inDollars ? (cost_usd ?? 0) : tokens)),
    ),
  ];
}

/** Only a pair in which both sides answered goes to a judge. */
export function isOffered({ baseline, candidate }: Omit<MeasuredPair, "task">): boolean {
  return baseline.failure === null && candidate.failure === null;
}
