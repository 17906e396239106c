import { byteSize, type Limits as CoreLimits, count, duration, type LimitsOf, timeout } from "@postern/core";

export const approvalLimits = {
  approval_wait: timeout.prefault("45s").describe("How long a held call waits before it is told to come back"),
  approval_timeout: duration.prefault("1h").describe("How long an approval waits to be decided, and then to be used"),
  approvals_per_key: count.default(100).describe("Calls of one key that wait for approval"),
  approval_size: byteSize.prefault("1MiB").describe("The arguments of a call that needs approval"),
  condition_steps: count
    .default(2_000_000)
    .describe("The work of one rule's condition on one call; past it, the condition fails"),
  untrusted_timeout: duration.prefault("30m").describe("How long a key stays marked after untrusted content"),
};

/** This package's limits, and those of other packages that it reads. */
export type Limits = CoreLimits &
  LimitsOf<typeof approvalLimits> &
  Record<"question_timeout" | "audit_retention", number>;
