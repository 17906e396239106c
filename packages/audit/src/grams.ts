/** Short grams serve short searches. Long ones tell ids apart, whose every short gram is in every stretch of the log. */
const SHORT = 3;
const LONG = 5;
const MOST_PROBES = 20;

/** Calls `visit` with 31-bit hashes of each run of so many bytes. The case of ASCII letters makes no difference. */
function eachGram(bytes: Uint8Array, length: number, visit: (hash: number) => void): void {
  for (let start = 0; start + length <= bytes.length; start++) {
    let hash = length;
    for (let at = start; at < start + length; at++)
      hash = Math.imul(hash ^ ((bytes[at] as number) | 0x20), 0x9e3779b1) ^ (hash >>> 13);
    visit(Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 1);
    // The shortest search has one gram, and one hash would rule out too little.
    if (length === SHORT) visit(Math.imul(hash ^ (hash >>> 11), 0xc2b2ae35) >>> 1);
  }
}

export function forGramsOf(bytes: Uint8Array, visit: (hash: number) => void): void {
  eachGram(bytes, SHORT, visit);
  eachGram(bytes, LONG, visit);
}

/** Some grams that any text with `search` in it must have, from all along it. None if it is too short. */
export function probesOf(search: string): number[] {
  const bytes = Buffer.from(search);
  const hashes = new Set<number>();
  for (const length of [LONG, SHORT])
    if (hashes.size < MOST_PROBES / 2) eachGram(bytes, length, (hash) => hashes.add(hash));
  const step = Math.max(1, hashes.size / MOST_PROBES);
  return [...hashes].filter((_, at) => at % step < 1);
}
