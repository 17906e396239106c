/** Work that can be paused at each `yield`. */
export type Steps<Result> = Generator<void, Result, void>;

/** How long one line may hold the event loop at a time. */
const TURN_MS = 3;
/** Work on this few bytes never waits. */
const SMALL_BYTES = 65_536;
/** In each turn of the event loop, work on this many bytes is done at once: pausing would cost more than it saves. */
export const AT_ONCE_BYTES: number = 2 ** 21;
/** If more than this is waiting in a line, its work no longer pauses, so that messages can't pile up without end. */
const MAX_WAITING_BYTES = 2 ** 28;

/** `step` says whether it was the last. */
type Line = { size: number; step(): boolean }[];

function takeTurn(line: Line): void {
  const until = performance.now() + TURN_MS;
  const isCrowded = (): boolean => line.length > 1 && line.reduce((sum, { size }) => sum + size, 0) > MAX_WAITING_BYTES;
  // What follows a piece of work takes time too, so a turn ends with one.
  while (line[0] && (performance.now() < until || isCrowded()))
    if (line[0].step() && line.shift() && !isCrowded()) break;
  if (line.length > 0) setImmediate(takeTurn, line);
}

/** Shares the event loop between one kind of work on large messages and everything else. */
export class Turns {
  /** Two lines, so that a message of one megabyte does not wait behind a crowd of much longer ones. */
  readonly #short: Line = [];
  readonly #long: Line = [];
  #bytesThisTurn = 0;

  /** Whether work on this many bytes may be done at once. If so, it is counted against this turn. */
  admits(size: number): boolean {
    if (size <= SMALL_BYTES) return true;
    if (this.#short.length > 0 || this.#bytesThisTurn + size > AT_ONCE_BYTES) return false;
    if (this.#bytesThisTurn === 0) setImmediate(() => (this.#bytesThisTurn = 0));
    this.#bytesThisTurn += size;
    return true;
  }

  /** Does the work a little at each turn, after the work of like size that came before it. */
  run<Result>(size: number, steps: Steps<Result>): Promise<Result> {
    const line = size > AT_ONCE_BYTES ? this.#long : this.#short;
    return new Promise((resolve, reject) => {
      const step = (): boolean => {
        try {
          const { done, value } = steps.next();
          if (done) resolve(value);
          return done === true;
        } catch (fault) {
          reject(fault);
          return true;
        }
      };
      if (line.push({ size, step }) === 1) setImmediate(takeTurn, line);
    });
  }
}

/** Does all the steps without a pause. */
export function atOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}
