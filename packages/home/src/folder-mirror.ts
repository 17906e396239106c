import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";

/** For each path, parents first, a version that changes with every write, even one that restores the old contents. */
type Listing = Map<string, string>;

const FOLDER = "folder ";

/** Keeps a copy of folders that another process is changing. Each pass copies only what differs from the last. */
export class FolderMirror {
  readonly #from: string;
  readonly #to: string;
  readonly #names: readonly string[];
  readonly #copied: Listing = new Map();

  constructor(from: string, to: string, names: readonly string[]) {
    this.#from = from;
    this.#to = to;
    this.#names = names;
  }

  /** Brings the copy up to date. False if something vanished meanwhile. */
  update(): boolean {
    try {
      const listing = this.#list();
      for (const [path, version] of this.#copied) {
        const now = listing.get(path);
        if (now === version || (now?.startsWith(FOLDER) && version.startsWith(FOLDER))) continue;
        rmSync(join(this.#to, path), { recursive: true, force: true });
        this.#copied.delete(path);
      }
      for (const [path, version] of listing) {
        if (this.#copied.get(path) === version) continue;
        const target = join(this.#to, path);
        if (version.startsWith(FOLDER)) mkdirSync(target, { recursive: true, mode: 0o700 });
        else {
          // Record the path before copying, so that the next pass removes a partial copy.
          this.#copied.set(path, "unfinished");
          cpSync(join(this.#from, path), target, { verbatimSymlinks: true, preserveTimestamps: true });
        }
        this.#copied.set(path, version);
      }
      return true;
    } catch (error) {
      return vanished(error);
    }
  }

  /** Whether nothing has changed since `update` began. */
  isCurrent(): boolean {
    try {
      return isDeepStrictEqual(this.#list(), this.#copied);
    } catch (error) {
      return vanished(error);
    }
  }

  /** Links are followed at the top, and kept as links below it. */
  #list(): Listing {
    const listing: Listing = new Map();
    const visit = (path: string, stat: typeof statSync): void => {
      const stats = stat(join(this.#from, path), { bigint: true });
      const isFolder = stats.isDirectory();
      if (!isFolder && !stats.isFile() && !stats.isSymbolicLink()) return;
      listing.set(path, `${isFolder ? FOLDER : ""}${stats.ino} ${stats.ctimeNs} ${stats.size}`);
      if (isFolder) for (const name of readdirSync(join(this.#from, path))) visit(join(path, name), lstatSync);
    };
    for (const name of this.#names) if (existsSync(join(this.#from, name))) visit(name, statSync);
    return listing;
  }
}

function vanished(error: unknown): false {
  if (["ENOENT", "ENOTDIR"].includes(String((error as NodeJS.ErrnoException).code))) return false;
  throw error;
}
