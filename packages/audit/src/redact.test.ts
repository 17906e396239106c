import fc from "fast-check";
import { expect, test } from "vitest";
import { redactArguments } from "./redact.js";

fc.configureGlobal({ seed: 1, numRuns: 200 });

const string = fc
  .tuple(fc.constantFrom(...'a"\\\0😀', "token", "://a:b@"), fc.constantFrom(1, 255, 3000))
  .map(([unit, times]) => unit.repeat(times));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    string,
    fc.jsonValue({ maxDepth: 1 }),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(string, tie("value"), { maxKeys: 4 }),
  ),
}));

test("arguments of any size and shape are stored as valid, bounded JSON", () => {
  const extreme = fc.constantFrom(
    JSON.stringify(Array(5000).fill([])),
    `[${"9".repeat(9000)}]`,
    `${'{"a":'.repeat(250)}"${"x".repeat(3000)}"${',"b":1}'.repeat(250)}`,
  );
  const property = fc.property(
    fc.oneof({ arbitrary: value.map((each) => JSON.stringify(each)), weight: 9 }, extreme),
    (text) => {
      const stored = redactArguments(text);
      expect(() => JSON.parse(stored)).not.toThrow();
      expect(stored.length).toBeLessThan(8192);
    },
  );
  fc.assert(property);
});

test("a secret is taken out wherever it stands, known by its field or by its look", () => {
  const secret = "MARKER".repeat(4);
  const named = fc
    .constantFrom("password", "apiKey", "X-Api-Key", "access_token", "Authorization", "pwd")
    .chain((name) => fc.constantFrom({ [name]: secret }, { [name]: [{ inner: secret }] }));
  const recognisable = fc
    .tuple(fc.nat(300), fc.constantFrom("pst_", "ghp_", "Bearer ", "https://example.com/?key=", "postgres://user:"))
    .map(([before, start]) => `${" ".repeat(before)}${start}${secret}@host`);
  const property = fc.property(fc.oneof(named, recognisable), value, fc.boolean(), (holder, other, escaped) => {
    const text = JSON.stringify({ list: [holder, other] });
    expect(redactArguments(escaped ? text.replace(/p(?=[asw])/g, "\\u0070") : text)).not.toContain("MARKER");
  });
  fc.assert(property);
});

test("ordinary arguments are stored as they came", () => {
  const text = '{"id":9007199254740993,"max_tokens":5,"key":"colour","author":"Ann","url":"https://example.com/?q=1"}';
  expect(redactArguments(text)).toBe(text);
});
