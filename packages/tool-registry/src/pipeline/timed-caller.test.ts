import { Cancellation, defaultLimits } from "@postern/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { registryLimits } from "../limits.js";
import { TimedCaller } from "./timed-caller.js";

function silentCall() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  onTestFinished(() => vi.useRealTimers());
  const caller = { cancellation: new Cancellation(), gone: false };
  new TimedCaller(caller, { name: "build" }, undefined, defaultLimits(registryLimits), {});
  return caller;
}

test("by default a silent call lasts while its client waits, up to call_timeout", () => {
  const { cancellation } = silentCall();
  vi.advanceTimersByTime(29 * 60_000);
  expect(cancellation.reason).toBeUndefined();
  vi.advanceTimersByTime(60_000);
  expect(cancellation.reason.message).toContain("30m (limits.call_timeout)");
});

test("a silent call whose client has hung up is cancelled", () => {
  const caller = silentCall();
  vi.advanceTimersByTime(90_000);
  caller.gone = true;
  vi.advanceTimersByTime(60_000);
  expect(caller.cancellation.reason.message).toContain("its client had left");
});
