import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { checked } from "./checked-launcher.js";
import { checkCwd, commandFailure } from "./launch-failures.js";
import type { IpcChannel, LaunchedProcess, Launcher, LaunchSpec, ProcessExit } from "./launcher.js";
import { endGroup, killGroup } from "./process-group.js";

/** How long a process gets to exit by itself once its input is closed. */
const GRACE_MS = 300;

/** A wrapper reports that its child was ended by a signal as a shell does, by a status of 128 and the signal's number. */
function exitOfWrapped({ status, signal }: ProcessExit): ProcessExit {
  const ended = Object.entries(constants.signals).find(([, number]) => number + 128 === status)?.[0];
  return ended ? { status: null, signal: ended } : { status, signal };
}

async function launch({ kind, command, args, env, cwd }: LaunchSpec, isWrapped = false): Promise<LaunchedProcess> {
  checkCwd(cwd);
  const hasIpc = kind === "function";
  const child = spawn(command, args, {
    cwd,
    env,
    detached: true,
    stdio: hasIpc ? ["pipe", "pipe", "pipe", "ipc"] : "pipe",
  }) as ChildProcessWithoutNullStreams;
  const { pid, stdin, stdout, stderr } = child;
  if (!pid) throw commandFailure(command, (await once(child, "error"))[0].code);
  const ipc: IpcChannel = {
    send: (message) => void child.send(message, () => {}),
    onMessage: (listener) => void child.on("message", listener),
  };
  return {
    pid,
    stdin,
    stdout,
    stderr,
    ipc: hasIpc ? ipc : undefined,
    exited: new Promise<ProcessExit>((resolve) =>
      child.once("exit", (status, signal) => resolve({ status, signal })),
    ).then((exit) => (isWrapped ? exitOfWrapped(exit) : exit)),
    end({ force = false } = {}) {
      stdin.end();
      return force ? killGroup(pid) : endGroup(pid, GRACE_MS, isWrapped);
    },
  };
}

/** Runs the command unconfined, in a process group of its own, so that ending it also ends what it started. */
export const plainLauncher: Launcher = checked("off", { launch });

/**
 * Like `plainLauncher`, for a command that stays as the parent of the real one and kills it when it ends itself. The
 * request to stop goes past the wrapper, so that the real one has the time to act on it.
 */
export const launchWrapped = checked("wrapped", { launch: (spec) => launch(spec, true) }).launch;
