import { availableParallelism, cpus } from "node:os";
import type { Result } from "./figures.js";
import { type Comparison, compare, type Measure } from "./goals.js";
import type { Pace } from "./options.js";
import { SCENARIOS } from "./scenarios.js";
import { TARGETS } from "./targets.js";

export interface Report {
  machine: { node: string; cpu: string; cores: number; platform: string };
  pace: Pace;
  results: Result[];
  comparisons: Comparison[];
}

const FIGURE_COLUMNS = [
  "Target",
  "Client",
  "Callers",
  "CPU µs/call",
  "Range",
  "Calls/s",
  "p50 ms",
  "p99 ms",
  "RSS MiB",
];
const COMPARISON_TABLES: { measure: Measure; title: string; column: string }[] = [
  { measure: "cpuRatio", title: "Ratios of CPU per call", column: "Ratio" },
  { measure: "addedP50Ms", title: "Added median latency", column: "ms" },
];

export function thisMachine(): Report["machine"] {
  return {
    node: process.version,
    cpu: cpus()[0]?.model.trim() ?? "unknown CPU",
    cores: availableParallelism(),
    platform: `${process.platform} ${process.arch}`,
  };
}

export function describeMachine({ node, cpu, cores, platform }: Report["machine"]): string {
  return `Node ${node} on ${cpu}, ${cores} cores, ${platform}`;
}

export function buildReport(results: Result[], pace: Pace): Report {
  const comparisons = compare(results).map((row) => (pace.conclusive ? row : { ...row, met: undefined }));
  return { machine: thisMachine(), pace, results, comparisons };
}

export function formatReport({ machine, pace, results, comparisons }: Report): string {
  const sections = [
    `${describeMachine(machine)}\n` +
      `Medians of ${pace.rounds} rounds of ${pace.roundMs} ms. CPU and memory are the gateway's own, without upstreams.`,
  ];
  for (const { id, title } of SCENARIOS) {
    const rows = results.filter((result) => result.scenario === id).map(figureRow);
    if (rows.length > 0) sections.push(`${title}\n${table([FIGURE_COLUMNS, ...rows], 2)}`);
  }
  for (const { id, title, spawnsPerRequest = [] } of TARGETS) {
    for (const era of spawnsPerRequest) {
      if (!results.some((result) => result.target === id)) continue;
      sections.push(`${title} starts an upstream process for each ${era} request, so it was given fewer callers.`);
    }
  }
  for (const { measure, title, column } of COMPARISON_TABLES) {
    const columns = ["Scenario", "Client", "Postern over", "Which is", column, "At most", ""];
    const rows = comparisons.filter((row) => row.measure === measure).map(comparisonRow);
    if (rows.length > 0) sections.push(`${title}\n${table([columns, ...rows], 4)}`);
  }
  return sections.join("\n\n");
}

function figureRow(result: Result): string[] {
  const who = [titleOf(TARGETS, result.target), result.era];
  if (result.status !== "measured") return [...who, "", result.status === "failed" ? "FAILED" : "can't serve"];
  const byRound = result.cpuMicrosPerCallByRound;
  return [
    ...who,
    whole(result.callers),
    whole(result.cpuMicrosPerCall),
    `${whole(Math.min(...byRound))}–${whole(Math.max(...byRound))}`,
    whole(result.callsPerSecond),
    result.p50Ms.toFixed(2),
    result.p99Ms.toFixed(2),
    whole(result.rssBytes / 2 ** 20),
  ];
}

function comparisonRow({ scenario, era, label, baseline, value, atMost, met }: Comparison): string[] {
  const which = titleOf(TARGETS, baseline.target) + (baseline.era === era ? "" : ` (${baseline.era})`);
  const verdict = met ? "met" : "MISSED";
  const goal = atMost === undefined ? [] : [atMost.toFixed(2), met === undefined ? "not judged" : verdict];
  return [titleOf(SCENARIOS, scenario), era, label, which, value.toFixed(3), ...goal];
}

function titleOf(rows: { id: string; title: string }[], id: string): string {
  return rows.find((row) => row.id === id)?.title ?? id;
}

export function whole(value: number): string {
  return Math.round(value).toLocaleString("en-US");
}

/** The first `textColumns` are aligned left and the rest right. */
export function table(rows: string[][], textColumns: number): string {
  const align = (cell: string, column: number): string => {
    const width = Math.max(...rows.map((row) => row[column]?.length ?? 0));
    return column < textColumns ? cell.padEnd(width) : cell.padStart(width);
  };
  return rows.map((row) => `  ${row.map(align).join("  ")}`.trimEnd()).join("\n");
}
