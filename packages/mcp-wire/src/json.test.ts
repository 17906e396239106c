import fc from "fast-check";
import { expect, test } from "vitest";
import { canonical, isObject, Json } from "./json.js";

fc.configureGlobal({ seed: 1, numRuns: 150 });

const LIMITS = { maxDepth: 64 };
// The last byte of "à", read alone, is a no-break space.
const awkward = fc.constantFrom(...'"\\{}[]:, \n\0aàé…漢😀\u2028\ufeff', "\ud800");
const string = fc.oneof(fc.string({ unit: awkward, maxLength: 6 }), fc.constantFrom("__proto__", "toJSON", "0"));
const { value, object } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(string, fc.constantFrom(null, true, false, 0, -1.5e-7, 2 ** 60)),
    fc.array(tie("value"), { maxLength: 4 }),
    tie("object"),
  ),
  object: fc.array(fc.tuple(string, tie("value")), { maxLength: 4 }).map(Object.fromEntries),
}));
const indent = fc.constantFrom("", " ", "\r\t");
/** An object, and its `Json`: read from text, or from enough bytes to be held packed. */
const parsed = fc.tuple(object, indent, fc.boolean()).map(([plain, space, large]) => {
  const text = JSON.stringify(plain, null, space);
  return [plain, Json.parse(large ? Buffer.from(text.replace("{", "{".padEnd(16_384))) : text, LIMITS)];
});

const sent = (json) => JSON.stringify(JSON.parse([json.wire].flat().join("")));
const mapDeep = (item, onString, onEntries = (entries) => entries) => {
  if (typeof item === "string") return onString(item);
  const inner = (child) => mapDeep(child, onString, onEntries);
  if (Array.isArray(item)) return item.map(inner);
  if (!isObject(item)) return item;
  return Object.fromEntries(onEntries(Object.entries(item).map(([key, child]) => [onString(key), inner(child)])));
};

function expectToHold(json, plain) {
  const text = JSON.stringify(plain);
  expect([sent(json), JSON.stringify(JSON.parse(json.text))]).toEqual([text, text]);
  expect(json.text).not.toMatch(/[\r\n]/);
  expect([...json.members.keys()]).toEqual(isObject(plain) ? Object.keys(plain) : []);
  expect(json.items).toHaveLength(Array.isArray(plain) ? plain.length : 0);
  for (const [key, child] of [...json.members, ...json.items.entries()]) expectToHold(child, plain[key]);
  expect(JSON.stringify(json.value)).toBe(text);
}

test("a message and all its parts agree with JSON.parse, packed or not", () => {
  fc.assert(fc.property(parsed, ([plain, json]) => expectToHold(json, plain)));
});

test("damaged text is refused exactly when JSON.parse refuses it", () => {
  const outcome = (read) => {
    try {
      return JSON.stringify(read());
    } catch (error) {
      return error instanceof SyntaxError ? "invalid_input" : error.code;
    }
  };
  const property = fc.property(object, fc.nat(), fc.nat(2), awkward, (plain, position, cut, inserted) => {
    const whole = JSON.stringify(plain);
    const at = 1 + (position % (whole.length - 1));
    const text = `${whole.slice(0, at)}${inserted}${whole.slice(at + cut, -1)}}`;
    expect(outcome(() => Json.parse(text, LIMITS).value)).toBe(outcome(() => JSON.parse(text)));
    const bytes = Buffer.from(text.replace("{", "{".padEnd(16_384)));
    expect(outcome(() => Json.parse(bytes, LIMITS).value)).toBe(outcome(() => JSON.parse(bytes.toString())));
  });
  fc.assert(property, { numRuns: 500 });
});

test("a large message is sent on as its bytes, unless they are not UTF-8", () => {
  const bytes = Buffer.from(`{"text":"${"漢".repeat(6000)}"}`);
  expect(bytes.equals(Buffer.concat(Json.parse(bytes, LIMITS).wire))).toBe(true);
  bytes[9] = 0xff;
  expect(Json.parse(bytes, LIMITS).wire).toBe(bytes.toString());
});

