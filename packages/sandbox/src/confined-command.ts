import type { LaunchSpec } from "@postern/mcp-manager/launchers";
import type { CommandLine, Confinement, Mechanism } from "./mechanisms/mechanism.js";
import { systemProgram } from "./paths.js";
import { withCaps } from "./resource-caps.js";

/** Node adds these for a child that has an IPC channel. */
const IPC_VARIABLES = ["NODE_CHANNEL_FD", "NODE_CHANNEL_SERIALIZATION_MODE"];

/**
 * The command line and environment that run a spec confined. `spec.command` must be a path.
 *
 * The spec's variables travel under neutral names, and `env -S` restores them as the last step. So LD_PRELOAD or
 * PERL5OPT can't act on a wrapper that is still unconfined, no shell drops or adds a name, and no value is an argument.
 */
export function confinedCommand(
  mechanism: Mechanism,
  spec: LaunchSpec,
  confinement: Confinement,
): { command: CommandLine; env: Record<string, string> } {
  const variables = Object.entries({ ...spec.env, ...mechanism.variables?.(confinement, spec.env) });
  const env = Object.fromEntries(variables.map(([name, value], index) => [`POSTERN_ENV_${index}`, `${name}=${value}`]));
  const assignments = [
    ...Object.keys(env).map((name) => `\${${name}}`),
    ...(spec.kind === "function" ? IPC_VARIABLES.map((name) => `${name}=\${${name}}`) : []),
  ];
  // `env` would take a path with "=" in it for one more variable.
  const program = spec.command.includes("=") ? [systemProgram("nice"), "-n", "0", spec.command] : [spec.command];
  const restored: CommandLine = [
    systemProgram("env"),
    "-S",
    `-i -- ${assignments.join(" ")}`,
    ...program,
    ...spec.args,
  ];
  return { command: mechanism.wrap(withCaps(restored, spec.profile ?? {}, mechanism), confinement), env };
}
