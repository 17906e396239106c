import type { Era } from "./eras.js";
import type { Result } from "./figures.js";
import type { Scenario } from "./scenarios.js";
import { TARGETS, type Target, takesPart } from "./targets.js";

/** Postern's CPU time in one scenario, beside the others'. Where it ran with and without a secret, the worse counts. */
export interface Comparison {
  scenario: string;
  era: Era;
  /** The cheapest peer's CPU time over Postern's. */
  timesLess: number | undefined;
  /** The least that `timesLess` should be. */
  goal: number | undefined;
  /** Postern's CPU time over the bare relay's. */
  overFloor: number | undefined;
}

// The peers' small calls are much cheaper on Node 24 than on 20.
const SMALL_CALL_GOAL = Number.parseInt(process.versions.node, 10) >= 24 ? 2.2 : 5;
const LARGE_CALL_GOAL = 4;

function goalOf({ id, large, callers }: Scenario): number | undefined {
  if (large || id === "list") return LARGE_CALL_GOAL;
  return callers > 1 ? SMALL_CALL_GOAL : undefined;
}

/** A ratio is left out when any figure it needs is missing: beating one peer says nothing of the better one. */
export function compare(results: Result[], scenario: Scenario, era: Era): Comparison {
  const costsOf = (role: Target["role"]): (number | undefined)[] =>
    TARGETS.filter((target) => target.role === role && takesPart(target, scenario)).map(({ id }) => {
      const result = results.find((row) => row.target === id && row.scenario === scenario.id && row.era === era);
      return result?.status === "measured" ? result.cpuMicrosPerCall : undefined;
    });
  const cheapest = (costs: (number | undefined)[]): number | undefined =>
    costs.length > 0 && costs.every((cost) => cost !== undefined) ? Math.min(...costs) : undefined;
  const ours = Math.max(0, ...costsOf("ours").filter((cost) => cost !== undefined));
  const [peer, floor] = ours > 0 ? [cheapest(costsOf("peer")), cheapest(costsOf("floor"))] : [];
  const [timesLess, overFloor] = [peer && peer / ours, floor && ours / floor];
  return { scenario: scenario.id, era, timesLess, goal: peer && goalOf(scenario), overFloor };
}
