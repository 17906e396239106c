const MAX_LOOSE_CHUNKS = 1024;

/** Gathers a stream's chunks. Even a tiny Buffer costs 100 bytes of heap, so chunks are merged in batches. */
export class ByteCollector {
  #chunks: Buffer[] = [];
  /** How many leading chunks are merged batches, which are not copied again until the end. */
  #joined = 0;
  #size = 0;

  get size(): number {
    return this.#size;
  }

  add(chunk: Buffer): void {
    this.#size += chunk.length;
    if (this.#chunks.push(chunk) - this.#joined < MAX_LOOSE_CHUNKS) return;
    this.#joined = this.#chunks.push(Buffer.concat(this.#chunks.splice(this.#joined)));
  }

  /** Gives all that was added, and empties the collector. */
  take(): Buffer {
    const chunks = this.#chunks;
    this.#chunks = [];
    this.#joined = this.#size = 0;
    return chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
  }
}
