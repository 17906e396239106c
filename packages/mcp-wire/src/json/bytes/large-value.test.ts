import { damaged, fuzz } from "@postern/testkit/fuzz";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LineReader } from "../../line-reader.js";
import { Scrubber } from "../../secrets/scrubber.js";
import { Clue } from "../clue.js";
import { Json, joined } from "../json.js";
import { parseExactly } from "../parse-exactly.js";
import { parseInTurns } from "../parse-in-turns.js";
import { StringScanner } from "./string-scanner.js";

const LIMITS = { maxDepth: 64 };
const SECRET = "ghp_Zq81/xT4é+vB7nM2kL0";
const short = fc.string({ unit: fc.constantFrom(...'"\\u0{]:, \n\0aé漢😀', SECRET, "uri"), maxLength: 5 });
const filler = fc.constantFrom("x", "é", "😀", "\\", '"\n', "\x01a").map((unit) => unit.repeat(9000 / unit.length));
const long = fc.tuple(short, filler, short, filler, short).map((parts) => parts.join(""));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(short, long, fc.constantFrom(null, -1.5e-7)),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.array(fc.tuple(short, tie("value")), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));
const escaped = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
/** As JavaScript, Python and a perverse encoder would write it. */
const encoder = fc.constantFrom(
  (plain) => JSON.stringify(plain),
  (plain) => JSON.stringify(plain, null, 1).replace(/[^\0-~]/g, escaped),
  (plain) => JSON.stringify(plain).replace(/[Z_M]/g, escaped),
);
const message = fc.tuple(value, long, value, encoder).map(([first, text, last, encode]) => {
  const plain = { first, text, last };
  return [plain, Json.parse(Buffer.from(encode(plain)), LIMITS)];
});

const sent = (json) => JSON.stringify(parseExactly(joined(json.wire).toString()));
function rebuilt(json) {
  if (json.isArray) return json.items.map(rebuilt);
  return json.isObject ? Object.fromEntries([...json.members].map(([key, part]) => [key, rebuilt(part)])) : json.value;
}

test("a string's bytes are accepted exactly when JSON.parse accepts them, at any alignment", () => {
  const units = [...'"\\/bfnrtu09aAfFgG \t\x7f', "\\u", "\\u00e9", "é"];
  const property = fc.property(fc.string({ unit: fc.constantFrom(...units), maxLength: 10 }), (inner) => {
    const bytes = Buffer.from(`"${inner}"`);
    const succeeds = (work) => {
      try {
        return work();
      } catch {
        return false;
      }
    };
    const scanner = new StringScanner(bytes);
    const isValid = succeeds(() => typeof JSON.parse(bytes.toString()) === "string");
    expect(succeeds(() => scanner.endOf(0) === bytes.length)).toBe(isValid);
    if (isValid) expect(scanner.sawUnicodeEscape).toBe(inner.replaceAll("\\\\", "").includes("\\u"));
  });
  fuzz(property, 5000);
});

test("large values at any depth are read, moved and sent as JSON.parse would have them", () => {
  const property = fc.property(message, ([plain, json]) => {
    expect(JSON.stringify(rebuilt(json))).toBe(JSON.stringify(plain));
    expect(json.byteLength).toBe(Buffer.byteLength(json.text));
    const moved = Json.of([json.with({ text: undefined, again: { text: json.get("text") } }), json.get("last")]);
    const expected = [{ ...plain, text: undefined, again: { text: plain.text } }, plain.last];
    expect([sent(moved), JSON.stringify(rebuilt(moved))]).toEqual(Array(2).fill(JSON.stringify(expected)));
    if (json.text.includes('"uri":')) expect(json.mentionsKey("uri")).toBe(true);
    if (!json.text.includes('"uri"')) expect(json.mentionsKey("uri")).toBe(false);
  });
  fuzz(property, 60);
});

test("a secret in bytes is replaced wherever it would be in text, however it is escaped", () => {
  const scrubber = new Scrubber([SECRET]);
  const property = fc.property(message, ([plain, json]) => {
    const expected = JSON.stringify(parseExactly(JSON.stringify(plain).replaceAll(SECRET, "[redacted]")));
    const scrubbed = scrubber.json(json);
    expect([sent(scrubbed), JSON.stringify(rebuilt(scrubbed))]).toEqual([expected, expected]);
    expect(sent(scrubber.json(Json.trusted(json.text)))).toBe(expected);
    expect(scrubbed === json).toBe(!expected.includes("[redacted]"));
  });
  fuzz(property, 100);
});

