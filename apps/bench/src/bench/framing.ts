import type { IncomingMessage } from "node:http";
import type { Readable, Writable } from "node:stream";

const NEWLINE = 0x0a;

/** Gives each line as the chunks that it came in. */
export function onChunkedLines(stream: Readable, receive: (chunks: Buffer[]) => void): void {
  const unfinished: Buffer[] = [];
  stream.on("data", (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      unfinished.push(chunk.subarray(start, end));
      receive(unfinished.splice(0));
      start = end + 1;
    }
    if (start < chunk.length) unfinished.push(chunk.subarray(start));
  });
}

export function onLines(stream: Readable, receive: (line: string) => void): void {
  onChunkedLines(stream, (chunks) => receive(String(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks))));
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
