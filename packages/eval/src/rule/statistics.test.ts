import { expect, test } from "vitest";
import { intervalOf, pairedTest, signTest } from "./statistics.js";

/** The binomial tail, in whole numbers. */
function exactTail(wins, losses) {
  const all = BigInt(wins + losses);
  let [ways, tail] = [1n, 0n];
  for (let lost = 0n; lost <= BigInt(losses); lost++) [tail, ways] = [tail + ways, (ways * (all - lost)) / (lost + 1n)];
  return Number((tail << 200n) >> all) / 2 ** 200;
}

test("the sign test is the exact binomial tail, from no tasks to 10,000", () => {
  const small = Array.from({ length: 31 * 31 }, (_, at) => [at % 31, Math.floor(at / 31)]);
  for (const [wins, losses] of [
    ...small,
    [530, 470],
    [5000, 5000],
    [5082, 4918],
    [5083, 4917],
    [5400, 4600],
    [1, 9999],
  ])
    expect(signTest(wins, losses) / exactTail(wins, losses)).toBeCloseTo(1, 6);
});

// From SciPy's binomtest(...).proportion_ci().
test.each([
  [0, 0, 0, 1],
  [1, 0, 0.025, 1],
  [0, 10, 0, 1 - 0.025 ** 0.1],
  [9, 1, 0.554983883, 0.997471421],
  [32, 18, 0.491931352, 0.770842933],
  [5083, 4917, 0.498450312, 0.518144851],
  [3, 9997, 0.000061871, 0.000876475],
])("%i wins and %i losses have the exact interval", (wins, losses, low, high) => {
  expect(intervalOf(wins, losses)).toEqual({ low: expect.closeTo(low, 8), high: expect.closeTo(high, 8) });
});

// From SciPy's t.sf(t, n - 1).
test.each([
  [10, 2.25, 0.02550163],
  [50, 1.7, 0.047735542],
  [50, -1, 0.838888297],
  [10_000, 2.25, 0.012235299],
])("%i differences with t = %f have Student's tail", (length, t, p) => {
  const differences = Array.from({ length }, (_, at) => (at % 2 ? 1 : -1) + t / Math.sqrt(length - 1));
  expect(pairedTest(differences)).toBeCloseTo(p, 6);
});

test("equal differences are no more certain than their signs", () => {
  const cases = [[], [5], [0, 0, 0], [0.1, 0.1, 0.1], [-1, -1, -1], Array(7).fill(2), [1, 1, 1, 1, 1, 1, 0]];
  expect(cases.map(pairedTest)).toEqual([1, 1, 1, 1 / 8, 1, 1 / 128, 1 / 64]);
});
