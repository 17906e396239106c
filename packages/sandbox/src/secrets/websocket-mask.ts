import { Transform } from "node:stream";
import type { Substitution } from "./substitution.js";

/** A frame is held whole, since masking changes the length in its header. */
const MAX_FRAME_BYTES = 64 * 2 ** 20;
const MAX_CONTROL_BYTES = 125;
const FINAL = 0x80;
const CONTROL = 0x08;

/** Where the first frame's payload starts and ends (RFC 6455 5.2). With part of a header, the bytes that are needed. */
function boundsOf(bytes: Buffer): { start: number; end: number } {
  const code = bytes[1] ?? 0;
  if (code > 127) throw new Error("the server sent a masked WebSocket frame");
  const start = code === 127 ? 10 : code === 126 ? 4 : 2;
  if (bytes.length < start) return { start, end: start };
  const length = code === 127 ? Number(bytes.readBigUInt64BE(2)) : code === 126 ? bytes.readUInt16BE(2) : code;
  if (length > MAX_FRAME_BYTES) throw new Error("the server sent a WebSocket frame of over 64 MiB");
  return { start, end: start + length };
}

function frameOf(first: number, payload: Buffer): Buffer {
  const { length } = payload;
  const header = Buffer.alloc(length < 126 ? 2 : length < 65_536 ? 4 : 10);
  header.set([first, length < 126 ? length : length < 65_536 ? 126 : 127]);
  if (header.length === 4) header.writeUInt16BE(length, 2);
  if (header.length === 10) header.writeBigUInt64BE(BigInt(length), 2);
  return Buffer.concat([header, payload]);
}

/** Masks secrets in the frames that a WebSocket server sends, also where one is split between fragments. */
export function webSocketMask(substitution: Substitution): Transform {
  const message = substitution.streamMask();
  const masked = (first: number, payload: Buffer): Buffer =>
    first & CONTROL
      ? substitution.streamMask().next(payload, true).subarray(0, MAX_CONTROL_BYTES)
      : message.next(payload, Boolean(first & FINAL));
  let chunks: Buffer[] = [];
  let missing = 0;
  return new Transform({
    transform(chunk: Buffer, _, done) {
      chunks.push(chunk);
      missing -= chunk.length;
      if (missing > 0) return done();
      try {
        for (let rest = Buffer.concat(chunks); ; ) {
          const { start, end } = boundsOf(rest);
          chunks = [rest];
          missing = end - rest.length;
          if (missing > 0) break;
          const first = rest.readUInt8(0);
          this.push(frameOf(first, masked(first, rest.subarray(start, end))));
          rest = rest.subarray(end);
        }
      } catch (error) {
        return done(error as Error);
      }
      done();
    },
  });
}
