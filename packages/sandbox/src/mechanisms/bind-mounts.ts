import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { outerFirst } from "../layout.js";
import { isFolder, isWithin } from "../paths.js";
import type { Confinement } from "./mechanism.js";

export interface BindMount {
  source: string;
  target: string;
  access: "read" | "write" | "device";
}

/** Makes an empty folder or file, on which something can then be mounted. */
function makeMountPoint(path: string, asFolder: boolean): void {
  mkdirSync(asFolder ? path : dirname(path), { recursive: true });
  if (!asFolder && !existsSync(path)) writeFileSync(path, "");
}

/**
 * A folder that is a mount point anywhere in the namespace can't be renamed. These mounts are on a second view of the
 * host, which the new /proc then covers. So the folders themselves stay as they are, and files still move between them.
 */
function pinsOf(folders: readonly string[], cover: string): BindMount[] {
  const innerFirst = folders.toSorted((a, b) => b.length - a.length);
  return [
    { source: "/", target: "/proc", access: "device" },
    ...innerFirst.map((folder): BindMount => ({ source: cover, target: join("/proc", folder), access: "device" })),
  ];
}

/**
 * A layout as bind mounts for a new mount namespace, the first of which is its root. What is hidden is covered by an
 * empty, read-only folder or file. Those, and an isolated layout's root, are made in `scratch`. A new /proc
 * must be mounted after them.
 */
export function bindMountsOf({ layout, cwd, scratch }: Confinement): BindMount[] {
  let made = 0;
  const empty = (asFolder: boolean): string => {
    const path = join(scratch, `empty-${made++}`);
    makeMountPoint(path, asFolder);
    return path;
  };
  const mounts: BindMount[] = [
    layout.isolated
      ? { source: empty(true), target: "/", access: "read" }
      : { source: "/", target: "/", access: "device" },
  ];
  /** Where the host has what the process will find at `path`, if that is in one of the folders made here. */
  const inScratch = (path: string): string | undefined => {
    const { source, target } = mounts.findLast((mount) => isWithin(path, mount.target)) as BindMount;
    return isWithin(source, scratch) ? join(source, path.slice(target.length)) : undefined;
  };
  const prepare = (path: string, make: (at: string) => void): void => {
    const at = inScratch(path);
    if (!at) return;
    mkdirSync(dirname(at), { recursive: true });
    make(at);
  };
  const add = (mount: BindMount): void => {
    prepare(mount.target, (at) => makeMountPoint(at, isFolder(mount.source)));
    mounts.push(mount);
  };

  for (const { path, source = path, access } of outerFirst(layout.places))
    add(
      access === "hidden"
        ? { source: empty(isFolder(path)), target: path, access: "read" }
        : { source, target: path, access },
    );
  for (const [path, text] of Object.entries(layout.files ?? {})) prepare(path, (at) => writeFileSync(at, text));
  for (const [path, target] of Object.entries(layout.links ?? {})) prepare(path, (at) => symlinkSync(target, at));
  for (const folder of ["/proc", cwd]) prepare(folder, (at) => mkdirSync(at, { recursive: true }));
  return layout.pinned.length > 0 ? [...mounts, ...pinsOf(layout.pinned, empty(true))] : mounts;
}
