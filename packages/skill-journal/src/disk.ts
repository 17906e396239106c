import type * as fileSystem from "node:fs/promises";
import { dirname, join } from "node:path";
import type { StoredFile } from "./skill-folder.js";

/** The calls by which files are changed. */
export type FileSystem = Pick<typeof fileSystem, "open" | "rename" | "link" | "rm" | "mkdir" | "rmdir">;

/** Hidden, so never taken for a skill; and always the same, so that a crash's leavings can be found. */
const tempFileOf = (file: string): string => join(dirname(file), ".postern-draft");

/** Changes files one whole file at a time, and only reports success once the change would survive a loss of power. */
export class Disk {
  readonly #fs: FileSystem;

  constructor(fs: FileSystem) {
    this.#fs = fs;
  }

  /** Without `replace`, fails if the file exists. */
  async write(root: string, path: string, { bytes, mode }: StoredFile, replace: boolean): Promise<void> {
    const file = join(root, path);
    const temp = tempFileOf(file);
    const firstMade = await this.#fs.mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await this.#fs.rm(temp, { force: true });
    const handle = await this.#fs.open(temp, "wx", mode);
    try {
      await handle.chmod(mode);
      await handle.writeFile(bytes);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await this.#fs[replace ? "rename" : "link"](temp, file);
    await this.#fs.rm(temp, { force: true });
    for (let folder = file; folder !== dirname(firstMade ?? file); ) {
      folder = dirname(folder);
      await this.#sync(folder);
    }
  }

  async remove(root: string, path: string): Promise<void> {
    await this.#fs.rm(join(root, path), { force: true });
    await this.#sync(dirname(join(root, path)));
    await this.tidy(root, path);
  }

  /** Removes a draft of this file, and the folders above it that are left empty. */
  async tidy(root: string, path: string): Promise<void> {
    await this.#fs.rm(tempFileOf(join(root, path)), { force: true });
    for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
      await this.#fs.rmdir(join(root, folder)).catch(() => {});
    }
  }

  async #sync(folder: string): Promise<void> {
    const handle = await this.#fs.open(folder, "r");
    try {
      await handle.sync();
    } finally {
      await handle.close();
    }
  }
}
