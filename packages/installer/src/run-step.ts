import { createInterface } from "node:readline";
import { finished } from "node:stream/promises";
import { type Cancellation, settlesWithin } from "@postern/core";
import type { Launcher, LaunchSpec } from "@postern/mcp-manager/launchers";

const KEPT_LINES = 15;
const MAX_LINE_LENGTH = 400;
/** npm's log of requests, and its pointers to logs and flags of its own. */
const NOISE = /^npm (?:http|notice)|^npm (?:error|ERR!)\s*(?:$|Log files were not|You can rerun|A complete log)|^\s*$/;

/** Runs a command to its end. Gives its last lines of output if it failed. Nothing that it started outlives this. */
export async function runStep(
  launcher: Launcher,
  spec: LaunchSpec,
  cancellation: Cancellation,
  onLine: (line: string) => void,
): Promise<string[] | undefined> {
  const child = await launcher.launch(spec);
  const last: string[] = [];
  const outputs = [child.stdout, child.stderr];
  const drained = Promise.allSettled(outputs.map((output) => finished(output)));
  for (const input of outputs)
    createInterface({ input }).on("line", (line) => {
      onLine(line);
      if (NOISE.test(line)) return;
      // A registry's or a proxy's URL may hold a password.
      if (last.push(line.slice(0, MAX_LINE_LENGTH).replace(/(?<=\/\/)[^/\s]*@/g, "")) > KEPT_LINES) last.shift();
    });
  child.stdin.end();
  try {
    const { status, signal } = await cancellation.race(child.exited);
    if (status === 0) return undefined;
    await settlesWithin(drained, 1000);
    return last.length > 0 ? last : [signal ? `It was ended by ${signal}.` : `It exited with status ${status}.`];
  } finally {
    await child.end({ force: true });
    for (const output of outputs) output.destroy();
  }
}
