import { execFileSync } from "node:child_process";
import { Json } from "@postern/mcp-wire";
import { describe, expect, test } from "vitest";
import { Condition } from "../src/conditions/condition.js";
import { Facts } from "../src/conditions/facts.js";
import { KEY } from "./fixture.js";

const TOOL = { name: "renamed", names: ["own"], effects: ["write"], trust: "ours", dangerous: false } as const;
const STEPS = 2_000_000;

/** `args` is a value, or JSON text. */
function answer(when: string, args: unknown = {}, now = "2030-07-01T22:30:00Z") {
  const json = typeof args === "string" ? Json.trusted(args) : Json.of(args);
  return new Condition(when).test(new Facts({ ...KEY, groups: ["ops"] }, TOOL, json, true, new Date(now)), STEPS);
}

/** Each input with what `when` makes of it as `args.x`: true, false, or "fails". */
function answers(when: string, expected: Record<string, boolean | "fails">) {
  const of = (x: string) => answer(when, { x });
  const got = Object.keys(expected).map((x) => [x, typeof of(x) === "string" ? "fails" : of(x)]);
  expect(Object.fromEntries(got)).toEqual(expected);
}

const failing = (...inputs: string[]) => Object.fromEntries(inputs.map((input) => [input, "fails" as const]));

test("a condition sees nested arguments, the tool under its own name, the caller and its taint", () => {
  const args = { order: { lines: [{ n: 1 }, { n: 5 }], note: null }, s: " Ab,c " };
  for (const when of [
    "args.order.lines.exists(line, line.n > 4) && !args.order.lines.all(line, line.n > 4)",
    "args.order.lines.map(l, l.n * 2) == [2, 10] && args.order.lines.map(l, l.n > 1, l.n) == [5]",
    "args.order.lines.filter(l, l.n == 1) == [{'n': 1.0}] && args.order.lines.exists_one(args, args.n == 5)",
    "args['order'].lines[1].n == 5 && args.order.note == null && has(args.order.note) && !has(args.nothing)",
    "args.all(key, key in ['order', 's']) && 's' in args && size(args) == 2 && size('é😀') == 2",
    "args.s.trim().lowerAscii().split(',') == ['ab', 'c'] && ['a', 'b'].join('-').upperAscii() == 'A-B'",
    "args.s.contains('b,') && args.s.substring(1, 3) == 'Ab' && args.s.matches('(?i)^ ab') && '\\u212a'.lowerAscii() != 'k'",
    "type(args.s) == string && type(args.order.lines) == list && (args.s > ' ' ? 'a' + 'b' : '') == 'ab'",
    "tool.name == 'own' && 'write' in tool.effects && tool.server == '' && !tool.dangerous",
    "caller.name == 'ide' && 'ops' in caller.groups && !has(caller.user) && tainted",
  ])
    expect(answer(when, args), when).toBe(true);
});

describe("numbers", () => {
  test.each(["150", "150.0", "1.5e2"])("are the same whether written as integers or not: %s", (n) => {
    for (const when of [
      "args.n == 150 && args.n == 150.0 && args.n != 150.5 && 1 == 1.0",
      "args.n > 100 && args.n > 149.5 && args.n <= 150.0 && -args.n < -149",
      "args.n in [1, 150] && args.n in [150.0] && args.n in [0.5, 150] && !(args.n in [15])",
      "args.n + 0.5 == 150.5 && args.n * 2 - 1.0 == 299 && args.n / 100 == 1.5 && args.n % 100.0 == 50",
      "type(args.n) == int && type(args.n) == double && string(args.n) == '150' && [0, 1][args.n - 149] == 1",
    ])
      expect(answer(when, `{"n":${n}}`), when).toBe(true);
  });

  test("keep their decimal sums, and every digit of a large integer", () => {
    expect(answer("args.a + 0.2 == 0.3 && args.b * 100 == 1999", { a: 0.1, b: 19.99 })).toBe(true);
    const when =
      "args.a[0].id == 9007199254740993 && args.a[0].id != 9007199254740992.0 && args.a[0].id - 1.0 == 9007199254740992";
    for (const id of ["9007199254740993", "9007199254740993.0", "9.007199254740993e15", "90071992547409930e-1"])
      expect(answer(when, `{"a":[{"id":${id}}]}`), id).toBe(true);
    expect(answer("args.n > 100", '{"n":1e999}')).toBe(true);
  });

  test("are not made of strings unless that is asked for, and then only of decimal ones", () => {
    for (const when of [
      "args.x > 100",
      "args.x <= 100",
      "args.x == 150",
      "args.x != 150",
      "args.x in [150]",
      "args.x * 1 > 1",
    ])
      expect(answer(when, { x: "150" }), when).toMatch(/a string/);
    answers("double(args.x) > 100", { "150": true, "99.5": false, ...failing("", "NaN", "0x10", " 1", "1,000") });
    expect(answer("args.x / 0 > 1", { x: 1 })).toContain("divides by zero");
  });
});

