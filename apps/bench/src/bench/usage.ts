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

/** Asks a probe in a server that was started with IPC. */
export async function ask<Answer>({ child }: RunningServer, question: "usage" | "memory" | "queries"): Promise<Answer> {
  if (!child.connected) throw new Error("the process has exited");
  const answer = once(child, "message", { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
  child.send(question);
  return (await answer)[0] as Answer;
}

/** Needs `preload("usage-probe")`. */
export function readUsage(server: RunningServer): Promise<Usage> {
  return ask(server, "usage");
}
