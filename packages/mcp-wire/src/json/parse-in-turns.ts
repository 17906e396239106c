import { Json } from "./json.js";
import type { ParseOptions } from "./read-json.js";

/** Gives a message's value, or throws what `Json.parse` would. */
export type Parsed = () => Json;

/** How long parsing may hold the event loop at a time. */
const TURN_MS = 3;
/** A message up to this size is parsed at once: taking turns would cost more than it saves others. */
const AT_ONCE_BYTES = 2 ** 21;
const STEP_BYTES = 65_536;
/** If more than this is waiting, parsing no longer pauses, so that messages can't pile up without end. */
const MAX_WAITING_BYTES = 2 ** 28;

/** One line for the whole process, since there is one event loop to share. Each step says whether it was the last. */
const line: { size: number; step(): boolean }[] = [];

function takeTurn(): void {
  const until = performance.now() + TURN_MS;
  const isCrowded = (): boolean => line.length > 1 && line.reduce((sum, { size }) => sum + size, 0) > MAX_WAITING_BYTES;
  // What follows a parse takes time too, so a turn ends with one.
  while (line[0] && (performance.now() < until || isCrowded()))
    if (line[0].step() && line.shift() && !isCrowded()) break;
  if (line.length > 0) setImmediate(takeTurn);
}

/** Like `Json.parse`, but a message of several megabytes is read a little at each turn of the event loop. */
export function parseInTurns(bytes: Buffer, options: ParseOptions): Parsed | Promise<Parsed> {
  if (bytes.length <= AT_ONCE_BYTES) return () => Json.parse(bytes, options);
  return new Promise((resolve) => {
    let advance: ReturnType<typeof Json.parseInSteps> | undefined;
    const step = (): boolean => {
      try {
        advance ??= Json.parseInSteps(bytes, options);
        const json = advance(STEP_BYTES);
        if (json) resolve(() => json);
        return json !== undefined;
      } catch (fault) {
        resolve(() => {
          throw fault;
        });
        return true;
      }
    };
    if (line.push({ size: bytes.length, step }) === 1) setImmediate(takeTurn);
  });
}
