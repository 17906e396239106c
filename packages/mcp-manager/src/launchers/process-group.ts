import { setTimeout as sleep } from "node:timers/promises";

/** Says whether there was such a group to signal. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

async function goneWithin(group: number, ms: number): Promise<boolean> {
  for (const deadline = performance.now() + ms; signalGroup(group, 0); await sleep(10)) {
    if (performance.now() >= deadline) return false;
  }
  return true;
}

export async function killGroup(group: number): Promise<void> {
  signalGroup(group, "SIGKILL");
  await goneWithin(group, 200);
}

/** Waits `graceMs` for a process group to exit, then sends it SIGTERM, and then SIGKILL. */
export async function endGroup(group: number, graceMs: number): Promise<void> {
  if (await goneWithin(group, graceMs)) return;
  signalGroup(group, "SIGTERM");
  if (!(await goneWithin(group, 1500))) await killGroup(group);
}
