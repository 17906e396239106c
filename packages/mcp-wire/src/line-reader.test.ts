import { damaged, fuzz } from "@postern/testkit/fuzz";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LineReader, replyIdAtEdges } from "./line-reader.js";

const chunkSizes = fc.array(fc.integer({ min: 1, max: 700 }), { minLength: 1 });

function read(text, sizes, maxBytes) {
  const seen = [];
  const reader = new LineReader({
    maxBytes: () => maxBytes,
    line: (bytes) => seen.push(bytes.toString()),
    oversized: (head, tail) => seen.push({ id: replyIdAtEdges(head, tail) }),
  });
  const bytes = Buffer.from(text);
  for (let at = 0, turn = 0; at < bytes.length; at += sizes[turn++ % sizes.length]) {
    reader.feed(bytes.subarray(at, at + sizes[turn % sizes.length]));
  }
  reader.flush();
  return seen;
}

test("under any chunking, lines come whole and in order, and one past the limit is dropped alone", () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom(..."a é😀\r"), maxLength: 12 }));
  const property = fc.property(lines, chunkSizes, fc.integer({ min: 4, max: 20 }), (written, sizes, maxBytes) => {
    const kept = written.map((line) => (Buffer.byteLength(line) <= maxBytes ? line : { id: undefined }));
    expect(read([...written, "last"].join("\n"), sizes, maxBytes)).toEqual([...kept, "last"]);
  });
  fuzz(property);
});

test("an oversized reply's id is found in any order of members, and a request's is not taken for one", () => {
  const large = { id: 1, text: "é".repeat(600), inner: { text: "", id: 2 } };
  const order = fc.shuffledSubarray([0, 1, 2], { minLength: 3 });
  const property = fc.property(
    order,
    fc.constantFrom("result", "error", "params"),
    fc.nat(),
    chunkSizes,
    (positions, kind, id, sizes) => {
      const members = Object.entries({ jsonrpc: "2.0", id, [kind]: large });
      const line = JSON.stringify(Object.fromEntries(positions.map((at) => members[at])));
      expect(read(`${line}\r\n`, sizes, 512)).toEqual([{ id: kind === "params" ? undefined : id }]);
    },
  );
  fuzz(property);
});

test("a line that comes a byte at a time is whole, and so is the next", () => {
  const line = Array.from({ length: 1500 }, (_, at) => at).join();
  expect(read(`${line}\n${line}\n${line}!\nlast`, [1], line.length)).toEqual([line, line, { id: undefined }, "last"]);
});

test("an id that is found at the edges of a damaged message is the message's own", () => {
  const inner = '{"id":1,"text":",\\"id\\":2}","id":3}';
  const messages = fc.constantFrom(
    `{"jsonrpc":"2.0","id":47,"result":${inner}}`,
    `{"error":${inner},"id":47,"jsonrpc":"2.0"}`,
    `{"result":${inner},"jsonrpc":"2.0","id":47}`,
    `{"jsonrpc":"2.0","result":${inner}}`,
  );
  const property = fc.property(damaged(messages, [...'"\\{}[], \t\r0.e-']), (bytes) => {
    const text = bytes.toString();
    const found = replyIdAtEdges(text, text);
    try {
      if (found !== undefined) expect(found).toBe(JSON.parse(text).id);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
  });
  fuzz(property, 500);
});
