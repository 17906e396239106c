export {
  AUDIT_CATEGORIES,
  AUDIT_STATUSES,
  type AuditEntry,
  type Auditor,
  type AuditStatus,
  type Fingerprints,
  REDACTED,
  silentAuditor,
} from "./auditor.js";
export { Cancellation } from "./concurrency/cancellation.js";
export { InFlightMap, InFlightSet } from "./concurrency/in-flight.js";
export { MemoryBudget } from "./concurrency/memory-budget.js";
export { Deadline, Serial, settlesWithin, timeoutSignal, withTimeout } from "./concurrency/waiting.js";
export { type Accounting, createDispatcher, type Dispatch, isAllowed } from "./dispatcher.js";
export { EFFECTS, type Effect, onlyReads, TRUST_LEVELS, type Trust, WORST_EFFECTS } from "./effects.js";
export { ERRORS, type ErrorCode, messageOf, PosternError } from "./errors.js";
export { Emitter } from "./events.js";
export { type Grants, grantsOf } from "./grants.js";
export {
  checkEditable,
  duplicateReporter,
  type ReportFault,
  reportRefusal,
  type Source,
  sourceField,
} from "./input/declarations.js";
export { fieldIssuesOf, withoutFlags } from "./input/field-issues.js";
export { foldCase } from "./input/fold-case.js";
export { matcherFor, mayMatchUnder } from "./input/name-patterns.js";
export { listed, nearest, suggest } from "./input/nearest.js";
export { hasMoreField, offsetField, type Page, pageFields, pageOf, totalFields, totalOf } from "./input/paging.js";
export { jsonSchemaOf, oneOrMore, parseInput, parseInputAsync, word } from "./input/parse-input.js";
export {
  byteSize,
  duration,
  formatDuration,
  formatSize,
  isoTime,
  moment,
  parseDuration,
  periodFields,
  textual,
  timeout,
} from "./input/quantities.js";
export { shellWord } from "./input/shell-word.js";
export { slugOf } from "./input/slug.js";
export { type Slots, slotsField, slotsOf } from "./input/time-slots.js";
export { mapStrings, parseToml } from "./input/toml.js";
export { unblindField } from "./input/unblind.js";
export { unsetField, withUnset } from "./input/unset.js";
export { completeLimits, coreLimits, count, defaultLimits, type Limits, type LimitsOf } from "./limits.js";
export { type Logger, silentLogger } from "./logger.js";
export { lostAccess } from "./lost-access.js";
export { httpUrl, postWebhook, type Webhook } from "./network/webhook.js";
export { type Download, type Invocation, type Operation, operationsOn } from "./operation.js";
export { type Answering, type Asking, heldBy, holderOf, type Peers, type SharedRecords } from "./peers.js";
export {
  type Access,
  type AccessChange,
  type AgentContext,
  APPROVAL_POLICIES,
  CHAT_PREFIX,
  type Delegation,
  hasScope,
  isDelegatedPair,
  mayUseAgent,
  OPERATOR,
  type Principal,
  personOf,
  type RateLimit,
  SCOPES,
  type Scope,
  TIERS,
  type Tier,
  VIAS,
  type Via,
} from "./principal.js";
export { RESULT_READ, resultLimitField, smallestLimit } from "./result-limit.js";
export { type SwitchedOff, switchFields, switchReason, switchView } from "./switched-off.js";
export {
  isNegation,
  type ToolMatcher,
  type ToolNames,
  toolMatcher,
  toolPattern,
  withToolsAdded,
} from "./tool-matcher.js";
export type { Span, TraceContext, TracedRequest, Tracer } from "./tracer.js";
export { VERSION } from "./version.js";
