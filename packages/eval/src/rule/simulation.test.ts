import { expect, test } from "vitest";
import { thresholdsSchema } from "../schemas.js";
import { decide } from "./rule.js";

const RUNS = 1000;
const K = 3;
const thresholds = thresholdsSchema.parse({});

/** Mulberry32. */
function seeded(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/**
 * The share of runs with each verdict. Tasks differ in difficulty, and each variant has a knack of its own for each
 * task, so repeats are correlated. About 4% of samples fail and 5% of calls are rejected, and costs have a long tail.
 * In each order the judge calls a tie one time in ten, and one time in ten takes the first response regardless.
 */
function simulate({ tasks = 50, preferred = 0.5, flakiness = 0, byPosition = 0.1, runs = RUNS }) {
  const random = seeded(tasks);
  const skewed = (spread) =>
    Math.exp(spread * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()));
  const sample = (difficulty, extraFailures) => {
    const rounds = Math.floor(2.5 * difficulty * skewed(0.4));
    const calls = rounds + Math.floor(rounds * random());
    let rejected_calls = 0;
    for (let call = 0; call < calls; call++) rejected_calls += random() < 0.05;
    const tokens = Math.round(1500 * (1 + rounds) ** 1.3 * skewed(0.4));
    const failure = random() < 0.035 * difficulty + extraFailures ? "It broke." : null;
    return { failure, rounds, calls, rejected_calls, tokens, cost_usd: tokens * 3e-6 };
  };
  const judge = (better) => (random() < byPosition ? "a" : random() < 0.1 ? "tie" : better);
  const rates = { upgrade: 0, downgrade: 0, no_regressions: 0, inconclusive: 0 };
  for (let run = 0; run < runs; run++) {
    const pairs = [];
    for (let task = 0; task < tasks; task++) {
      const difficulty = skewed(0.5);
      const [ours, theirs] = [difficulty * skewed(0.25), difficulty * skewed(0.25)];
      const chance = preferred + 0.6 * (random() - 0.5);
      for (let repeat = 0; repeat < K; repeat++) {
        const [baseline, candidate] = [sample(ours, 0), sample(theirs, flakiness)];
        const orders = random() < chance ? ["b", "a"] : ["a", "b"];
        const [baselineFirst, candidateFirst] =
          baseline.failure || candidate.failure ? [null, null] : orders.map(judge);
        pairs.push({ task, baseline, candidate, baselineFirst, candidateFirst });
      }
    }
    rates[decide({ pairs, planned: pairs.length, labels: [], candidates: 1, thresholds, closed: true }).verdict]++;
  }
  return Object.fromEntries(Object.entries(rates).map(([verdict, count]) => [verdict, count / runs]));
}

/** `vitest run simulation --reporter verbose` shows the rates. */
async function ratesOf(world, { annotate }) {
  const rates = simulate(world);
  await annotate(JSON.stringify(rates));
  return rates;
}

test.for([15, 50])("equal variants on %i tasks are seldom told apart", async (tasks, context) => {
  const { upgrade, downgrade } = await ratesOf({ tasks }, context);
  expect(upgrade).toBeLessThanOrEqual(0.05);
  expect(downgrade).toBeLessThanOrEqual(0.1);
});

test("a candidate preferred 70% of the time on 50 tasks is mostly called an upgrade", async (context) => {
  expect((await ratesOf({ preferred: 0.7 }, context)).upgrade).toBeGreaterThanOrEqual(0.8);
});

test("a preferred candidate that fails one more sample in five is a downgrade", async (context) => {
  expect((await ratesOf({ preferred: 0.7, flakiness: 0.2, runs: 200 }, context)).downgrade).toBeGreaterThanOrEqual(
    0.95,
  );
});

test('a judge that always answers "a" promotes nothing', async (context) => {
  expect((await ratesOf({ preferred: 0.7, byPosition: 1, runs: 200 }, context)).upgrade).toBe(0);
});
