import { table, whole } from "../bench/report.js";
import { type CallCost, growth } from "./costs.js";
import type { Totals } from "./deployment.js";
import { IDLE_REPLICAS, type IdleCost } from "./idle.js";

const hundredths = (value: number): string => value.toFixed(2);

const COLUMNS: [title: string, counter: keyof Totals, format: (value: number) => string][] = [
  ["Gateway µs", "gatewayMicros", whole],
  ["Database µs", "databaseMicros", whole],
  ["Commits", "commits", hundredths],
  ["Round trips", "roundTrips", hundredths],
  ["WAL B", "walBytes", whole],
  ["Growth B", "tableBytes", whole],
];
const TITLES = COLUMNS.map(([title]) => title);

const cellsOf = (totals: Totals): string[] =>
  COLUMNS.map(([, counter, format]) => (totals[counter] === undefined ? "" : format(totals[counter])));

export function callTable(costs: CallCost[]): string {
  const rows = costs.map(({ title, callsPerSecond, p50Ms, perCall }) => [
    title,
    whole(callsPerSecond),
    hundredths(p50Ms),
    ...cellsOf(perCall),
  ]);
  return table([["For each call", "Calls/s", "p50 ms", ...TITLES], ...rows], 1);
}

export function idleTable({ bare, withReplicas }: IdleCost): string {
  const added = growth({ gatewayMicros: 0, roundTrips: 0, ...bare }, withReplicas, IDLE_REPLICAS);
  const rows = [
    ["PostgreSQL alone", ...cellsOf(bare)],
    [`With ${IDLE_REPLICAS} replicas`, ...cellsOf(withReplicas)],
    ["Added by each", ...cellsOf(added)],
  ];
  // Growth is left out: a page or two of PostgreSQL's own catalogues would be all of it.
  const withoutGrowth = [["For each second", ...TITLES], ...rows].map((row) => row.slice(0, -1));
  return table(withoutGrowth, 1);
}
