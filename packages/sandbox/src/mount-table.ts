import { existsSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { isWithin, realPathOf } from "./paths.js";

export interface Mount {
  device: string;
  /** The folder of the device's file system that is mounted. */
  root: string;
  path: string;
  options: string[];
}

const MOUNT_INFO = "/proc/self/mountinfo";

const unescaped = (field: string): string =>
  field.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));

/** This process's mounts, the outer ones first. Only Linux lists any. */
export function mountTable(): Mount[] {
  const lines = existsSync(MOUNT_INFO) ? readFileSync(MOUNT_INFO, "utf8").trim().split("\n") : [];
  return lines
    .map((line) => {
      const [, , device = "", root = "", path = "", options = ""] = line.split(" ").map(unescaped);
      return { device, root, path, options: options.split(",") };
    })
    .sort((a, b) => a.path.length - b.path.length);
}

export const mountOf = (path: string, mounts: readonly Mount[]): Mount | undefined =>
  mounts.findLast((mount) => isWithin(path, mount.path));

/** The other paths at which the same file or folder is found, because its file system is mounted more than once. */
export function aliasesOf(path: string, mounts: readonly Mount[]): string[] {
  const own = mountOf(path, mounts);
  if (!own) return [];
  const onDevice = join(own.root, relative(own.path, path));
  return mounts
    .filter((mount) => mount.device === own.device && isWithin(onDevice, mount.root))
    .map((mount) => join(mount.path, relative(mount.root, onDevice)))
    .filter((alias) => alias !== path && realPathOf(alias) === alias && statSync(alias).ino === statSync(path).ino);
}
