import { byteSize, type Limits as CoreLimits, count, type LimitsOf } from "@postern/core";

export const toolkitLimits = {
  function_memory: byteSize.prefault("256MiB").describe("The memory of one process that runs a function"),
  function_workers: count.default(16).describe("Processes that run functions; one function may have half of them"),
};

export type Limits = CoreLimits & LimitsOf<typeof toolkitLimits>;
