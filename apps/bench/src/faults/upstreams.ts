// The fault drill's servers. Each keeps a ledger of the writes that it ran, which outlives it and the gateway.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkoutRoot, programPath } from "../harness/checkout.js";

export const IDLE_TIMEOUT_MS = 500;
export const SERVERS = ["shared", "strict", "idle"] as const;

export type ServerId = (typeof SERVERS)[number];

export interface Run {
  server: ServerId;
  /** Which of the server's processes ran it. */
  instance: string;
  text: string;
}

const folder = mkdtempSync(join(tmpdir(), "postern-ledgers-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

/** Each generation changes the strict server's settings, so a reload restarts it. */
export function serversToml(generation: number): string {
  const settings: Record<ServerId, string> = {
    shared: 'isolation = "shared"',
    strict: `sandbox = "strict"\nread = ${JSON.stringify([checkoutRoot])}\nwrite = ${JSON.stringify([folder])}\nenv = { GENERATION = "${generation}" }`,
    idle: `idle_timeout = "${IDLE_TIMEOUT_MS}ms"`,
  };
  return SERVERS.map((id) => {
    const args = JSON.stringify([programPath("echo-upstream"), "--ledger", join(folder, id)]);
    return `[tools.${id}]\ncommand = ${JSON.stringify(process.execPath)}\nargs = ${args}\n${settings[id]}\n`;
  }).join("");
}

/** A server's live processes, with their sandboxes. Only those of this run name its ledger. */
export function processesOf(server: ServerId): number[] {
  const namesLedger = (pid: number): boolean => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(join(folder, server));
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").map(Number).filter(namesLedger);
}

export function readLedgers(): Run[] {
  return SERVERS.filter((server) => existsSync(join(folder, server))).flatMap((server) =>
    [...readFileSync(join(folder, server), "utf8").matchAll(/^(\S+) (.*)\n/gm)].map(([, instance = "", text = ""]) => ({
      server,
      instance,
      text,
    })),
  );
}
