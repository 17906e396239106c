import { Json } from "@postern/mcp-wire";
import { expect, onTestFinished, test, vi } from "vitest";
import { PatternRunner } from "./pattern-runner.js";
import { Validator } from "./validator.js";

function checkerOf(schema) {
  const patterns = new PatternRunner();
  onTestFinished(() => patterns.close());
  const validator = new Validator(Json.of(schema), patterns);
  return (args) => validator.check(args, "tool", "caller");
}

test("matches that are each quick leave this thread once they add up", async () => {
  const check = checkerOf({ items: { pattern: "\\p{L}+!" } });
  const line = `${"é".repeat(450)} a!`;
  expect(check([line])).toBeUndefined();
  const many = check(Array(10_000).fill(line));
  expect(many).toBeInstanceOf(Promise);
  await many.catch((error) => expect(error.message).toContain("took too long"));
  expect(check([line])).toBeUndefined();
});

test("a pattern that is matched on another thread counts the same, under not and contains too", async () => {
  const pattern = "^(a+)+$";
  const check = checkerOf({ properties: { no: { not: { pattern } }, some: { contains: { pattern } } } });
  await check({ no: "b", some: ["b", "c", "a"] });
  await expect(check({ no: "a" })).rejects.toThrow("no: must NOT be valid");
  await expect(check({ some: ["b", "c"] })).rejects.toThrow("some: must contain");
});

test("arguments that send a schema round in circles don't stop others from being checked", () => {
  const check = checkerOf({ properties: { n: { type: "number" } }, dependentSchemas: { loop: { $ref: "#" } } });
  expect(check({ loop: true })).toBeUndefined();
  expect(() => check({ n: "1" })).toThrow("n: must be number");
});

test("many items under contains go to the other thread together", async () => {
  const trips = vi.spyOn(PatternRunner.prototype, "run");
  onTestFinished(() => trips.mockRestore());
  await checkerOf({ contains: { pattern: "^(a+)+$" } })([...Array.from({ length: 200 }, (_, at) => `b${at}`), "a"]);
  expect(trips).toHaveBeenCalledTimes(2);
});

test("a dialect that is not text leaves arguments unchecked, and throws nothing", () => {
  expect(checkerOf({ $schema: { toString: 0 } })({})).toBeUndefined();
});
