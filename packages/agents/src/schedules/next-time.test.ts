import { expect, test } from "vitest";
import { nextTime } from "./next-time.js";

function timesOf(schedule, zone, from, count) {
  let now = Date.parse(from);
  return Array.from({ length: count }, () => {
    now = nextTime(schedule, zone, now);
    return new Date(now).toISOString().slice(5, 16);
  });
}

test.each([
  ["keeps its local hour", "0 7 * * *", "Europe/Paris", "2027-03-27T00:00Z", ["03-27T06:00", "03-28T05:00"]],
  [
    "that is skipped falls at the jump",
    "30 2 * * *",
    "America/New_York",
    "2027-03-13T12:00Z",
    ["03-14T07:00", "03-15T06:30"],
  ],
  [
    "that is repeated falls once",
    "30 1 * * *",
    "America/New_York",
    "2027-11-06T12:00Z",
    ["11-07T05:30", "11-08T06:30"],
  ],
  ["that has passed once is not due again", "30 1 * * *", "America/New_York", "2027-11-07T06:10Z", ["11-08T06:30"]],
  [
    "in every hour has no gap",
    "0 * * * *",
    "Europe/Paris",
    "2027-10-30T23:30Z",
    ["10-31T00:00", "10-31T01:00", "10-31T02:00"],
  ],
  ["set by an interval ignores the clocks", "@every 24h", "Europe/Paris", "2027-03-27T06:00Z", ["03-28T06:00"]],
])("when the clocks change, a time %s", (_, schedule, zone, from, expected) => {
  expect(timesOf(schedule, zone, from, expected.length)).toEqual(expected);
});
