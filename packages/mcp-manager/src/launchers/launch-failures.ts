import { statSync } from "node:fs";
import { PosternError } from "@postern/core";
import { programOf } from "./program-name.js";

/** The error for a command that can't be started. `code` is the system's, such as ENOENT. */
export function commandFailure(command: string, code: string | undefined): PosternError {
  const program = programOf(command);
  const hint = program === command ? "" : '. Give the program alone as "command", and its arguments as "args"';
  const why = code === "ENOENT" ? `was not found${hint}` : `can't be run (${code})`;
  return new PosternError("upstream_failed", `the command "${program}" ${why}`);
}

/** Throws for a missing working folder, which Node would blame on the command. */
export function checkCwd(cwd: string | undefined): void {
  if (cwd !== undefined && !statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new PosternError("upstream_failed", `its cwd "${cwd}" is not a folder`);
}
