export { type Approvals, type ApprovalsOptions, openApprovals } from "./approvals.js";
export { type ApprovalsConfig, approvalsSchema } from "./config.js";
export { approvalLimits } from "./limits.js";
export type { ApprovalCallPolicy } from "./policy/approval-call-policy.js";
export type { Outlook } from "./policy/decision.js";
export { endLostCalls } from "./policy/narrowed-access.js";
export type { ProposedCall, Review, TurnHooks } from "./policy/turn-hooks.js";
export type { Rule } from "./rules/rule.js";
export { APPROVAL_SCHEMA } from "./tables.js";
