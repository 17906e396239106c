import { setTimeout as sleep } from "node:timers/promises";
import { processTable } from "./process-table.js";

/** Says whether there was such a process to signal or, if `target` is negative, such a group. */
function send(signal: NodeJS.Signals | 0, target: number): boolean {
  try {
    return process.kill(target, signal);
  } catch {
    return false;
  }
}

async function goneWithin(group: number, ms: number): Promise<boolean> {
  for (const deadline = performance.now() + ms; send(0, -group); await sleep(10)) {
    if (performance.now() >= deadline) return false;
  }
  return true;
}

export async function killGroup(group: number): Promise<void> {
  send("SIGKILL", -group);
  await goneWithin(group, 200);
}

/** Waits `graceMs` for a process group to exit, then sends it SIGTERM, and then SIGKILL. */
export async function endGroup(group: number, graceMs: number, spareLeader = false): Promise<void> {
  if (await goneWithin(group, graceMs)) return;
  const others = (): number[] =>
    processTable().flatMap(({ pid, group: its }) => (its === group && pid !== group ? pid : []));
  for (const target of spareLeader ? others() : [-group]) send("SIGTERM", target);
  if (!(await goneWithin(group, 1500))) await killGroup(group);
}
