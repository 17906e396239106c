import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { promisify } from "node:util";
import { systemProgram } from "./paths.js";

/** Removes a launch's folder, even if its process has made parts read-only, as Go does its cache. Never rejects. */
export async function removeScratch(folder: string): Promise<void> {
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  await remove()
    .catch(() => promisify(execFile)(systemProgram("chmod"), ["-R", "u+rwx", folder]).finally(remove))
    // The next gateway tries again.
    .catch(() => {});
}
