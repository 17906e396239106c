import type { Readable } from "node:stream";
import type { LineReader } from "@postern/mcp-wire";

/** A few milliseconds of work at most, however short the lines. */
const LINES_PER_TURN = 64;

/** Feeds a stream to a line reader, yielding to the event loop regularly so that a flood can't block other calls. */
export function readPaced(stream: Readable, reader: LineReader): void {
  let yieldAt = LINES_PER_TURN;
  stream.on("data", (chunk: Buffer) => {
    const rest = reader.feed(chunk, yieldAt);
    if (reader.lines < yieldAt) return;
    yieldAt = reader.lines + LINES_PER_TURN;
    stream.pause();
    if (rest) stream.unshift(rest);
    setImmediate(() => stream.resume());
  });
}