test("secrets at any distance from each other in one long string are all replaced", () => {
  const scrubber = new Scrubber([SECRET, "postgres", "12345678901"]);
  const gaps = fc.array(fc.nat(9000), { minLength: 6, maxLength: 12 });
  const property = fc.property(gaps, fc.constantFrom("é ", '\\"', " "), (lengths, unit) => {
    const text = (secret, word) =>
      lengths.map((length) => `${unit.repeat(length)} ${secret}\npassword=${word}\n`).join("") + " ".repeat(17_000);
    const json = Json.parse(Buffer.from(JSON.stringify([12345678901, text(SECRET, "postgres")])), LIMITS);
    expect(sent(scrubber.json(json)) === JSON.stringify([12345678901, text("[redacted]", "[redacted]")])).toBe(true);
  });
  fuzz(property, 30);
});

test("a clue is found in bytes at any offset, and not outside the range", () => {
  const literals = fc.array(fc.string({ unit: fc.constantFrom(..."ab["), minLength: 5, maxLength: 40 }), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.property(literals, fc.nat(5000), fc.nat(40), (sought, offset, from) => {
    const text = `${"abc[".repeat(offset).slice(0, offset)}${sought[0]}`;
    const found = sought.map((literal) => text.indexOf(literal, from)).filter((at) => at !== -1);
    const bytes = Buffer.from(text + sought[0]);
    expect(new Clue(sought).indexIn(bytes, from, text.length, false)).toBe(found.length > 0 ? Math.min(...found) : -1);
  });
  fuzz(property, 1000);
});

test("a scan in steps of any size comes to the same end, and refuses the same repeated keys as a parse of text", () => {
  const keys = fc.array(fc.constantFrom('"a"', '"\\u0061"', '"é"', '"\\u00e9"', '"b"', '"aƒ"', '"c"'), {
    maxLength: 3,
  });
  const object = (names, inner) => `{${names.map((name) => `${name}:${inner}`)}}`;
  const text = fc.tuple(keys, keys, fc.nat(40)).map(([outer, inner, more]) => {
    const numbered = Array.from({ length: more }, (_, at) => `"k${at}"`);
    return object([...outer.slice(0, 1), ...numbered, ...outer.slice(1)], `[${object(inner, "1")},{}]`);
  });
  const outcome = (read) => {
    try {
      return read().text;
    } catch (error) {
      return error.code;
    }
  };
  const property = fc.property(fc.oneof(text, damaged(text, [...'{}[],:"'])), fc.nat(50), (given, step) => {
    const bytes = Buffer.concat([Buffer.from(given), Buffer.alloc(16_384, " ")]);
    const strict = { ...LIMITS, uniqueKeys: true };
    const expected = outcome(() => Json.parse(bytes.toString(), strict));
    const inSteps = () => {
      for (const advance = Json.parseInSteps(bytes, strict); ; ) {
        const json = advance(step + 1);
        if (json) return json;
      }
    };
    expect(outcome(inSteps)).toBe(expected);
  });
  fuzz(property, 500);
});

test("a scan that pauses inside strings finds the same values, and the secrets behind escapes", () => {
  const scrubber = new Scrubber([SECRET]);
  const property = fc.property(message, fc.integer({ min: 1, max: 50 }), ([plain, whole], step) => {
    const advance = Json.parseInSteps(Buffer.from(whole.text), { ...LIMITS, uniqueKeys: true });
    let [json, steps] = [advance(step), 1];
    for (; !json; steps++) json = advance(step);
    expect(steps).toBeGreaterThan(100);
    expect(JSON.stringify(rebuilt(json)) === JSON.stringify(plain)).toBe(true);
    expect([json.weight, scrubber.json(json).text === scrubber.json(whole).text]).toEqual([whole.weight, true]);
  });
  fuzz(property, 25);
});

test("an array's batches are its items", () => {
  const property = fc.property(fc.array(value, { maxLength: 8 }), fc.nat(900), encoder, (some, times, encode) => {
    const rows = Array.from({ length: times }, (_, at) => ({ at, text: `é,]"${"漢".repeat(at % 90)}` }));
    const json = Json.parse(Buffer.from(encode([...some, ...rows, ...some]).padEnd(16_384)), LIMITS);
    const textsOf = (items) => items.map(({ text }) => text).join("\n");
    expect(textsOf([...json.batches()].flatMap(({ items }) => items)) === textsOf(json.items)).toBe(true);
  });
  fuzz(property, 25);
});

test("long messages are parsed in the order that they came, while the event loop turns", async () => {
  const bytes = (last) => Buffer.from(`[${"0,".repeat(1_100_000)}${last}]`);
  const order = [];
  const parses = ["1", "x"].map(async (last) => {
    const parsed = await parseInTurns(bytes(last), { ...LIMITS, maxValues: 2e6 });
    order.push(last);
    return parsed;
  });
  setImmediate(() => order.push("other"));
  const [valid, invalid] = await Promise.all(parses);
  expect(order).toEqual(["other", "1", "x"]);
  expect(valid().byteLength).toBe(2_200_003);
  expect(invalid).toThrow("Invalid JSON at position 2200001");
});

test("a crowd of shorter messages takes turns too, and neither they nor a small one wait for a long one", async () => {
  const order = [];
  const parse = async (name, size) => {
    await parseInTurns(Buffer.from(`"${"x".repeat(size)}"`), LIMITS);
    order.push(name);
  };
  setImmediate(() => order.push("other"));
  const crowd = [parse("long", 3e6), parse("long", 3e6), parse("long", 3e6), parse("a", 2e6), parse("b", 120_000)];
  await Promise.all([...crowd, parse("small", 20_000)]);
  expect(order.filter((name) => name !== "long")).toEqual(["a", "small", "other", "b"]);
  expect(order.at(-1)).toBe("long");
});

test("any bytes in a long string, in any chunks, mean what they do to JSON.parse, less the secret", () => {
  const scrubber = new Scrubber([SECRET]);
  const notUtf8 = ["ff", "c3", "c080", "eda080", "f09f98", "f4908080", "e25c6e"].map((hex) => Buffer.from(hex, "hex"));
  const spelled = [SECRET, SECRET.replace("/", "\\/"), SECRET.replace(/./g, escaped), SECRET.slice(0, 12)];
  const escapes = ["\\ud83d", "\\ude00", "\\ud83d\\ude00", "\\\\", '\\"', "\\u0000", '","', "\\ud8", "\t"];
  const unit = fc.constantFrom(...notUtf8, ...[...spelled, ...escapes, "😀"].map((text) => Buffer.from(text)));
  const run = fc.tuple(unit, fc.constantFrom(1, 1, 1, 700)).map(([bytes, times]) => Array(times).fill(bytes));
  const property = fc.property(fc.array(run, { maxLength: 6 }), fc.integer({ min: 7, max: 999 }), (runs, size) => {
    const line = Buffer.concat([Buffer.from(`["${"x".repeat(16_384)}`), ...runs.flat(), Buffer.from('"]\n')]);
    const read = [];
    const reader = new LineReader({ maxBytes: () => 2 ** 20, line: (bytes) => read.push(bytes), oversized() {} });
    for (let at = 0; at < line.length; at += size) reader.feed(line.subarray(at, at + size));
    let expected: string[];
    try {
      expected = JSON.parse(line.toString()).map((text) => text.replaceAll(SECRET, "[redacted]"));
    } catch {
      return void expect(() => Json.parse(read[0], LIMITS)).toThrow("Invalid JSON");
    }
    const wire = Buffer.from(joined(scrubber.json(Json.parse(read[0], LIMITS)).wire));
    const strictly = new TextDecoder("utf-8", { fatal: true }).decode(wire);
    expect(JSON.stringify(JSON.parse(strictly)) === JSON.stringify(expected)).toBe(true);
  });
  fuzz(property, 300);
});

test.each([false, true])("bytes are held to the same depth as text, with uniqueKeys %s", (uniqueKeys) => {
  const nested = (pairs, inner) => Buffer.from(`${'{"[":['.repeat(pairs)}${inner}${"]}".repeat(pairs)}`.padEnd(16_384));
  expect(Json.parse(nested(32, '"[{"'), { ...LIMITS, uniqueKeys }).isObject).toBe(true);
  for (const inner of ["[]", "{}"])
    expect(() => Json.parse(nested(32, inner), { ...LIMITS, uniqueKeys })).toThrow("message_depth");
});

test("an abridged text is JSON that keeps every member of an object, and the start of what is long", () => {
  const rows = Array.from({ length: 9000 }, (_, id) => ({ id, name: "é,]" }));
  const property = fc.property(long, fc.nat(300), (text, maxBytes) => {
    const json = Json.parse(Buffer.from(JSON.stringify({ text, inner: { rows }, path: "a.txt" })), LIMITS);
    const abridged = JSON.parse(json.abridged(maxBytes + 100));
    expect(text.startsWith(abridged.text) && abridged.text.length > 10).toBe(true);
    expect(abridged.inner.rows).toEqual([...rows.slice(0, abridged.inner.rows.length - 1), "…"]);
    expect([abridged.inner.rows.length < 20, abridged.path]).toEqual([true, "a.txt"]);
  });
  fuzz(property, 20);
});
