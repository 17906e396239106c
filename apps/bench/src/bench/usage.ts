import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { programPath } from "../harness/checkout.js";
import type { RunningServer } from "../harness/processes.js";

const PROBE_TIMEOUT_MS = 10_000;

export interface Usage {
  /** User and system time of all the process's threads, and none of its children. */
  cpuMicros: number;
  rssBytes: number;
}

/** The Node flag that runs one of our programs ahead of a script. */
export function preload(program: string): string {
  return `--import=${pathToFileURL(programPath(program)).href}`;
}

/** Asks a server that was started with IPC and `preload("usage-probe")`. */
export async function readUsage({ child }: RunningServer): Promise<Usage> {
  if (!child.connected) throw new Error("the process has exited");
  const answer = once(child, "message", { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
  child.send("usage");
  return (await answer)[0] as Usage;
}
