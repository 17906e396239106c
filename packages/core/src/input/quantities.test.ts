import fc from "fast-check";
import { expect, test } from "vitest";
import { byteSize, formatDuration, moment, parseDuration } from "./quantities.js";

test.each([
  ["250ms", 250],
  ["1.5s", 1500],
  ["1h30m", 5_400_000],
  [" 1H 30 m ", 5_400_000],
  ["2w", 1_209_600_000],
])("the duration %j is %d ms", (text, ms) => expect(parseDuration(text)).toBe(ms));

test.each(["", "30", "s", "0s", "-5s", "1h30", "1,5s", "1e3s", "5mo", "5s!", "1constructor", `${"9".repeat(20)}d`])(
  "%j is not a duration",
  (text) => expect(parseDuration(text)).toBeUndefined(),
);

test("a formatted duration reads back as itself", () => {
  const durations = fc.tuple(fc.integer({ min: 1, max: 100_000 }), fc.constantFrom(1, 1000, 60_000, 86_400_000));
  fc.assert(
    fc.property(durations, ([count, unit]) => parseDuration(formatDuration(count * unit)) === count * unit),
    { seed: 1 },
  );
  expect([90_000, 120_000, 7 * 86_400_000].map(formatDuration)).toEqual(["90s", "2m", "7d"]);
});

test("sizes tell decimal units from binary ones, and need a unit", () => {
  expect(["1kb", "1KiB", "1.5 MiB", "32", "32m"].map((text) => byteSize.safeParse(text).data)).toEqual([
    1000,
    1024,
    1_572_864,
    undefined,
    undefined,
  ]);
});

test("a moment must be a real date, and a time must have its zone", () => {
  const read = (text) => moment("ahead").safeParse(text).data;
  expect(read("2030-01-31T09:00:00+01:00")).toBe(Date.UTC(2030, 0, 31, 8));
  expect(["2030-02-30", "2030-01-31T09:00:00", "01/02/2030"].map(read)).toEqual([undefined, undefined, undefined]);
});
