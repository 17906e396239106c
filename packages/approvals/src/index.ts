export { type Approvals, type ApprovalsOptions, openApprovals } from "./approvals.js";
export { type ApprovalsConfig, approvalsSchema } from "./config.js";
export { approvalLimits } from "./limits.js";
export type { ApprovalCallPolicy } from "./policy/approval-call-policy.js";
export type { Outlook } from "./policy/decision.js";
export { endLostCalls } from "./policy/narrowed-access.js";
export type { ScriptApprovals } from "./policy/script-approvals.js";
export type { ProposedCall, Review, TurnHooks } from "./policy/turn-hooks.js";
export type { Approval } from "./queue/approval-table.js";
export { type ApprovalQueue, DENIAL_REMEMBERED_MS } from "./queue/queue.js";
export {
  type BesideFile,
  checkRestrictionsInFile,
  DanglingNames,
  RUN_TIME_NAME_SCHEMA,
  undeclaredInExport,
  undeclaredToolsSchema,
} from "./rules/dangling-names.js";
export { checkRuleGroups, ruleGroups, rulesForUnknownGroups } from "./rules/group-references.js";
export { type Idle, idleRestrictions } from "./rules/idle-restrictions.js";
export { declaredLists, listsRelyingOn, type PatternList, storedLists } from "./rules/pattern-lists.js";
export { restrictsByGroup } from "./rules/restricts-by-group.js";
export type { Rule } from "./rules/rule.js";
export { ruleCanAllow } from "./rules/suggested-rule.js";
export { APPROVAL_SCHEMA, type ApprovalRow } from "./tables.js";
