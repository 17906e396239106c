/** N-gram lengths in bytes. Trigrams serve short searches; ids need 5-grams, as their trigrams are everywhere. */
const SHORT = 3;
const LONG = 5;
const MAX_PROBES = 20;
const SEEN_BITS = 12;

type Visit = (hash: number) => void;

/** Calls `visit` with the 31-bit hashes of one run of bytes. The case of ASCII letters makes no difference. */
function gramAt(bytes: Uint8Array, start: number, length: number, visit: Visit): void {
  let hash = length;
  for (let at = start; at < start + length; at++)
    hash = Math.imul(hash ^ ((bytes[at] as number) | 0x20), 0x9e3779b1) ^ (hash >>> 13);
  visit(Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 1);
  // A three-byte search has only one trigram, so a second hash cuts its false positives.
  if (length === SHORT) visit(Math.imul(hash ^ (hash >>> 11), 0xc2b2ae35) >>> 1);
}

/** Visits the hash of each n-gram in a text at least once. Logs are repetitive, so a cache skips most repeats. */
export function forGramsOf(bytes: Uint8Array, visit: Visit): void {
  // Each slot holds a 5-gram's last four bytes. Its first byte is XORed into the slot's index, so a hit is exact.
  const seen = new Int32Array(2 ** SEEN_BITS);
  let window = 0;
  for (let end = 1; end <= bytes.length; end++) {
    const first = window >>> 24;
    window = (window << 8) | (bytes[end - 1] as number) | 0x20;
    const place = (Math.imul(window, 0x9e3779b1) >>> (32 - SEEN_BITS)) ^ first;
    if (seen[place] === window) continue;
    seen[place] = window;
    if (end >= SHORT) gramAt(bytes, end - SHORT, SHORT, visit);
    if (end >= LONG) gramAt(bytes, end - LONG, LONG, visit);
  }
}

/** Hashes a sample of `search`'s n-grams. A matching text has them all. Empty if `search` is too short. */
export function probesOf(search: string): number[] {
  const bytes = Buffer.from(search);
  const hashes = new Set<number>();
  for (const length of [LONG, SHORT]) {
    if (hashes.size >= MAX_PROBES / 2) break;
    for (let start = 0; start + length <= bytes.length; start++)
      gramAt(bytes, start, length, (hash) => hashes.add(hash));
  }
  const step = Math.max(1, hashes.size / MAX_PROBES);
  return [...hashes].filter((_, at) => at % step < 1);
}
