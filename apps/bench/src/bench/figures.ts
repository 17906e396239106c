import type { Era } from "./eras.js";

export interface Round {
  latencies: number[];
  elapsedMs: number;
  cpuMicros: number;
  rssBytes: number;
}

export interface Figures {
  calls: number;
  cpuMicrosPerCall: number;
  /** The same for each round, to show the spread. */
  cpuMicrosPerCallByRound: number[];
  callsPerSecond: number;
  p50Ms: number;
  p99Ms: number;
  rssBytes: number;
}

export type Outcome =
  | ({ status: "measured"; callers: number } & Figures)
  | { status: "unsupported" }
  | { status: "failed"; reason: string };

export type Result = { scenario: string; era: Era; target: string } & Outcome;

/** CPU time and latencies are pooled: a round may see no full garbage collection, and has too few calls for a p99. */
export function summarise(rounds: Round[]): Figures {
  const latencies = rounds.flatMap((round) => round.latencies);
  const cpuMicrosPerCallByRound = rounds.map((round) => round.cpuMicros / round.latencies.length);
  return {
    calls: latencies.length,
    cpuMicrosPerCall: rounds.reduce((sum, round) => sum + round.cpuMicros, 0) / latencies.length,
    cpuMicrosPerCallByRound,
    callsPerSecond: median(rounds.map((round) => (1000 * round.latencies.length) / round.elapsedMs)),
    p50Ms: median(latencies),
    p99Ms: percentile(latencies, 0.99),
    rssBytes: median(rounds.map((round) => round.rssBytes)),
  };
}

export function median(values: number[]): number {
  return percentile(values, 0.5);
}

function percentile(values: number[], share: number): number {
  return Float64Array.from(values).sort()[Math.ceil(share * values.length) - 1] ?? Number.NaN;
}
