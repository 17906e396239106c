import type { IncomingMessage } from "node:http";
import type { Readable, Writable } from "node:stream";

const NEWLINE = 0x0a;

export function onLines(stream: Readable, receive: (line: string) => void): void {
  let unfinished: Buffer[] = [];
  stream.on("data", (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      if (unfinished.length === 0) receive(chunk.toString("utf8", start, end));
      else {
        const line = Buffer.concat([...unfinished, chunk.subarray(start, end)]);
        unfinished = [];
        receive(line.toString());
      }
      start = end + 1;
    }
    if (start < chunk.length) unfinished.push(chunk.subarray(start));
  });
}

export function onBody(request: IncomingMessage, receive: (body: string) => void): void {
  const chunks: Buffer[] = [];
  request.on("data", (chunk: Buffer) => chunks.push(chunk));
  request.on("end", () => receive(Buffer.concat(chunks).toString()));
}

/** Writes made in one turn of the event loop share a system call. */
export function writeBatched(stream: Writable, data: string | Buffer): void {
  if (stream.writableCorked === 0) {
    stream.cork();
    setImmediate(() => stream.uncork());
  }
  stream.write(data);
}
