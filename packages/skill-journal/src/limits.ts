import { byteSize, type Limits as CoreLimits, type LimitsOf } from "@postern/core";

export const skillLimits = {
  skill_size: byteSize.prefault("1MiB").describe("One skill's Markdown file"),
};

export type Limits = CoreLimits & LimitsOf<typeof skillLimits>;
