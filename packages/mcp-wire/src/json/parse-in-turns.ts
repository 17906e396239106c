import { Json } from "./json.js";
import type { ParseOptions } from "./read-json.js";
import { type Steps, Turns } from "./turns.js";

/** Gives a message's value, or throws what `Json.parse` would. */
export type Parsed = () => Json;

const STEP_BYTES = 65_536;

/** One for the whole process, since there is one event loop to share. */
const parsing = new Turns();

function* parse(bytes: Buffer, options: ParseOptions): Steps<Parsed> {
  try {
    for (const advance = Json.parseInSteps(bytes, options); ; yield) {
      const json = advance(STEP_BYTES);
      if (json) return () => json;
    }
  } catch (fault) {
    return () => {
      throw fault;
    };
  }
}

/** Like `Json.parse`, but a very long message, or one of a crowd, is read a little at each turn of the event loop. */
export function parseInTurns(bytes: Buffer, options: ParseOptions): Parsed | Promise<Parsed> {
  if (parsing.admits(bytes.length)) return () => Json.parse(bytes, options);
  return parsing.run(bytes.length, parse(bytes, options));
}
