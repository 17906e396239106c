import { listed, PosternError } from "@postern/core";
import { formatPackage, type PackageName } from "@postern/mcp-manager/operations";

/** The program of a package that is its server: the one asked for, the only one, or the one named as the package is. */
export function chooseProgram(pinned: PackageName, programs: readonly string[], asked: string | undefined): string {
  const ownName = pinned.name.replace(/^@.*\/|\[.*/g, "");
  const chosen = asked ?? (programs.length === 1 ? programs[0] : ownName);
  if (chosen !== undefined && programs.includes(chosen)) return chosen;
  const fault =
    programs.length === 0
      ? "has no program to run, so it may be a library and not a server."
      : `has ${asked ? "no such program" : "several programs"}. Choose its command from: ${listed(programs)}. On a command line, give --command.`;
  throw new PosternError("invalid_input", `${formatPackage(pinned)} ${fault}`);
}
