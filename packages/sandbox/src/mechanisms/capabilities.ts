import { readFileSync } from "node:fs";
import type { Layout } from "../layout.js";
import { isRoot } from "../standard-layout.js";

/** What root keeps under `standard`: enough to act on other users' files, and nothing that could undo a mount. */
const KEPT_BY_ROOT = ["chown", "dac_override", "fowner", "fsetid", "kill", "setgid", "setuid", "net_bind_service"];
const CAP_SYS_ADMIN = 21n;

/** Through these, root needs no capability to have the kernel run a program outside the sandbox. */
export const KERNEL_SETTINGS = ["/proc/sys", "/proc/sysrq-trigger"];

export const keptCapabilities = ({ isolated }: Layout): string[] => (isRoot() && !isolated ? KEPT_BY_ROOT : []);

/** Whether this process can make namespaces without a user namespace, in which root would lose other users' files. */
export function isPrivileged(): boolean {
  const effective = /^CapEff:\s*(\w+)/m.exec(readFileSync("/proc/self/status", "utf8"))?.[1];
  return isRoot() && ((BigInt(`0x${effective ?? 0}`) >> CAP_SYS_ADMIN) & 1n) === 1n;
}

/** The arguments with which `setpriv` leaves root only the capabilities that it keeps. */
export function dropCapabilities(layout: Layout): string[] {
  return ["--inh-caps=-all", `--bounding-set=${["-all", ...keptCapabilities(layout).map((name) => `+${name}`)]}`];
}
