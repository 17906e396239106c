import { PosternError } from "@postern/core";
import type { Launcher } from "./launcher.js";

const REQUIRED_MEMBERS = ["stdin", "stdout", "stderr", "exited", "end"] as const;

/** Wraps a launcher, so that a mistake in it is a clear error and can't end the gateway's process. */
export function checked(name: string, launcher: Launcher): Launcher {
  const malformed = (what: string): PosternError =>
    new PosternError("upstream_failed", `the launcher "${name}" ${what}`);
  return {
    hidesHome: launcher.hidesHome,
    async launch(spec) {
      if (!launcher.launch) throw malformed('has no "launch" method');
      const child = await launcher.launch(spec);
      const missing = REQUIRED_MEMBERS.filter((member) => !child?.[member]);
      if (missing.length > 0) throw malformed(`gave a process without: ${missing.join(", ")}`);
      const { pid, stdin, stdout, stderr, ipc } = child;
      // A pipe fails when the child has gone, and its exit says why.
      for (const pipe of [stdin, stdout, stderr]) pipe.on("error", () => {});
      const exited = Promise.resolve(child.exited).catch(() => ({ status: null, signal: null }));
      return { pid, stdin, stdout, stderr, ipc, exited, end: async ({ force = false } = {}) => child.end({ force }) };
    },
  };
}