test("a failure says where and why without quoting a value, and counts only if it could change the answer", () => {
  expect(answer("args.a.b == 1", { a: {} })).toBe("`args.a.b` is missing");
  expect(answer("args.force == true", { force: "s3cret" })).toBe("`args.force == true` compares a string and a bool");
  expect(answer("args.a", { a: "yes" })).toBe("it gave a string, not true or false");
  expect(answer("args.a.all(c, c == 'y')", { a: "y" })).toContain("needs a list");
  expect(answer("args.owner == caller.user", { owner: "" })).toContain("is missing");
  expect(
    ["args.no || true", "args.no && false", "args.no || false", "!(args.no && true)"].map((when) => answer(when)),
  ).toEqual([true, false, "`args.no` is missing", "`args.no` is missing"]);
  expect(answer("args.a.all(n, n < 5)", { a: [1, "2"] })).toContain("compares");
  expect(answer("args.a.all(n, n < 5)", { a: ["2", 9] })).toBe(false);
});

test("arguments named like an object's built-ins are ordinary, and a key that is given in two cases fails", () => {
  const when = "args.constructor == 'c' && args.__proto__.admin && args['a'].constructor == 1 && !has(args.admin)";
  for (const big of ["1", "9007199254740993"])
    expect(answer(when, `{"constructor":"c","__proto__":{"admin":true},"a":{"constructor":1},"n":${big}}`)).toBe(true);
  expect(answer("has(args.constructor) || 'toString' in args || has(args.__proto__)")).toBe(false);
  expect(answer("args.path == '/a'", { path: "/a", PATH: "/etc" })).toContain("another case");
  const large = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`k${at}`, at]));
  expect(answer("args.all(key, args[key] >= 0)", large)).toBe(true);
  expect(answer("args.k1 == 1", { ...large, K1: 2 })).toContain("another case");
  expect(answer("has(args.bcc)", { Bcc: "x" })).toContain("another case");
  expect(answer("has(args.task)", { "taſ\u212a": "x" })).toContain("another case");
});

test.each([
  ["args.a >", "column 9: Unexpected token"],
  ["args.a > 1 &&\n  arg.b", "line 2, column 3: Unknown variable: arg. A condition sees args"],
  ["tool.nam == 'a'", "column 6: No such key: nam"],
  ["true && inside(args.a, '/')", "column 9: found no matching overload for 'inside"],
  ["caller.name == 1", "column 1: no such overload"],
  ["size(args.a)", "it must be true or false"],
  ["args.a.matches('(?=a)')", "needs an RE2 pattern"],
  ["args.a.matches(args.b)", "column 16: matches() needs its argument written out"],
  ["now.getHours('Mars/Olympus') > 1", "needs a time zone"],
  ["within(args.a, '~/docs')", "a leading ~"],
  ["now < timestamp('2030-02-30T00:00:00Z')", "column 7: `timestamp('2030-02-30T00:00:00Z')` needs a time"],
  ["bytes(args.a).size() > 1", "bytes() is not available"],
])("a bad condition is refused with its position: %s", (when, message) => {
  expect(() => new Condition(when)).toThrow(message);
});

test("a condition's work is bounded, and running out is never taken for an answer", () => {
  expect(answer("args.s.matches('^(a+)+$')", { s: `${"a".repeat(5000)}!` })).toBe(false);
  const list = Array.from({ length: 100_000 }, (_, at) => at);
  expect(answer("args.list.all(n, n >= 0)", { list })).toBe(true);
  for (const when of [
    "args.list.all(a, args.list.all(b, a >= 0)) || true",
    "args.list.exists(a, args.s.contains('b'))",
    "args.list.map(a, args.list + args.list).size() > 0",
    "args.list.exists(a, a.missing)",
    "args.s.matches('a[ab]{200}c')",
  ])
    expect(answer(when, { list, s: "a".repeat(100_000) }), when).toContain("limits.condition_steps");
});

