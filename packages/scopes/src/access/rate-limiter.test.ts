import { expect, test } from "vitest";
import { parseRateLimit, RateLimiter } from "./rate-limiter.js";

test.each([
  ["100", { calls: 100, perMs: 60_000 }],
  ["100/minute", { calls: 100, perMs: 60_000 }],
  ["5 / 10s", { calls: 5, perMs: 10_000 }],
  ...["", "0/s", "-1/s", "1.5/s", "5/0s", "5/month", "5/"].map((text) => [text, undefined]),
])("the rate %j is read as %j", (text, rate) => expect(parseRateLimit(text)).toEqual(rate));

test("calls come back evenly, refusals cost nothing, and a long rest earns only one burst", () => {
  const limiter = new RateLimiter();
  const waitAt = (seconds) => {
    try {
      limiter.take({ id: "1", name: "key", rateLimit: { calls: 2, perMs: 20_000 } }, seconds * 1000);
      return 0;
    } catch (error) {
      return error.retryAfterSeconds;
    }
  };
  expect([0, 0, 0, 5, 10, 10, 1000, 1000, 1000].map(waitAt)).toEqual([0, 0, 10, 5, 0, 10, 0, 0, 10]);
});
