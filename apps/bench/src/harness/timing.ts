import { setImmediate as nextTurn } from "node:timers/promises";

/** How long `work` takes, and the longest that a timer is kept waiting meanwhile. */
export async function timed(work: () => Promise<unknown>): Promise<{ ms: number; stall: number }> {
  await nextTurn();
  const started = performance.now();
  let [last, stall] = [started, 0];
  const tick = (): void => {
    stall = Math.max(stall, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick, 1);
  await work().finally(() => clearInterval(timer));
  tick();
  return { ms: last - started, stall };
}

export function report(name: string, ms: number, stall: number, goal?: number): void {
  const verdict = goal === undefined ? "" : `  ${ms < goal ? "meets" : "MISSES"} ${goal} ms`;
  const figure = (value: number): string => `${value.toFixed(1).padStart(7)} ms`;
  console.log(`  ${name.padEnd(34)}${figure(ms)}, longest stall${figure(stall)}${verdict}`);
}

/** Reports the median time of five runs, and the longest stall in any. */
export async function reportMedian(name: string, work: () => Promise<unknown>, goal?: number): Promise<void> {
  const runs = [];
  for (let round = 0; round < 5; round++) runs.push(await timed(work));
  const median = runs.map(({ ms }) => ms).sort((a, b) => a - b)[2] as number;
  report(name, median, Math.max(...runs.map(({ stall }) => stall)), goal);
}
