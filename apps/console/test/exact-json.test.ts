import { expect, onTestFinished, test } from "vitest";
import { parseExactly } from "../src/exact-json.js";

test("in a browser without JSON.rawJSON, the console refuses a number that it would round", () => {
  const native = Object.getOwnPropertyDescriptor(JSON, "rawJSON");
  Reflect.deleteProperty(JSON, "rawJSON");
  onTestFinished(() => void (native && Object.defineProperty(JSON, "rawJSON", native)));
  expect(() => parseExactly('{"id":9007199254740993}')).toThrow("would round the number 9007199254740993");
  const exact = { id: '\\"9007199254740993', sum: 0.30000000000000004 };
  expect(parseExactly(JSON.stringify(exact))).toEqual(exact);
});