test("an error does not quote the text, which may hold a secret", () => {
  expect(() => Json.parse('{"password": hunter2}', LIMITS)).toThrow(/^Invalid JSON( at position \d+)?\.$/);
});

test("Json.of writes what JSON.stringify would", () => {
  const unusual = fc.constantFrom(Array(2), [undefined], { gone: undefined, at: new Date(0) }, Number.NaN);
  fc.assert(fc.property(fc.oneof(value, unusual), (plain) => Json.of(plain).text === JSON.stringify(plain)));
});

test("with replaces, adds and removes members, and leaves the original alone", () => {
  const property = fc.property(
    parsed,
    parsed,
    string,
    value,
    fc.nat(),
    ([plain, json], [otherPlain, other], key, added, pick) => {
      const removed = Object.keys(plain)[pick % 4] ?? "absent";
      const changed = json.with({ other, [removed]: undefined, [key]: added });
      expect(sent(changed)).toBe(JSON.stringify({ ...plain, other: otherPlain, [removed]: undefined, [key]: added }));
      expect(sent(changed.get(key))).toBe(JSON.stringify(added));
      expect(sent(json)).toBe(JSON.stringify(plain));
      expect(json.with(Object.fromEntries(json.members))).toBe(json);
    },
  );
  fc.assert(property);
});

test("mapStrings changes every string and key, and nothing else", () => {
  const change = (text) => `"é${text}\n`;
  const property = fc.property(parsed, ([plain, json]) => {
    expect(sent(json.mapStrings(() => true, change))).toBe(JSON.stringify(mapDeep(plain, change)));
    expect(json.mapStrings(() => false, change)).toBe(json);
  });
  fc.assert(property);
});

test("numbers keep their digits through every change", () => {
  const numbers = "[9007199254740993,1.10,-0,1e400]";
  const json = Json.parse(`{"n":${numbers},"s":"a"}`, LIMITS)
    .with({ t: 1 })
    .mapStrings(
      () => true,
      (text) => text.toUpperCase(),
    );
  expect(canonical(Json.of({ json }))).toBe(`{"json":{"N":${numbers},"S":"A","T":1}}`);
});

test("canonical text keeps the value, whatever its key order, spacing and escapes", () => {
  const property = fc.property(parsed, ([plain, json]) => {
    const reversed = JSON.stringify(mapDeep(plain, String, (entries) => entries.reverse())).replaceAll("é", "\\u00e9");
    expect(canonical(Json.parse(reversed, LIMITS))).toBe(canonical(json));
    expect(JSON.parse(canonical(json))).toEqual(plain);
  });
  fc.assert(property);
});

test("uniqueKeys refuses a key that one object has twice, however it is spelled, and nothing else", () => {
  const strict = { ...LIMITS, uniqueKeys: true };
  const property = fc.property(value, string, (plain, key) => {
    const escaped = key.replace(/[\s\S]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
    const [member, again] = [`${JSON.stringify(key)}:${JSON.stringify(plain)}`, `"${escaped}":0`];
    expect(Json.parse(`[{${member}},{${again}}]`, strict).items).toHaveLength(2);
    expect(() => Json.parse(`[{${member},${again}}]`, strict)).toThrow(`the key "${key}" appears twice`);
    expect(Json.parse(`{${member},${again}}`, LIMITS).get(key).text).toBe("0");
  });
  fc.assert(property);
});

test("the depth limit counts nesting, and not brackets in strings", () => {
  const depthOf = (item) =>
    item && typeof item === "object" ? 1 + Math.max(0, ...Object.values(item).map(depthOf)) : 0;
  const property = fc.property(object, (plain) => {
    const [text, maxDepth] = [JSON.stringify(plain), depthOf(plain)];
    expect(Json.parse(text, { maxDepth }).text).toBe(text);
    expect(() => Json.parse(text, { maxDepth: maxDepth - 1 })).toThrow("limits.message_depth");
  });
  fc.assert(property);
});
