import { expect, test } from "vitest";
import { type Comparison, compare } from "./compare.js";

const COMPARISON: Comparison = {
  tasks: Array.from({ length: 10 }, (_, at) => `Task ${at}`),
  baseline: "small-1",
  candidate: "large-2",
  k: 1,
  run: (model) => `${model === "large-2" ? "Good" : "Bad"}, says ${model}.`,
  judge: ({ a }) => (a.response.startsWith("Good") ? "a" : "b"),
};

test("the better candidate is an upgrade, and the judge sees each pair in both orders without a variant's name", async () => {
  const shownFirst: string[] = [];
  const judge: Comparison["judge"] = (pair) => {
    shownFirst.push(pair.a.response);
    expect(JSON.stringify(pair)).not.toMatch(/small|large/);
    return COMPARISON.judge(pair);
  };
  expect(await compare({ ...COMPARISON, judge })).toMatchObject({ verdict: "upgrade", tally: { tasks: { wins: 10 } } });
  expect(shownFirst.sort()).toEqual(["Bad", "Good"].flatMap((word) => Array(10).fill(`${word}, says [masked].`)));
});

test("a judge that always picks the first response decides nothing", async () => {
  expect(await compare({ ...COMPARISON, judge: () => "a" })).toMatchObject({ verdict: "no_regressions" });
});

test("a candidate that throws, or that costs much more, fails a gate", async () => {
  const throwing = (model: string) => (model === "large-2" ? Promise.reject(new Error("It broke.")) : "Fine.");
  expect(await compare({ ...COMPARISON, run: throwing })).toMatchObject({
    verdict: "downgrade",
    failures: [{ side: "candidate", reason: "It broke.", samples: 10 }],
  });
  const costly = (model: string) => ({ response: "Good", cost_usd: model === "large-2" ? 3 : 1 });
  expect((await compare({ ...COMPARISON, run: costly })).reason).toBe("It failed the gate on cost.");
});

test("repeated tasks, and a verdict that names no side, are refused", async () => {
  await expect(compare({ ...COMPARISON, tasks: ["Same", "Same"] })).rejects.toThrow("counted twice");
  await expect(compare({ ...COMPARISON, judge: () => "first" as never })).rejects.toThrow("Invalid verdict");
});
