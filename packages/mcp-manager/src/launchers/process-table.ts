import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

export interface ProcessEntry {
  pid: number;
  group: number;
  /** The pid and start time. Unlike a pid alone, this is never reused by another process. */
  identity: string;
}

function fromProc(only: number | undefined): ProcessEntry[] {
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  const pids = only ? [String(only)] : readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
      const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      return [{ pid: Number(pid), group: Number(fields[2]), identity: `${pid} ${fields[19]} ${boot}` }];
    } catch {
      return []; // It ended as we looked.
    }
  });
}

function fromPs(): ProcessEntry[] {
  const table = execFileSync("ps", ["-A", "-o", "pgid=,pid=,lstart="], {
    encoding: "utf8",
    env: { PATH: "/bin:/usr/bin" },
  });
  return [...table.matchAll(/^\s*(\d+)\s+(.*\S)/gm)].map(([, group, identity = ""]) => ({
    pid: Number.parseInt(identity, 10),
    group: Number(group),
    identity,
  }));
}

/** The running processes. With `only`, the result may be limited to that pid. */
export function processTable(only?: number): ProcessEntry[] {
  return process.platform === "linux" ? fromProc(only) : fromPs();
}
