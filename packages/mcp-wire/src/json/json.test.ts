import { damaged, fuzz } from "@postern/testkit/fuzz";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MessageScan } from "./bytes/message-scan.js";
import { canonical } from "./canonical.js";
import { bytesOf, isObject, Json } from "./json.js";
import { parseExactly } from "./parse-exactly.js";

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
/** An object, and its `Json`: read from text, or from enough bytes to be held as bytes. */
const parsed = fc.tuple(object, indent, fc.boolean()).map(([plain, space, large]) => {
  const text = JSON.stringify(plain, null, space);
  return [plain, Json.parse(large ? Buffer.from(text.replace("{", "{".padEnd(16_384))) : text, LIMITS)];
});

const bytesSent = (json) => Buffer.concat([json.wire].flat().map(bytesOf));
const sent = (json) => JSON.stringify(parseExactly(bytesSent(json).toString()));
const mapDeep = (item, onString, onEntries = (entries) => entries) => {
  if (typeof item === "string") return onString(item);
  const inner = (child) => mapDeep(child, onString, onEntries);
  if (Array.isArray(item)) return item.map(inner);
  if (!isObject(item)) return item;
  return Object.fromEntries(onEntries(Object.entries(item).map(([key, child]) => [onString(key), inner(child)])));
};

function expectToHold(json, plain) {
  const text = JSON.stringify(plain);
  expect([sent(json), JSON.stringify(parseExactly(json.text))]).toEqual([text, text]);
  expect(json.text).not.toMatch(/[\r\n]/);
  expect([...json.members.keys()]).toEqual(isObject(plain) ? Object.keys(plain) : []);
  expect(json.items).toHaveLength(Array.isArray(plain) ? plain.length : 0);
  for (const [key, child] of [...json.members, ...json.items.entries()]) expectToHold(child, plain[key]);
  expect(JSON.stringify(json.value)).toBe(text);
}

test("a message and all its parts agree with JSON.parse, large or not", () => {
  fuzz(fc.property(parsed, ([plain, json]) => expectToHold(json, plain)));
});

const TOKENS = [...'"\\{}[]:, \t\r\n\v\f\0\x7f\xa0\u2028\ufeff01-+.eEuà', "\\u00e9", "true", "null", "{}", '"":0,'];
const damagedJson = damaged(
  fc.tuple(fc.oneof(object, value), indent).map(([plain, space]) => JSON.stringify(plain, null, space)),
  TOKENS,
);
const enlarged = (bytes) => Buffer.concat([bytes.subarray(0, 1), Buffer.alloc(16_384, " "), bytes.subarray(1)]);

function outcome(read) {
  try {
    return JSON.stringify(read());
  } catch (error) {
    return error instanceof SyntaxError ? "invalid_input" : error.code;
  }
}

test("damaged bytes and text are refused exactly when JSON.parse refuses them, and else mean the same", () => {
  const property = fc.property(damagedJson, (bytes) => {
    for (const input of [bytes, bytes.toString(), enlarged(bytes), enlarged(bytes).toString()]) {
      const expected = outcome(() => parseExactly(input.toString().replace(/^\ufeff/, "")));
      expect(outcome(() => Json.parse(input, LIMITS).value)).toBe(expected);
      expect(outcome(() => parseExactly(sent(Json.parse(input, LIMITS))))).toBe(expected);
      if (expected !== "invalid_input") expect(/[\r\n]/.test(Json.parse(input, LIMITS).text)).toBe(false);
      expect(outcome(() => rebuilt(Json.parse(input, LIMITS)))).toBe(expected);
    }
  });
  const rebuilt = (json) => {
    if (json.isArray) return json.items.map(rebuilt);
    return json.isObject
      ? Object.fromEntries([...json.members].map(([key, part]) => [key, rebuilt(part)]))
      : json.value;
  };
  fuzz(property, 500);
});

