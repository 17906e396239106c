import { accessSync, constants, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve, sep } from "node:path";

/** Whether `path` is `folder`, or lies inside it. Both must be absolute and normalised. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** The folders above a path, nearest first, without the root. */
export function ancestorsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === dirname(parent) ? [] : [parent, ...ancestorsOf(parent)];
}

/** A path with its symbolic links resolved. Undefined if it names nothing. */
export function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

export const isFolder = (path: string): boolean => canAccess(path, constants.F_OK) && statSync(path).isDirectory();

/** The symbolic links that are followed on the way to an absolute path, each with its target. */
export function linksOnTheWayTo(path: string): [link: string, target: string][] {
  const real = realPathOf(path);
  if (real === undefined || real === path) return [];
  const link = [path, ...ancestorsOf(path)].findLast((each) => lstatSync(each).isSymbolicLink());
  if (!link) return [];
  const target = readlinkSync(link);
  return [[link, target], ...linksOnTheWayTo(join(resolve(dirname(link), target), path.slice(link.length)))];
}

export function canAccess(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

/** The paths, less any that lies inside another. */
export function outermost(paths: readonly string[]): string[] {
  const distinct = [...new Set(paths)];
  return distinct.filter((path) => !distinct.some((other) => other !== path && isWithin(path, other)));
}

/** Like `resolve`, but `..` leads out of a link's target, as it does for the kernel. */
function resolveThroughLinks(...parts: string[]): string {
  const path = parts.filter(Boolean).reduce((base, part) => (isAbsolute(part) ? part : base + sep + part), ".");
  const folder = path.split(sep).includes("..") && realPathOf(dirname(path));
  return folder ? join(folder, basename(path)) : resolve(path);
}

/** The files that `execvp` would try for `command`, in order. */
export function candidatesFor(command: string, path = "/usr/bin:/bin", cwd = "."): string[] {
  const folders = command.includes(sep) ? [""] : path.split(delimiter);
  return folders.map((folder) => resolveThroughLinks(cwd, folder, command));
}

/** The file that running `command` would execute. */
export function findProgram(command: string, path?: string, cwd?: string): string | undefined {
  return candidatesFor(command, path, cwd).find((file) => canAccess(file, constants.X_OK) && !isFolder(file));
}

const SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin:/usr/local/bin:/run/current-system/sw/bin";

/** Finds one of the programs that a sandbox is made with. The system's folders come first: a server may write to others. */
export function systemProgram(name: string): string {
  const found = findProgram(name, `${SYSTEM_PATH}${delimiter}${process.env.PATH}`);
  if (found) return found;
  throw new Error(`${name} is not installed`);
}
