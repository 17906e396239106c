import { closeSync, constants, existsSync, openSync, readSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { LaunchSpec } from "@postern/mcp-manager/launchers";
import { ancestorsOf, canAccess, findProgram, isFolder, isWithin, realPathOf } from "./paths.js";
import { nodeModulesOf } from "./protected-paths.js";

const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|sh|jar)$/;

/** The words of a script's `#!` line. */
function shebangOf(file: string): string[] {
  if (!canAccess(file, constants.R_OK)) return [];
  const [descriptor, start] = [openSync(file, "r"), Buffer.alloc(256)];
  try {
    readSync(descriptor, start);
    return /^#!(.*)/.exec(start.toString("latin1"))?.[1]?.trim().split(/\s+/) ?? [];
  } finally {
    closeSync(descriptor);
  }
}

/** Folders that hold much besides one program, and so are never taken for a program's own. */
const isShared = (folder: string): boolean =>
  isWithin(homedir(), folder) || folder === join(homedir(), ".local") || dirname(folder) === "/";

/** What an executable or script needs beside itself: its package and dependencies, or the libraries next to its `bin`. */
function installationOf(file: string): string[] {
  const folders = ancestorsOf(file).filter((folder) => !isShared(folder));
  const prefix = basename(dirname(file)) === "bin" ? folders[1] : undefined;
  const isScript = SCRIPT.test(file) || nodeModulesOf(file) !== undefined;
  const manifests = ["package.json", "pyproject.toml"];
  const project =
    isScript && !nodeModulesOf(file)
      ? folders.find((folder) => manifests.some((name) => existsSync(join(folder, name))))
      : undefined;
  return [
    file,
    ...(prefix ? ["bin", "lib", "lib64", "libexec", "ssl", "pyvenv.cfg"].map((name) => join(prefix, name)) : []),
    ...(project ? [project] : []),
    ...(isScript
      ? ancestorsOf(file).flatMap((folder) => [join(folder, "node_modules"), join(folder, "package.json")])
      : []),
  ];
}

/**
 * The paths that make up the program of a command line: the executable, its interpreter, and a script among its
 * arguments. They are given as they are named, so some may be symbolic links or not exist. A file that
 * `isRedirected` is left out.
 */
export function ownProgramOf(
  { command, args, env, cwd }: LaunchSpec,
  isRedirected: (path: string) => boolean,
): string[] {
  const find = (name: string | undefined): string[] =>
    name && findProgram(name, env.PATH, cwd) ? [findProgram(name, env.PATH, cwd) as string] : [];
  const executable = find(command);
  const [first, ...rest] = executable.flatMap(shebangOf);
  const interpreter = first?.endsWith("/env") ? rest.find((word) => !word.startsWith("-")) : first;
  // A package manager's launcher is a shell script that goes on to run Node.
  const node = executable.some(nodeModulesOf) ? find("node") : [];
  const script = args
    .map((arg) => resolve(cwd ?? "", arg))
    .find((path) => SCRIPT.test(path) && realPathOf(path) && !isFolder(path));
  const files = [...executable, ...find(interpreter), ...node, ...(script ? [script] : [])];
  return files
    .filter((file) => !isRedirected(file))
    .flatMap((file) => [...installationOf(file), ...installationOf(realPathOf(file) as string)]);
}
