import type { SandboxProfile } from "@postern/mcp-manager/launchers";
import type { CommandLine, Mechanism } from "./mechanisms/mechanism.js";
import { systemProgram } from "./paths.js";
import { isRoot } from "./standard-layout.js";

/** Why one of a profile's caps can't be applied, if so. Linux counts processes for each user namespace, and never root's. */
function obstacleTo(
  { maxMemory, maxProcesses }: SandboxProfile,
  { name, isolates, platform }: Mechanism,
): string | undefined {
  if (platform !== "linux" && (maxMemory || maxProcesses)) return "max_memory and max_processes need Linux";
  if (maxProcesses && isRoot())
    return "max_processes can't be enforced on root. Run Postern as another user, or remove it";
  return maxProcesses && !isolates ? `max_processes needs namespaces, which ${name} lacks` : undefined;
}

/** Runs a command under its profile's caps. A cap that can't hold here is an error, and not silently dropped. */
export function withCaps(command: CommandLine, profile: SandboxProfile, mechanism: Mechanism): CommandLine {
  const obstacle = obstacleTo(profile, mechanism);
  if (obstacle) throw new Error(obstacle);
  const { maxMemory, maxProcesses } = profile;
  const caps = [...(maxMemory ? [`--data=${maxMemory}`] : []), ...(maxProcesses ? [`--nproc=${maxProcesses}`] : [])];
  return caps.length > 0 ? [systemProgram("prlimit"), ...caps, "--", ...command] : command;
}
