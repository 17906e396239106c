import { type Limits as CoreLimits, count, type LimitsOf, timeout } from "@postern/core";

export const registryLimits = {
  call_idle_timeout: timeout.optional().describe("A call that reports no progress; by default there is no such limit"),
  call_timeout: timeout.prefault("30m").describe("A call, in all"),
  calls_per_key: count.default(256).describe("Calls in flight for one key"),
};

export type Limits = CoreLimits & LimitsOf<typeof registryLimits>;
