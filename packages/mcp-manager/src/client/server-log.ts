import { isoTime } from "@postern/core";
import type { Scrubber } from "@postern/mcp-wire";

export const LOG_STREAMS = ["stderr", "stdout", "log", "gateway"] as const;

type LogStream = (typeof LOG_STREAMS)[number];

export interface LogLine {
  at: string;
  stream: LogStream;
  text: string;
}

const MAX_LINES = 500;
const SHOWN_CHARS = 1000;
/** Far more than is shown, so that a secret is not cut in two before it is scrubbed. */
const KEPT_CHARS = 16_384;

/** A bounded log of one upstream: its output, its MCP log messages, and the gateway's notes about it. */
export class ServerLog {
  readonly #scrubber: () => Scrubber;
  #lines: { at: number; stream: LogStream; text: string }[] = [];

  constructor(scrubber: () => Scrubber) {
    this.#scrubber = scrubber;
  }

  add(stream: LogStream, text: string): void {
    if (text.trim() === "") return;
    // A slice would keep the whole of a huge line alive; a copy does not.
    const kept = text.length > KEPT_CHARS ? Buffer.from(text.slice(0, KEPT_CHARS)).toString() : text;
    if (this.#lines.push({ at: Date.now(), stream, text: kept }) > 2 * MAX_LINES) this.#lines.splice(0, MAX_LINES);
  }

  /** Lines are scrubbed here and not as they are added, so that a flood of output stays cheap. */
  last(count: number = MAX_LINES, only?: LogStream): LogLine[] {
    const lines = only ? this.#lines.filter(({ stream }) => stream === only) : this.#lines;
    return lines.slice(-Math.min(count, MAX_LINES)).map(({ at, stream, text }) => ({
      at: isoTime(at),
      stream,
      text: this.#scrubber().text(text).trimEnd().slice(0, SHOWN_CHARS),
    }));
  }
}
