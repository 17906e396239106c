import { Char } from "../char.js";
import { repeatsKey } from "../json-errors.js";
import { unquote } from "../json-scan.js";

/** Up to this many keys of an object are told apart by their hashes, without being decoded. */
const MAX_HASHED = 32;

/** Refuses a key that its object already has, however either is spelled. Objects are known by their depth. */
export class UniqueKeys {
  readonly #bytes: Buffer;
  /** For each depth, the hash, start and end of each key so far. */
  readonly #hashed: Int32Array[] = [];
  readonly #counts: number[] = [];
  /** Takes over for an object with many keys, an escape in one, or two with the same hash. */
  readonly #decoded: (Set<string> | undefined)[] = [];

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  /** Begins an object or array, in place of the last one at that depth. */
  open(depth: number): void {
    if (depth === this.#hashed.length) this.#hashed.push(new Int32Array(3 * MAX_HASHED));
    this.#counts[depth] = 0;
    this.#decoded[depth] = undefined;
  }

  /** `start` and `end` enclose the key's quotes. */
  add(depth: number, start: number, end: number): void {
    let decoded = this.#decoded[depth];
    if (!decoded) {
      if (this.#addHash(depth, start, end)) return;
      const hashed = this.#hashed[depth] as Int32Array;
      decoded = this.#decoded[depth] = new Set();
      for (let at = 0; at < (this.#counts[depth] as number); at += 3)
        decoded.add(this.#decode(hashed[at + 1] as number, hashed[at + 2] as number));
    }
    const key = this.#decode(start, end);
    if (decoded.size === decoded.add(key).size) throw repeatsKey(key);
  }

  /** False if hashes can't show that the key is new. */
  #addHash(depth: number, start: number, end: number): boolean {
    const bytes = this.#bytes;
    const hashed = this.#hashed[depth] as Int32Array;
    const count = this.#counts[depth] as number;
    if (count === hashed.length) return false;
    let hash = 0;
    for (let at = start + 1; at < end - 1; at++) {
      const byte = bytes[at] as number;
      if (byte === Char.Backslash) return false;
      hash = (Math.imul(hash, 131) + byte) | 0;
    }
    for (let at = 0; at < count; at += 3) if (hashed[at] === hash) return false;
    hashed[count] = hash;
    hashed[count + 1] = start;
    hashed[count + 2] = end;
    this.#counts[depth] = count + 3;
    return true;
  }

  #decode(start: number, end: number): string {
    return unquote(this.#bytes.toString("utf8", start, end));
  }
}