test("within sees through dots and a shared prefix, and fails on what servers read differently", () => {
  for (const folder of ["/srv/book", "/srv//book/"])
    answers(`within(args.x, '${folder}')`, {
      "/srv/book": true,
      "/srv/book/": true,
      "//srv/./book/a/../b c.md": true,
      "/srv/book/..hidden": true,
      "/srv/bookkeeping/a": false,
      "/srv/book/../secret": false,
      "/srv/book/a/../..": false,
      "/../../etc": false,
      ...failing("", "a.md", "../book/a", "~/a", "file:///srv/book/a", "C:/srv/book", "/srv/book/..\\x"),
      ...failing(
        "/srv/book/a\0",
        "/srv/book/%2E%2e/x",
        "/srv/book/.. ",
        '/srv/book/.."',
        "/srv/BOOK/a",
        `/${"\u0301\u0323".repeat(16)}`,
      ),
    });
  answers("within(args.x, '/')", { "/": true, "/a": true, a: "fails" });
  answers("within(args.x, 'docs')", { "./docs/a": true, "docs/../src": false, ...failing("/docs/a", "../x/docs") });
  expect(answer("within(args.x, '/home/' + caller.name)", { x: "/home/ide/a" })).toBe(true);
  expect(answer("within(args.x, '/a')", { x: ["/a"] })).toContain("needs a string");
});

test("host gives the host that every parser would, or fails", () => {
  answers("host(args.x) in ['example.com', '127.0.0.1', '[::1]']", {
    "HTTPS://Example.COM.:8443/a?b=@c#d": true,
    "postgres://ann:pw@example.com/db": true,
    "http://[0::1]/": true,
    "http://127.0.0.1": true,
    "https://example.com@other.test/": false,
    "https://example.com.other.test": false,
    "https://other.test#@example.com": false,
    ...failing("example.com", "//example.com", "https:example.com", "https:///example.com", " https://example.com"),
    ...failing("https://example.com\\@other.test", "https://a@other.test@example.com", "https://exam\tple.com"),
    ...failing("https://ex%61mple.com", "https://example。com", "https://example.com..", "http://0x7f.1", "file:///a"),
  });
});

test("domain gives the domain of exactly one address, or fails", () => {
  answers("domain(args.x) == 'example.com'", {
    "Ann.O'Neil+x@EXAMPLE.com": true,
    " Änn Lee <ann@example.com> ": true,
    '"Ann Lee" <ann@example.com.>': true,
    "ann@example.com.other.test": false,
    "example.com <x@other.test>": false,
    ...failing(
      "",
      "ann",
      "x@other.test, ann@example.com",
      "x@other.test ann@example.com",
      "x@other.test;a@example.com",
    ),
    ...failing('"x@other.test"@example.com', "x@other.test <ann@example.com>", '"x@other.test" <ann@example.com>'),
    ...failing("x%other.test@example.com", "other.test!x@example.com", "ann@example.com\r\nBcc: x@other.test"),
    ...failing("=?utf-8?q?x=40other.test?=@example.com", "ann@example.com (x)", "<a@example.com><x@other.test>"),
  });
});

test("the time is read in a named zone or at an offset, on either side of a change of the clocks", () => {
  const berlin = "now.getHours('Europe/Berlin')";
  expect(answer(`${berlin} == 0 && now.getDayOfWeek('Europe/Berlin') == 2 && now.getDayOfWeek() == 1`)).toBe(true);
  expect(answer("now.getHours() == 22 && now.getMinutes('Asia/Kolkata') == 0 && now.getHours('-03:30') == 19")).toBe(
    true,
  );
  expect(answer("now.getMonth('UTC') == 6 && now.getDate() == 1 && now.getDayOfYear() == 181")).toBe(true);
  expect(answer(`${berlin} == 1`, {}, "2030-03-31T00:59:59Z")).toBe(true);
  expect(answer(`${berlin} == 3`, {}, "2030-03-31T01:00:00Z")).toBe(true);
  const soon = "timestamp(args.x) - now <= duration('1h30m') && timestamp(args.x) > now - duration('0s')";
  answers(soon, { "2030-07-02T02:00:00+02:00": true, "2030-07-02T00:00:01Z": false, "2030-07-01T23:00:00": "fails" });
});

test("the CEL and RE2 libraries load only when a condition needs them", () => {
  const script = `import { createRequire } from "node:module";
    import { approvalsSchema } from "./dist/index.js";
    for (const when of [undefined, "args.a > 1", "args.a.matches('a')"]) {
      approvalsSchema.parse({ deny: [{ caller: "*", tools: ["*"], when }] });
      const files = Object.keys(createRequire(import.meta.url).cache).join();
      console.log(["cel-js", "re2js"].filter((name) => files.includes(name)).join());
    }`;
  const cwd = new URL("..", import.meta.url);
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd, encoding: "utf8" });
  expect(output).toBe("\ncel-js\ncel-js,re2js\n");
});