test.each(["{}\v", "\f{}", "\xa0{}", "{}\u2028", "{}\ufeff", " \ufeff{}"])("%j is not JSON", (text) => {
  expect(() => Json.parse(text, LIMITS)).toThrow("Invalid JSON");
});

test("the check that builds nothing accepts exactly what JSON.parse does", () => {
  const numbers = damaged(fc.constantFrom("-0.10e+12", "[10,2E3]", '"\\u00e9\\/"'), TOKENS);
  const property = fc.property(fc.oneof(damagedJson, numbers), (bytes) => {
    const text = bytes.toString();
    const bounds = { ...LIMITS, maxValues: 1000, relayed: true, uniqueKeys: false };
    expect(outcome(() => void new MessageScan(Buffer.from(text), bounds).advance(2 ** 20))).toBe(
      outcome(() => void JSON.parse(text.replace(/^\ufeff/, ""))),
    );
  });
  fuzz(property, 1000);
});

test("the limit on values is exact, and spares only the structured content of a large reply", () => {
  const countOf = (item) =>
    Object.values(isObject(item) || Array.isArray(item) ? item : []).reduce((sum, child) => sum + countOf(child), 1);
  const property = fc.property(value, value, indent, (structuredContent, other, space) => {
    const message = {
      result: { other: { structuredContent: other }, structuredContent },
      params: { structuredContent: other },
    };
    const text = JSON.stringify(message, null, space);
    for (const [input, maxValues, uniqueKeys] of [
      [text, countOf(message), true],
      [enlarged(Buffer.from(text)), countOf(message), true],
      [enlarged(Buffer.from(text)), countOf(message) - countOf(structuredContent) + 1, false],
    ]) {
      const json = Json.parse(input, { ...LIMITS, maxValues, uniqueKeys });
      expect(sent(json.get("params"))).toBe(JSON.stringify(message.params));
      expect(sent(json)).toBe(JSON.stringify(message));
      expect(() => Json.parse(input, { ...LIMITS, maxValues: maxValues - 1, uniqueKeys })).toThrow(
        "limits.message_values",
      );
    }
  });
  fuzz(property);
});

test("structured content that is spared the count is still held to the depth limit", () => {
  const reply = enlarged(Buffer.from('{"result":{"structuredContent":[0,0,0,0,0,0,[[]]]}}'));
  expect(Json.parse(reply, { maxDepth: 5, maxValues: 3 }).isObject).toBe(true);
  expect(() => Json.parse(reply, { maxDepth: 4, maxValues: 3 })).toThrow("limits.message_depth");
});

test("a large message's pieces are its text, through changes at any depth", () => {
  const large = fc.tuple(string, fc.constantFrom(0, 8190, 16_384)).map(([text, length]) => text + "é".repeat(length));
  const member = fc.oneof(value, large, fc.record({ before: value, large, after: value }));
  const message = fc.array(fc.tuple(string, member), { maxLength: 3 }).map(Object.fromEntries);
  const space = fc.constantFrom("", " ", "\t ", "\r\n");
  const property = fc.property(message, message, space, string, member, (inner, outer, gap, key, added) => {
    const text = JSON.stringify({ ...outer, inner }, null, " ").replaceAll("\n", gap);
    const json = Json.parse(Buffer.from(text + gap), LIMITS);
    const changed = json.with({ inner: json.get("inner").with({ [key]: added }) }).with({ again: json });
    for (const part of [json, changed, ...changed.members.values(), ...changed.get("inner").members.values()]) {
      const bytes = bytesSent(part);
      expect(bytes.equals(Buffer.from(part.text))).toBe(true);
    }
    expect(sent(changed)).toBe(
      JSON.stringify({ ...outer, inner: { ...inner, [key]: added }, again: { ...outer, inner } }),
    );
  });
  fuzz(property, 60);
});

