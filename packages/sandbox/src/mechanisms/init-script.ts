import { shellWord } from "@postern/core";
import { systemProgram } from "../paths.js";

/**
 * A shell script for the first process of a pid namespace, whose exit kills all the others. It runs `prefix` and its
 * own arguments, and reaps orphans. After a SIGTERM it waits for the rest too: a server behind `npx` or a shell is
 * still in its handler when those have died.
 */
export function initScript(prefix = ""): string {
  return [
    "trap 'stopping=1' TERM",
    // The shell's own reports, such as "Killed", stay out of the server's log.
    "exec 9>&2 2>/dev/null",
    `(exec ${prefix} "$@" 2>&9 9>&-)`,
    "status=$?",
    // Signal 0 only asks whether the namespace has another process.
    `while [ "$stopping" ] && kill -0 -1; do ${shellWord(systemProgram("sleep"))} 0.02; done`,
    "exit $status",
  ].join("; ");
}
