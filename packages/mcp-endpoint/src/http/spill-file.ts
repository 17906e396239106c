import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A first-in, first-out buffer on disk. It is unlinked as it is opened, so nothing is left even after a crash. */
export class SpillFile {
  readonly #fd: number;
  #written = 0;
  #read = 0;

  constructor() {
    const path = join(tmpdir(), `postern-${randomUUID()}`);
    this.#fd = openSync(path, "wx+", 0o600);
    unlinkSync(path);
  }

  get unread(): number {
    return this.#written - this.#read;
  }

  /** Adds all of the piece, or throws and adds none of it. */
  append(piece: Uint8Array): void {
    if (writeSync(this.#fd, piece, 0, piece.length, this.#written) < piece.length)
      throw new Error(`${tmpdir()} is full`);
    this.#written += piece.length;
  }

  take(size: number): Buffer {
    const bytes = Buffer.allocUnsafe(size);
    if (readSync(this.#fd, bytes, 0, size, this.#read) < size) throw new Error("A spill file was cut short");
    this.#read += size;
    return bytes;
  }

  close(): void {
    closeSync(this.#fd);
  }
}
