import { invalidJson } from "../json-errors.js";
import { UNLIMITED } from "../json-scan.js";

export const PAUSED = -1;

// A state machine checks a string four bytes at a step, so escapes cost no more than plain text.

const [OTHER, CONTROL, QUOTE, BACKSLASH, U, ESCAPABLE, ESCAPABLE_HEX, HEX] = [0, 1, 2, 3, 4, 5, 6, 7];
const CLASSES = {
  '"': QUOTE,
  "\\": BACKSLASH,
  u: U,
  "/nrt": ESCAPABLE,
  bf: ESCAPABLE_HEX,
  "0123456789acdeABCDEF": HEX,
};

enum State {
  Plain = 0,
  Escaped = 1,
  /** The states 4 to 7 await the four digits of `\uXXXX`. */
  InHex = 4,
  /** These two end the string. The index of the byte that ended it, 0 to 3, is added. */
  Closed = 8,
  Invalid = 12,
}

/** The classes of two bytes, in three bits each. */
const PAIRS = new Uint8Array(2 ** 16);
/** The next state, by the classes of four bytes and the present state. */
const STEPS = new Uint8Array(2 ** 15);

function step(state: number, kind: number): number {
  if (kind === CONTROL) return State.Invalid;
  if (state === State.Plain) return kind === QUOTE ? State.Closed : kind === BACKSLASH ? State.Escaped : State.Plain;
  if (state === State.Escaped)
    return kind === U ? State.InHex : kind === OTHER || kind === HEX ? State.Invalid : State.Plain;
  return kind >= ESCAPABLE_HEX ? (state + 1) % 8 : State.Invalid;
}

function fillTables(): void {
  const classes = new Uint8Array(256).fill(CONTROL, 0, 0x20);
  for (const [chars, kind] of Object.entries(CLASSES)) for (const char of chars) classes[char.charCodeAt(0)] = kind;
  for (let pair = 0; pair < PAIRS.length; pair++)
    PAIRS[pair] = (classes[pair & 255] as number) | ((classes[pair >> 8] as number) << 3);
  for (let entry = 0; entry < STEPS.length; entry++) {
    let state = entry & 7;
    for (let index = 0; index < 4 && state < State.Closed; index++) {
      state = step(state, (entry >> (3 * index + 3)) & 7);
      if (state >= State.Closed) state += index;
    }
    STEPS[entry] = state;
  }
}

/** The state after the four bytes of a word. */
const after = (pairs: Uint8Array, steps: Uint8Array, state: number, word: number): number =>
  steps[((pairs[word & 0xffff] as number) << 3) | ((pairs[word >>> 16] as number) << 9) | state] as number;

/** Checks the JSON strings in some bytes, and finds their ends. */
export class StringScanner {
  readonly #bytes: Buffer;
  readonly #view: DataView;
  readonly #length: number;
  #statesSeen = 0;
  #pausedAt = 0;
  #pausedState = 0;

  constructor(bytes: Buffer) {
    if (PAIRS[0] === 0) fillTables();
    this.#bytes = bytes;
    this.#length = bytes.length;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Whether any string so far had a `\u` escape. */
  get sawUnicodeEscape(): boolean {
    return (this.#statesSeen & State.InHex) !== 0;
  }

  /** The offset just past the string whose opening quote is at `start`. Throws if it is malformed. */
  endOf(start: number): number {
    return this.#scan(start + 1, State.Plain, UNLIMITED);
  }

  /** As `endOf`, but gives `PAUSED` if the string goes on past the offset `until`. */
  endOrPause(start: number, until: number): number {
    return this.#scan(start + 1, State.Plain, until);
  }

  /** Reads about `count` more bytes of the string in which it paused. */
  resume(count: number): number {
    return this.#scan(this.#pausedAt, this.#pausedState, this.#pausedAt + count);
  }

  #scan(from: number, fromState: number, until: number): number {
    const view = this.#view;
    const last = Math.min(until, this.#length - 4);
    const pairs = PAIRS;
    const steps = STEPS;
    let seen = 0;
    let state = fromState;
    let at = from;
    // `| 0` spares V8 a check for overflow at each step.
    for (; at <= last; at = (at + 4) | 0) {
      state = after(pairs, steps, state, view.getInt32(at, true));
      if (state >= State.Closed) return this.#end(at, state, seen);
      seen |= state;
    }
    if (at + 4 <= this.#length) return this.#pause(at, state, seen);
    return this.#end(at, after(pairs, steps, state, this.#lastBytes(at)), seen);
  }

  #end(at: number, state: number, seen: number): number {
    if (state >= State.Invalid) throw invalidJson(at + state - State.Invalid);
    this.#statesSeen |= seen;
    return at + state - State.Closed + 1;
  }

  #pause(at: number, state: number, seen: number): number {
    this.#pausedAt = at;
    this.#pausedState = state;
    this.#statesSeen |= seen;
    return PAUSED;
  }

  /** Padded with NULs, which no string may hold. */
  #lastBytes(at: number): number {
    return at < this.#length ? this.#bytes.readUIntLE(at, this.#length - at) : 0;
  }
}
