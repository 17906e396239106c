import { describe, expect, test } from "vitest";
import { thresholdsSchema } from "../schemas.js";
import { decide } from "./rule.js";

const SAMPLE = { failure: null, rounds: 2, calls: 2, rejected_calls: 0, tokens: 1000, cost_usd: 0.01 };
const FAILED = { failure: "It broke.", rounds: 0, calls: 0, tokens: 0, cost_usd: 0 };
/** Won, lost, tied, "a" in both orders, won in one order only, half judged, unjudged; baseline, candidate, both failed. */
const KINDS = {
  W: ["b", "a"],
  L: ["a", "b"],
  T: ["tie", "tie"],
  A: ["a", "a"],
  w: ["b", "tie"],
  h: ["b", null],
  "?": [null, null],
  B: [null, null, FAILED],
  C: [null, null, {}, FAILED],
  X: [null, null, FAILED, FAILED],
};

const tasks = (counts) => Object.entries(counts).flatMap(([repeats, count]) => Array(count).fill(repeats));

/** `counts` says how many tasks have each string of repeats. `baseline` and `candidate` change a task's samples. */
function decided(counts, { baseline = () => ({}), candidate = () => ({}), thresholds = {}, ...more } = {}) {
  const pairs = tasks(counts).flatMap((repeats, task) =>
    [...repeats].map((kind) => {
      const [baselineFirst, candidateFirst, ours, theirs] = KINDS[kind];
      const sides = {
        baseline: { ...SAMPLE, ...baseline(task), ...ours },
        candidate: { ...SAMPLE, ...candidate(task), ...theirs },
      };
      return { task, baselineFirst, candidateFirst, ...sides };
    }),
  );
  const labels = tasks(counts).map((_, task) => ({ prompt: `task ${task}`, category: task < 2 ? "few" : "many" }));
  return decide({
    pairs,
    labels,
    planned: pairs.length,
    candidates: 1,
    closed: true,
    thresholds: thresholdsSchema.parse(thresholds),
    ...more,
  });
}

const gate = ({ gates }, name) => gates.find((each) => each.name === name);

test.each([
  ["one won pair", { W: 1 }, "inconclusive"],
  ["nine won tasks, however often repeated", { WWWWW: 9 }, "no_regressions"],
  ["ten won tasks", { W: 10 }, "upgrade"],
  ["ten lost tasks", { L: 10 }, "downgrade"],
  ["9 to 1", { W: 9, L: 1 }, "upgrade"],
  ["8 to 2, which chance could explain", { W: 8, L: 2 }, "no_regressions"],
  ["2 to 8", { W: 2, L: 8 }, "no_regressions"],
  ["ten wins among many ties", { W: 10, T: 90 }, "upgrade"],
  ["nothing but ties", { T: 20 }, "no_regressions"],
  ["a significant 54%", { W: 540, L: 460 }, "no_regressions"],
  ["a significant 55%", { W: 550, L: 450 }, "upgrade"],
  ["the first response, always", { A: 50 }, "no_regressions"],
  ["wins in one order only", { w: 50 }, "no_regressions"],
  ["wins by forfeit", { B: 40, W: 9, T: 5 }, "no_regressions"],
  ["wins that its own failures cancel", { W: 10, C: 5 }, "no_regressions"],
  ["failing whenever it would lose", { W: 30, C: 10 }, "downgrade"],
  ["failing always", { C: 12 }, "downgrade"],
  ["both failing always", { X: 12 }, "inconclusive"],
  ["79% judged", { W: 79, h: 11, "?": 10 }, "inconclusive"],
  ["80% judged", { W: 80, "?": 20 }, "upgrade"],
])("%s", (_, counts, verdict) => expect(decided(counts).verdict).toBe(verdict));

test("the level is shared among the candidates", () => {
  expect([4, 5].map((candidates) => decided({ W: 9, L: 1 }, { candidates }).verdict)).toEqual([
    "upgrade",
    "no_regressions",
  ]);
});

