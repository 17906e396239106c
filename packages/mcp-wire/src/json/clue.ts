/** How many bytes are decoded at a time for the pattern to search. */
const WINDOW = 2048;
/** With shorter literals, sampling the bytes saves nothing. */
const MIN_SAMPLED_CHARS = 7;

/** A `\u` escape of a letter, a digit or one of `_.-`. No usual encoder writes one, but JSON allows it. */
const NEEDLESS_ESCAPE = String.raw`\\u00(?:2[deDE]|3\d|[46][1-9a-fA-F]|[57][\daA]|5[fF])`;

/** Fourteen bits. */
function hashOf(word: number): number {
  return Math.imul(word, -0x61c8864f) >>> 18;
}

/** A regular expression's source that matches any of these texts, and prefers the longest. */
export function anyOf(texts: Iterable<string>): string {
  return [...new Set(texts)]
    .sort((a, b) => b.length - a.length)
    .map((text) => text.replace(/[^\w]/g, "\\$&"))
    .join("|");
}

interface ClueOptions {
  /** A regular expression's source, whose every match begins with one of the literals. By default, just those. */
  pattern?: string;
  /** Also matches wherever a needless escape could be hiding a literal. */
  throughEscapes?: boolean;
  /** How many bytes on each side of a match `Json.mapStrings` must show of a long string. */
  reach?: number;
}

/** Short ASCII texts to look for in JSON as it is written. A search of bytes reads only a sample of them. */
export class Clue {
  readonly reach: number;
  readonly #literals: readonly string[];
  readonly #pattern: RegExp;
  readonly #throughEscapes: boolean;
  readonly #shortest: number;
  /** How much the pattern may read around a window. */
  readonly #margin: number;
  /** Marks the hash of every four bytes in a row at the start of a literal. */
  #samples: Uint8Array | undefined;

  constructor(literals: readonly string[], options: ClueOptions = {}) {
    const { pattern = anyOf(literals), throughEscapes = false, reach = WINDOW } = options;
    this.reach = reach;
    this.#literals = literals;
    this.#pattern = new RegExp(throughEscapes ? `${pattern}|${NEEDLESS_ESCAPE}` : pattern, "g");
    this.#throughEscapes = throughEscapes;
    this.#shortest = literals.reduce((least, { length }) => Math.min(least, length), 32);
    this.#margin = 16 + literals.reduce((most, { length }) => Math.max(most, length), 0);
  }

  test(text: string): boolean {
    this.#pattern.lastIndex = 0;
    return this.#pattern.test(text);
  }

  /** Where the first match that starts between `from` and `end` starts, or -1. */
  indexIn(bytes: Buffer, from: number, end: number, hasUnicodeEscape: boolean): number {
    const maySkip = this.#shortest >= MIN_SAMPLED_CHARS && !(this.#throughEscapes && hasUnicodeEscape);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let at = from; at < end; at += WINDOW) {
      if (maySkip) at = this.#skip(view, at, end);
      const first = Math.max(0, at - this.#margin);
      this.#pattern.lastIndex = at - first;
      const match = this.#pattern.exec(bytes.toString("latin1", first, Math.min(end, at + WINDOW + this.#margin)));
      if (match && first + match.index < at + WINDOW) return first + match.index;
    }
    return -1;
  }

  /** The first offset at which a literal may start. The stride is so short that every literal covers a whole sample. */
  #skip(view: DataView, from: number, end: number): number {
    const stride = this.#shortest - 3;
    const samples = this.#samples ?? this.#sampleLiterals(stride);
    for (let at = from | 0, last = (end - 4) | 0; at <= last; at = (at + stride) | 0)
      if (samples[hashOf(view.getInt32(at, true))] !== 0) return Math.max(from, at - stride);
    return end;
  }

  #sampleLiterals(stride: number): Uint8Array {
    this.#samples = new Uint8Array(2 ** 14);
    for (const literal of this.#literals) {
      const bytes = Buffer.from(literal, "latin1");
      for (let at = 0; at < stride; at++) this.#samples[hashOf(bytes.readInt32LE(at))] = 1;
    }
    return this.#samples;
  }
}
