import fc from "fast-check";

const { POSTERN_FUZZ_RUNS, POSTERN_FUZZ_SEED } = process.env;

/** Checks a property on the same few cases each time, unless the environment asks for more, or for others. */
export function fuzz<Values>(property: fc.IRawProperty<Values>, runs = 100): void | Promise<void> {
  return fc.assert(property, { seed: Number(POSTERN_FUZZ_SEED ?? 1), numRuns: Number(POSTERN_FUZZ_RUNS ?? runs) });
}

/** The bytes of a text after a few cuts, repeats, and insertions of `tokens` or of any byte. */
export function damaged(texts: fc.Arbitrary<string>, tokens: string[]): fc.Arbitrary<Buffer> {
  const inserted = fc.oneof(
    { arbitrary: fc.constantFrom("", ...tokens).map((token) => Buffer.from(token)), weight: 4 },
    { arbitrary: fc.nat(255).map((byte) => Buffer.of(byte)), weight: 1 },
  );
  const edit = fc.tuple(fc.nat(), fc.constantFrom(0, 0, 1, 2, -1, -5), inserted);
  return fc.tuple(texts, fc.array(edit, { maxLength: 3 })).map(([text, edits]) =>
    edits.reduce((bytes, [position, cut, insert]) => {
      const at = position % (bytes.length + 1);
      return Buffer.concat([bytes.subarray(0, at), insert, bytes.subarray(Math.max(0, at + cut))]);
    }, Buffer.from(text)),
  );
}
