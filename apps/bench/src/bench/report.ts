import { availableParallelism, cpus } from "node:os";
import { ERAS } from "./eras.js";
import type { Figures, Result } from "./figures.js";
import { type Comparison, compare } from "./goals.js";
import type { Pace } from "./options.js";
import { SCENARIOS, type Scenario } from "./scenarios.js";
import { TARGETS } from "./targets.js";

export interface Report {
  machine: { node: string; cpu: string; cores: number; platform: string };
  pace: Pace;
  results: Result[];
  comparisons: Comparison[];
}

const TABLES: { title: string; has(scenario: Scenario): boolean }[] = [
  { title: "Small calls", has: ({ large }) => !large },
  { title: "1 MB, stdio upstream", has: ({ large, stage }) => !!large && stage.transport === "stdio" },
  { title: "1 MB, HTTP upstream", has: ({ large, stage }) => !!large && stage.transport === "http" },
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
  const comparisons = SCENARIOS.flatMap((scenario) =>
    ERAS.filter((era) => results.some((row) => row.scenario === scenario.id && row.era === era)).map((era) =>
      compare(results, scenario, era),
    ),
  );
  return { machine: thisMachine(), pace, results, comparisons };
}

/** Markdown, as docs/performance.md has it. */
export function formatReport(report: Report): string {
  const { machine, pace } = report;
  const method =
    `${describeMachine(machine)}. Microseconds of the gateway's CPU for each call, over ${pace.rounds} rounds of ` +
    `${pace.roundMs} ms after at least ${pace.warmUpMs} ms of warm-up.${pace.conclusive ? " Bold ratios miss their goal." : ""}`;
  const tables = TABLES.map(({ title, has }) => cpuTable(report, title, SCENARIOS.filter(has)));
  return [method, ...tables, loadTable(report)].filter(Boolean).join("\n\n");
}

function cpuTable({ results, comparisons, pace }: Report, title: string, scenarios: Scenario[]): string {
  const own = results.filter((row) => scenarios.some(({ id }) => id === row.scenario));
  const targets = TARGETS.filter(({ id }) => own.some((row) => row.target === id));
  const rows = comparisons.flatMap(({ scenario, era, timesLess, goal, overFloor }) => {
    const name = scenarios.find(({ id }) => id === scenario)?.title;
    const costs = targets.map(({ id }) =>
      own.find((row) => row.target === id && row.scenario === scenario && row.era === era),
    );
    const isMissed = pace.conclusive && timesLess !== undefined && timesLess < (goal ?? 0);
    const lead = isMissed ? `**${timesLess.toFixed(2)}**` : (timesLess?.toFixed(2) ?? "");
    return name ? [[name, era.slice(0, 4), ...costs.map(cpuCell), lead, overFloor?.toFixed(2) ?? ""]] : [];
  });
  const head = [
    title,
    "Client",
    ...targets.map((target) => target.title),
    "Times less than the best peer",
    "Times the relay",
  ];
  return markdown(head, rows);
}

function cpuCell(result: Result | undefined): string {
  if (result?.status === "measured") return whole(result.cpuMicrosPerCall);
  return result ? { failed: "FAILED", unsupported: "can't serve" }[result.status] : "";
}

/** What one caller waits, and what many get through. */
function loadTable({ results }: Report): string {
  const rows = results.flatMap((row) => {
    if (row.status !== "measured" || (row.callers > 1 && row.scenario !== "read")) return [];
    return [
      [`${titleOf(SCENARIOS, row.scenario)}: ${titleOf(TARGETS, row.target)}`, row.era.slice(0, 4), ...loadCells(row)],
    ];
  });
  return markdown(["Under load", "Client", "Calls a second", "Median ms", "p99 ms", "Resident MiB"], rows);
}

function loadCells({ callsPerSecond, p50Ms, p99Ms, rssBytes }: Figures): string[] {
  return [whole(callsPerSecond), p50Ms.toFixed(2), p99Ms.toFixed(2), whole(rssBytes / 2 ** 20)];
}

function titleOf(rows: { id: string; title: string }[], id: string): string {
  return rows.find((row) => row.id === id)?.title ?? id;
}

/** Empty if there are no rows. */
function markdown(head: string[], rows: string[][]): string {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]): string => `| ${widths.map((width, at) => row[at]?.padEnd(width)).join(" | ")} |`;
  return rows.length > 0 ? [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n") : "";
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
