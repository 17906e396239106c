import { cpSync, existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** What belongs to a running process, or is installed again when it is missing. It is never backed up or restored. */
export const RUNTIME_FILE =
  /^(?:postern\.(?:sock|token|lock|state|running)|children(?:\.new)?|installed-servers(?:\.partial-\w+)?)$/;
export const DATABASE_FILE = /^postern\.db(?:-wal|-shm|-journal|\.copied)?$/;
/** After a key rotation that was cut short, the key in force is `secret.key.next`. */
export const KEY_FILES = ["secret.key", "secret.key.next"];

/** A server may leave a socket or a pipe in its folder, and delete a file at any time. */
function holdsData(path: string): boolean {
  const entry = lstatSync(path, { throwIfNoEntry: false });
  return entry !== undefined && !entry.isSocket() && !entry.isFIFO();
}

/** Copies those of the named entries that exist. Links are followed at the top, and kept as links below it. */
export function copyEntries(from: string, to: string, names: string[]): void {
  for (const name of names.filter((each) => existsSync(join(from, each))))
    cpSync(realpathSync(join(from, name)), realPath(join(to, name)), {
      recursive: true,
      filter: holdsData,
      verbatimSymlinks: true,
      preserveTimestamps: true,
    });
}

/** Like `realpath`, but the end of the path need not exist. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}
