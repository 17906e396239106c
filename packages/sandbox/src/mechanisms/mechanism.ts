import type { Layout } from "../layout.js";

export const MECHANISM_NAMES = ["bubblewrap", "unshare", "landlock", "seatbelt"] as const;

export type MechanismName = (typeof MECHANISM_NAMES)[number];

/** A program and its arguments. */
export type CommandLine = readonly [program: string, ...args: string[]];

export interface Confinement {
  layout: Layout;
  /** The working folder, as the process sees it. */
  cwd: string;
  /** An empty folder in the home for this launch alone. It is removed when the process has ended. */
  scratch: string;
}

/** One of the operating system's ways to confine a process. */
export interface Mechanism {
  readonly name: MechanismName;
  readonly platform: NodeJS.Platform;
  /** Whether it can apply an isolated layout. On Linux, that takes namespaces. */
  readonly isolates: boolean;
  /** Whether the command's first process stays as the parent of the confined one, and so must not be told to stop. */
  readonly hasSupervisor: boolean;
  /** The variables that the process needs in place of those in `env`. */
  variables?(confinement: Confinement, env: Readonly<Record<string, string>>): Record<string, string>;
  /** The command that runs `command` confined. Throws if a program that it needs is not installed. */
  wrap(command: CommandLine, confinement: Confinement): CommandLine;
}
