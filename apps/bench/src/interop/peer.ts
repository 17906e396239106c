import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installOnDemand } from "../harness/processes.js";

/** Somebody else's program, from npm. */
export interface Peer {
  /** Its row in the table, and what the filter matches. */
  name: string;
  package: string;
  version: string;
  /** The Node script that starts it, within its package. */
  script: string;
}

export interface Outcome {
  /** What was done, in a few words. */
  summary: string;
  /** Empty if it passed. */
  problems: string[];
}

/** Resolves to the full path of its script. */
export async function installPeer(peer: Peer): Promise<string> {
  const folder = await installOnDemand(`interop/${peer.package}`, [`${peer.package}@${peer.version}`]);
  return join(folder, "node_modules", peer.package, peer.script);
}

/** A folder that is deleted when this process exits. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "interop-")));
  process.setMaxListeners(process.getMaxListeners() + 1);
  process.once("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}
