import { once } from "node:events";
import { PassThrough } from "node:stream";
import { LineReader } from "@postern/mcp-wire";
import { expect, test } from "vitest";
import { readPaced } from "./paced-lines.js";

test("a flood of lines is read whole and in order, a few in each turn of the event loop", async () => {
  const sent = Array.from({ length: 5000 }, (_, at) => String(at));
  const [read, perTurn] = [[], [0]];
  const line = (bytes) => {
    read.push(bytes.toString());
    perTurn[perTurn.length - 1]++;
  };
  const stream = new PassThrough();
  const count = () => stream.readableEnded || (perTurn.push(0) && setImmediate(count));
  count();
  readPaced(stream, new LineReader({ maxBytes: () => 100, line, oversized() {} }));
  await once(stream.end(`${sent.join("\n")}\n`), "end");

  expect(read).toEqual(sent);
  expect(Math.max(...perTurn)).toBeLessThanOrEqual(128);
});
