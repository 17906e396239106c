import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";

/** A process that has ended but has not been reaped, as happens to orphans in a container, is not running. */
export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return !existsSync("/proc") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** JavaScript with which a process reports a pid, by default its own, for `hostPid`. A sandbox has pids of its own. */
export const pidReport = (pid = "process.pid"): string =>
  `(${pid} + " " + (process.platform === "linux" ? process.getBuiltinModule("fs").readlinkSync("/proc/self/ns/pid") : ""))`;

/** The same for a shell, as a quoted word. */
export const shellPidReport = (pid: string): string => `"${pid} $(readlink /proc/self/ns/pid)"`;

/** The host's pid of a reported process. Ask while it runs: afterwards another may get the same namespace and pid. */
export function hostPid(report: string): number {
  const [pid, namespace] = report.trim().split(" ");
  if (!namespace) return Number(pid);
  const isReported = (candidate: string): boolean => {
    try {
      const innermost = /^NSpid:.*\s(\d+)$/m.exec(readFileSync(`/proc/${candidate}/status`, "utf8"))?.[1];
      return innermost === pid && readlinkSync(`/proc/${candidate}/ns/pid`) === namespace;
    } catch {
      return false;
    }
  };
  const found = readdirSync("/proc").find((name) => /^\d+$/.test(name) && isReported(name));
  if (!found) throw new Error(`No running process is "${report}".`);
  return Number(found);
}
