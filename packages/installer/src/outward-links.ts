import { readdir, readlink, realpath, unlink } from "node:fs/promises";
import { join, sep } from "node:path";

/** The symbolic links below a folder, each with its target as it is written. */
export async function linksIn(folder: string, found = new Map<string, string>()): Promise<Map<string, string>> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) found.set(path, await readlink(path));
    else if (entry.isDirectory()) await linksIn(path, found);
  }
  return found;
}

/**
 * Deletes the links that lead out of `folder` (a real path) or nowhere, but for those in `trusted`. The sandbox
 * follows links to find a server's own program, so a package could otherwise choose what it is shown.
 */
export async function removeOutwardLinks(folder: string, trusted: ReadonlyMap<string, string>): Promise<void> {
  for (const [link, target] of await linksIn(folder)) {
    const end = await realpath(link).catch(() => "");
    if (trusted.get(link) !== target && !end.startsWith(folder + sep)) await unlink(link);
  }
}
