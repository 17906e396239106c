import { Cancellation, defaultLimits } from "@postern/core";
import { expect, test } from "vitest";
import { registryLimits } from "../limits.js";
import { CallsInFlight } from "./calls-in-flight.js";

const MIB = 2 ** 20;

test("large calls share a budget, of which one key may have half, and small ones are outside it", () => {
  const calls = new CallsInFlight({ ...defaultLimits(registryLimits), large_calls_memory: 8 * MIB });
  const enter = (id, weight) => {
    const call = { principal: { id, name: id }, cancellation: new Cancellation() };
    calls.enter(call, weight);
    return () => calls.leave(call);
  };
  enter("alone", 100 * MIB)();
  const leave = enter("a", 2 * MIB);
  enter("a", 2 * MIB);
  expect(() => enter("a", MIB)).toThrow("limits.large_calls_memory");
  enter("b", 4 * MIB);
  expect(() => enter("c", MIB)).toThrow("limits.large_calls_memory");
  enter("a", 1000);
  leave();
  enter("c", 2 * MIB);
});
