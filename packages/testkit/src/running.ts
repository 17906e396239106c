import { existsSync, readFileSync } from "node:fs";

/** A process that has ended but has not been reaped, as happens to orphans in a container, is not running. */
export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return !existsSync("/proc") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
