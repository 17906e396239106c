export { type Approvals, type ApprovalsOptions, openApprovals } from "./approvals.js";
export { type ApprovalsConfig, approvalsSchema } from "./config.js";
export { approvalLimits } from "./limits.js";
export { APPROVAL_SCHEMA } from "./tables.js";
