import { expect, test } from "vitest";
import { FloodControl } from "./flood.js";

const callsOf = (caller_id, count) =>
  Array.from({ length: count }, (_, at) => ({ id: `${caller_id}${at}`, caller_id }));
const cardsFor = (calls, ageMs) => new Map(calls.map(({ id }) => [id, Date.now() - ageMs]));

test("a flood's calls get cards as earlier ones are decided, not as time passes", () => {
  const [flood, calls] = [new FloodControl(), callsOf("a", 8)];
  const { toPost } = flood.sort(calls, new Map());
  expect(toPost).toEqual(calls.slice(0, 5));
  expect(flood.sort(calls, cardsFor(toPost, 120_000)).toPost).toEqual([]);
  expect(flood.sort(calls.slice(1), cardsFor(toPost, 120_000))).toEqual({
    toPost: [calls[5]],
    gathered: calls.slice(6),
  });
});

test("old cards that nobody decided don't keep a new call from getting one", () => {
  const calls = callsOf("a", 13);
  expect(new FloodControl().sort(calls, cardsFor(calls.slice(0, 12), 120_000)).toPost).toEqual([calls[12]]);
});

test("a flood from many callers is gathered too", () => {
  const { toPost, gathered } = new FloodControl().sort(
    [..."abcdefghijkl"].flatMap((caller) => callsOf(caller, 1)),
    new Map(),
  );
  expect([toPost.length, gathered.length]).toEqual([10, 2]);
});