test("too few samples are inconclusive, though a gate fails", () => {
  expect(decided({ C: 12 }, { planned: 16 })).toMatchObject({
    verdict: "inconclusive",
    reason: "Only 12 pairs were sampled, where 13 are needed.",
  });
  expect(decided({ W: 55 }, { planned: 100, thresholds: { min_coverage: 0.55 } }).verdict).toBe("upgrade");
});

test("until judging closes there is no tally, and only a gate can decide", () => {
  expect(decided({ W: 20 }, { closed: false })).toMatchObject({ verdict: "inconclusive", tally: undefined });
  expect(decided({ "?": 20, C: 10 }, { closed: false })).toMatchObject({ verdict: "downgrade", tally: undefined });
});

test("the working pools repeats by task, and shows forfeits, position and categories", () => {
  const { tally, pairs } = decided({ WWL: 1, WC: 1, BT: 1, LAA: 1, X: 1 });
  expect(pairs).toEqual({ planned: 11, sampled: 11, offered: 8, judged: 8 });
  expect(tally).toMatchObject({
    tasks: { wins: 2, losses: 1, ties: 2, decided_by_judge: 2 },
    pairs: { wins: 4, losses: 3, ties: 4, forfeited_by_baseline: 1, forfeited_by_candidate: 1 },
    win_rate: 2 / 3,
    position: { chose_a: 9 / 14, orders_agree: 6 / 8 },
    categories: [
      { category: "few", wins: 1, losses: 0, ties: 1 },
      { category: "many", wins: 1, losses: 1, ties: 1 },
    ],
  });
  expect(tally.per_task[0]).toEqual({ task: 1, category: "few", prompt: "task 0", wins: 2, losses: 1, ties: 0 });
});

describe("a gate", () => {
  test.each([
    ["rounds", { rounds: 2.4 }, { rounds: 2.5 }],
    ["cost", { cost_usd: 0.0125 }, { cost_usd: 0.0126 }],
    ["rejected_calls", { calls: 100, rejected_calls: 2 }, { calls: 100, rejected_calls: 3 }],
  ])("on %s passes at its limit, and past it outweighs any wins", (name, at, past) => {
    expect(decided({ W: 20 }, { candidate: () => at }).verdict).toBe("upgrade");
    expect(decided({ W: 20 }, { candidate: () => past })).toMatchObject({
      verdict: "downgrade",
      reason: `It failed the gate on ${name}.`,
    });
  });

  test("past its limit because of one task is only a caution", () => {
    const decision = decided({ WWW: 20 }, { candidate: (task) => (task === 0 ? { rounds: 25 } : {}) });
    expect([decision.verdict, gate(decision, "rounds").status]).toEqual(["upgrade", "caution"]);
  });

  test("gives no free pass for a baseline of zero", () => {
    const decision = decided({ W: 20 }, { baseline: () => ({ rounds: 0, cost_usd: 0 }) });
    expect(decision.reason).toBe("It failed the gate on rounds, and on cost.");
  });

  test("gives no credit for the rounds and money that failing saves", () => {
    const decision = decided({ WC: 20 }, { candidate: () => ({ rounds: 3, cost_usd: 0.02 }) });
    expect(decision.reason).toBe("It failed the gate on failures, and on rounds, and on cost.");
  });

  test("compares tokens where prices are unknown, but not because a few are", () => {
    const unpriced = decided({ W: 20 }, { candidate: () => ({ cost_usd: null, tokens: 2000 }) });
    expect(gate(unpriced, "cost")).toMatchObject({ unit: "tokens", status: "fail" });
    const dear = decided({ W: 20 }, { candidate: (task) => ({ cost_usd: task === 0 ? null : 1 }) });
    expect(gate(dear, "cost")).toMatchObject({ unit: "usd", candidate: 1, status: "fail" });
  });
});
