import { accessSync, constants, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { delimiter, dirname, join, resolve, sep } from "node:path";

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

/** The file that running `command` would execute, found as `execvp` finds it. */
export function findProgram(command: string, path = "/usr/bin:/bin", cwd = "."): string | undefined {
  const folders = command.includes(sep) ? [""] : path.split(delimiter);
  return folders
    .map((folder) => resolve(cwd, folder, command))
    .find((file) => canAccess(file, constants.X_OK) && !isFolder(file));
}

const SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin:/usr/local/bin:/run/current-system/sw/bin";

/** Finds one of the programs that a sandbox is made with. The system's folders come first: a server may write to others. */
export function systemProgram(name: string): string {
  const found = findProgram(name, `${SYSTEM_PATH}${delimiter}${process.env.PATH}`);
  if (found) return found;
  throw new Error(`${name} is not installed`);
}
