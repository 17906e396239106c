import { type Limits as CoreLimits, duration, type LimitsOf } from "@postern/core";

export const auditLimits = {
  audit_retention: duration.prefault("90d").describe("How long audit events are kept"),
};

export type Limits = CoreLimits & LimitsOf<typeof auditLimits>;
