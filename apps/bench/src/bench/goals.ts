import { ERAS, type Era } from "./eras.js";
import type { Result } from "./figures.js";

/** Postern's figure in `scenario`, against that of the cheapest among the targets `against`. */
interface Goal {
  scenario: string;
  label: string;
  against: string[];
  againstScenario?: string;
  /** By default "cpuRatio". */
  measure?: Measure;
  /** Takes a target's better era, whichever the client's is. */
  anyEra?: boolean;
  /** Absent where the value is only reported. */
  atMost?: number;
}

export interface Comparison {
  scenario: string;
  era: Era;
  label: string;
  baseline: { target: string; scenario: string; era: Era };
  measure: Measure;
  value: number;
  atMost: number | undefined;
  met: boolean | undefined;
}

type Measured = Extract<Result, { status: "measured" }>;

const MEASURES = {
  cpuRatio: (ours: Measured, theirs: Measured): number => ours.cpuMicrosPerCall / theirs.cpuMicrosPerCall,
  addedP50Ms: (ours: Measured, theirs: Measured): number => ours.p50Ms - theirs.p50Ms,
};

export type Measure = keyof typeof MEASURES;

const PEERS = ["supergateway", "mcp-proxy"];

// The peers are much cheaper on Node 24 than on 20.
const SMALL_CALL_SHARE = Number.parseInt(process.versions.node, 10) >= 24 ? 1 / 2.5 : 1 / 6;

const GOALS: Goal[] = [
  { scenario: "read", label: "better peer", against: PEERS, atMost: SMALL_CALL_SHARE },
  { scenario: "list", label: "better peer", against: PEERS, atMost: 1 / 4 },
  { scenario: "large", label: "better peer", against: PEERS, atMost: 1 / 3 },
  { scenario: "read", label: "bare relay", against: ["relay"], atMost: 2 },
  { scenario: "latency", label: "bare relay", against: ["relay"], measure: "addedP50Ms", atMost: 0.5 },
  { scenario: "write", label: "its own read", against: ["postern"], againstScenario: "read", atMost: 1.3 },
  { scenario: "jwt", label: "its own read", against: ["postern"], againstScenario: "read", atMost: 1.2 },
  { scenario: "http", label: "SDK proxy", against: ["sdk-proxy"], atMost: 1 / 2 },
  { scenario: "toolkit", label: "bare relay", against: ["undici-relay"], atMost: 2.5 },
  {
    scenario: "function",
    label: "an in-process call",
    against: ["postern"],
    againstScenario: "in-process",
    measure: "addedP50Ms",
    atMost: 1,
  },
  { scenario: "read", label: "better peer, in its better era", against: PEERS, anyEra: true },
  ...["list", "large"].map((scenario) => ({ scenario, label: "bare relay", against: ["relay"] })),
];

/** Leaves out a goal when any figure it needs is missing: beating one peer says nothing of the better one. */
export function compare(results: Result[]): Comparison[] {
  return GOALS.flatMap((goal) => ERAS.flatMap((era) => compareOne(results, goal, era) ?? []));
}

function compareOne(results: Result[], goal: Goal, era: Era): Comparison | undefined {
  const { scenario, label, measure = "cpuRatio", atMost } = goal;
  const ours = results.find((row) => row.target === "postern" && row.scenario === scenario && row.era === era);
  const theirs = goal.against.map((target) => baselineOf(results, goal, target, era));
  const best = theirs.includes(undefined) ? undefined : cheapest(theirs);
  if (ours?.status !== "measured" || !best) return undefined;
  const value = MEASURES[measure](ours, best);
  const baseline = { target: best.target, scenario: best.scenario, era: best.era };
  const met = atMost === undefined ? undefined : value <= atMost;
  return { scenario, era, label, baseline, measure, value, atMost, met };
}

/** A target that can't serve an era is represented by its figure for the other. */
function baselineOf(results: Result[], goal: Goal, target: string, era: Era): Measured | undefined {
  const scenario = goal.againstScenario ?? goal.scenario;
  const rows = results.filter((row) => row.target === target && row.scenario === scenario);
  const sameEra = rows.find((row) => row.era === era);
  return cheapest(goal.anyEra || sameEra?.status === "unsupported" ? rows : [sameEra]);
}

function cheapest(rows: (Result | undefined)[]): Measured | undefined {
  return rows.filter((row) => row?.status === "measured").sort((a, b) => a.cpuMicrosPerCall - b.cpuMicrosPerCall)[0];
}
