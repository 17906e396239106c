import { PosternError } from "@postern/core";
import type { Launcher, Launchers } from "./launcher.js";
import { plainLauncher } from "./plain-launcher.js";

const REQUIRED_MEMBERS = ["stdin", "stdout", "stderr", "exited", "end"] as const;

/** Wraps a host's launcher, so that a mistake in it is a clear error and can't end the gateway's process. */
function checked(name: string, launcher: Launcher): Launcher {
  const malformed = (what: string): PosternError =>
    new PosternError("upstream_failed", `the launcher "${name}" ${what}`);
  return {
    async launch(spec) {
      if (!launcher.launch) throw malformed('has no "launch" method');
      const child = await launcher.launch(spec);
      const missing = REQUIRED_MEMBERS.filter((member) => !child?.[member]);
      if (missing.length > 0) throw malformed(`gave a process without: ${missing.join(", ")}`);
      const { pid, stdin, stdout, stderr, ipc } = child;
      for (const pipe of [stdin, stdout, stderr]) pipe.on("error", () => {});
      const exited = Promise.resolve(child.exited).catch(() => ({ status: null, signal: null }));
      return { pid, stdin, stdout, stderr, ipc, exited, end: async ({ force = false } = {}) => child.end({ force }) };
    },
  };
}

/** The launcher that a `sandbox` setting names. With no setting it is `standard`, or failing that the plain one. */
export function chooseLauncher(launchers: Launchers = {}, sandbox?: string): Launcher {
  if (sandbox === undefined) return launchers.standard ? checked("standard", launchers.standard) : plainLauncher;
  const choices = new Map(Object.entries({ ...launchers, off: plainLauncher }));
  const launcher = choices.get(sandbox);
  if (launcher) return sandbox === "off" ? launcher : checked(sandbox, launcher);
  const names = [...choices.keys()].map((name) => `"${name}"`).join(", ");
  throw new PosternError("invalid_input", `sandbox: there is no launcher "${sandbox}". The choices are ${names}.`);
}
