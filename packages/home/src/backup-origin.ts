import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { realPath } from "./files.js";
import type { Home } from "./layout.js";

/** A backup's record of the home that it was taken from, and when. It is not restored. */
export const ORIGIN_FILE = "postern.origin";

const originSchema = z.object({ home: z.string(), taken_at: z.number() });

export function writeOrigin(backup: Home, home: Home): void {
  const origin: z.input<typeof originSchema> = { home: realPath(home.root), taken_at: Date.now() };
  writeFileSync(join(backup.root, ORIGIN_FILE), JSON.stringify(origin), { mode: 0o600 });
}

function originOf(folder: string): z.output<typeof originSchema> | undefined {
  try {
    return originSchema.parse(JSON.parse(readFileSync(join(folder, ORIGIN_FILE), "utf8")));
  } catch {
    return undefined; // Not a backup, or one that does not record its origin.
  }
}

function foldersBeside({ root }: Home): string[] {
  try {
    return readdirSync(dirname(root)).map((name) => join(dirname(root), name));
  } catch {
    return []; // The folder above may not be listed by this user.
  }
}

/** Where a later state of a backup's gateway may be: its home, then its later backups beside this one, newest first. */
export function successorsOf(backup: Home): string[] {
  const origin = originOf(backup.root);
  if (!origin) return [];
  const later = foldersBeside(backup).flatMap((folder) => {
    const other = originOf(folder);
    return other?.home === origin.home && other.taken_at > origin.taken_at ? [{ folder, at: other.taken_at }] : [];
  });
  return [origin.home, ...later.sort((one, other) => other.at - one.at).map(({ folder }) => folder)];
}
