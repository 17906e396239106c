import fc from "fast-check";
import { expect, test } from "vitest";
import { RequestSequences } from "./request-sequences.js";

function clientsOf(ids, clientInfo = () => "editor") {
  const sequences = new RequestSequences();
  return ids.map((id, at) => sequences.identify("key", clientInfo(at), JSON.stringify(id)));
}

/** Numbers the clients in the order in which they first appear. */
function numbersOf(ids, clientInfo) {
  const clients = clientsOf(ids, clientInfo);
  const distinct = [...new Set(clients)];
  return clients.map((client) => client && distinct.indexOf(client) + 1);
}

test.each([
  ["counts", [0, 1, 2, 3]],
  ["has requests overtake each other", [0, 3, 1, 2, 5, 4, 6]],
  ["sends some of its requests to other replicas", [1, 4, 90, 91]],
  ["always sends the same id", [1, 1, 1]],
  ["uses the time as its id", [1798761600000, 1798761600950]],
])("a client that %s is one client", (_, ids) => {
  expect(new Set(numbersOf(ids))).toEqual(new Set([1]));
});

test("an id that is not an integer says nothing", () => {
  expect(numbersOf(["1", "a", 1.5, 2 ** 60])).toEqual([undefined, undefined, undefined, undefined]);
});

test("clients with different names are apart, even if one's ids continue the other's", () => {
  expect(numbersOf([0, 1], String)).toEqual([1, 2]);
});

test("windows that count from 0 never share a number, however their requests interleave", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(3), { maxLength: 200, size: "max" }), (windows) => {
      const counts = [0, 0, 0, 0];
      const owners = new Map();
      numbersOf(windows.map((window) => counts[window]++)).forEach((number, at) => {
        expect(owners.get(number) ?? windows[at]).toBe(windows[at]);
        owners.set(number, windows[at]);
      });
    }),
    { seed: 16 },
  );
});

test("a window keeps its number while many others come and go", () => {
  const ids = [0, 1, 2, ...Array.from({ length: 40 }, (_, round) => [0, round + 3]).flat()];
  expect(numbersOf(ids).at(-1)).toBe(1);
});

test("a client keeps its number when two windows of another can't be told apart", () => {
  const numbers = numbersOf([0, 0, 0, 1, 1], (at) => (at % 4 === 0 ? "terminal" : "editor"));
  expect(numbers[4]).toBe(numbers[0]);
});

test("a client that repeats an id is not counting", () => {
  expect([clientsOf([1, 2])[1], clientsOf([1, 1])[1]]).toEqual([{ isCounted: true }, { isCounted: false }]);
});

test("a client that restarts after its first request is counting again once its ids rise", () => {
  const [, repeated, second, third] = clientsOf([1, 1, 2, 3]);
  expect([repeated, second]).toEqual([{ isCounted: false }, { isCounted: true }]);
  expect(third).toBe(second);
});