test("a part weighs as much as the message that it keeps alive, and values weigh more than their text", () => {
  const part = (rest) => Json.parse(`{"part":{},"rest":${rest}}`, LIMITS).get("part").with({ more: 1 });
  expect(part(`"${"x".repeat(3000)}"`).weight).toBeGreaterThan(3000);
  expect(part(`"漢${"x".repeat(20_000)}"`).weight).toBeGreaterThan(80_000);
  expect(part(`[${Array(1000).fill("{}")}]`).weight).toBeGreaterThan(60_000);
});

test("a large message is sent on as its bytes, unless they are not UTF-8", () => {
  const bytes = Buffer.from(`{"text":"${"漢".repeat(6000)}"}`);
  expect(bytes.equals(bytesSent(Json.parse(bytes, LIMITS)))).toBe(true);
  bytes[9] = 0xff;
  expect(Buffer.from(bytes.toString()).equals(bytesSent(Json.parse(bytes, LIMITS)))).toBe(true);
});

test("a key with an escape is not taken for an earlier key that looks like its text", () => {
  const strict = { ...LIMITS, uniqueKeys: true };
  const earlier = Json.parse(String.raw`{"a":1,"\\u00":2}`, strict).value;
  const json = Json.parse(String.raw`{"a":1,"\u0070ath":2}`, strict);
  expect([earlier, json.value, json.keys]).toEqual([{ a: 1, "\\u00": 2 }, { a: 1, path: 2 }, ["a", "path"]]);
  expect(() => Json.parse(String.raw`{"a":1,"\u0070ath":2,"path":3}`, strict)).toThrow("appears twice");
});

test("an error does not quote the text, which may hold a secret", () => {
  expect(() => Json.parse('{"password": hunter2}', LIMITS)).toThrow(/^Invalid JSON( at position \d+)?\.$/);
});

test("Json.of writes what JSON.stringify would", () => {
  const unusual = fc.constantFrom(Array(2), [undefined], { gone: undefined, at: new Date(0) }, Number.NaN);
  fuzz(fc.property(fc.oneof(value, unusual), (plain) => Json.of(plain).text === JSON.stringify(plain)));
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
  fuzz(property);
});

test("mapStrings changes every string and key, and nothing else", () => {
  const change = (text) => `"é${text}\n`;
  const property = fc.property(parsed, ([plain, json]) => {
    expect(sent(json.mapStrings(() => true, change))).toBe(JSON.stringify(mapDeep(plain, change)));
    expect(json.mapStrings(() => false, change)).toBe(json);
  });
  fuzz(property);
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
    expect(parseExactly(canonical(json))).toEqual(plain);
  });
  fuzz(property);
});

test("canonical text never changes, for approvals and pins hold it", () => {
  const plainly = (json) => {
    if (json.isArray) return `[${json.items.map(plainly)}]`;
    if (!json.isObject) return json.text.startsWith('"') ? JSON.stringify(json.value) : json.text;
    return `{${[...json.members].map(([key, member]) => `${JSON.stringify(key)}:${plainly(member)}`).sort()}}`;
  };
  const property = fc.property(damagedJson, (bytes) => {
    if (outcome(() => parseExactly(bytes.toString())) === "invalid_input") return;
    const json = Json.parse(bytes, LIMITS);
    expect(canonical(json)).toBe(plainly(json));
  });
  fuzz(property, 500);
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
  fuzz(property);
});

test("the depth limit counts nesting, and not brackets in strings", () => {
  const depthOf = (item) =>
    item && typeof item === "object" ? 1 + Math.max(0, ...Object.values(item).map(depthOf)) : 0;
  const property = fc.property(object, (plain) => {
    const [text, maxDepth] = [JSON.stringify(plain), depthOf(plain)];
    expect(Json.parse(text, { maxDepth }).text).toBe(text);
    expect(() => Json.parse(text, { maxDepth: maxDepth - 1 })).toThrow("limits.message_depth");
  });
  fuzz(property);
});
