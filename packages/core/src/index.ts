export { type Acting, type ProposedCall, type Review, TIERS, type Tier } from "./acting.js";
export {
  AUDIT_CATEGORIES,
  AUDIT_STATUSES,
  type AuditEntry,
  type Auditor,
  type AuditStatus,
  type Fingerprints,
} from "./auditor.js";
export { Cancellation } from "./cancellation.js";
export { clientAuthorization } from "./client-authorization.js";
export { type Accounting, createDispatcher, type Dispatch, isAllowed, takeRate } from "./dispatcher.js";
export { EFFECTS, type Effect, onlyReads, TRUST_LEVELS, type Trust, WORST_EFFECTS } from "./effects.js";
export { ERRORS, type ErrorCode, messageOf, PosternError } from "./errors.js";
export { findSecrets, mayHoldSecret, type Range, redactRanges } from "./find-secrets.js";
export { InFlightMap, InFlightSet } from "./in-flight.js";
export { defaultLimits, type Limits, limitsSchema } from "./limits.js";
export { type Logger, silentLogger } from "./logger.js";
export { MemoryBudget } from "./memory-budget.js";
export { matcherFor } from "./name-patterns.js";
export { listed, nearest, suggest } from "./nearest.js";
export { type HttpMethod, type Invocation, type Operation, operationsOn } from "./operation.js";
export { jsonSchemaOf, oneOrMore, parseInput, word } from "./parse-input.js";
export { type Answering, type Asking, heldBy, holderOf, type Peers, type SharedRecords } from "./peers.js";
export {
  APPROVAL_POLICIES,
  type ApprovalPolicy,
  hasScope,
  mayUseAgent,
  OPERATOR,
  type Principal,
  type RateLimit,
  SCOPES,
  type Scope,
  VIAS,
  type Via,
} from "./principal.js";
export {
  duration,
  formatDuration,
  isoTime,
  moment,
  parseDuration,
  periodFields,
  textual,
  timeout,
} from "./quantities.js";
export { kindOfName, REDACTED } from "./secret-names.js";
export { isLocation, isOrdinaryWord, isPlaceholder, isSecret, looksRandom, opaqueLength } from "./secret-values.js";
export { shellWord } from "./shell-word.js";
export { type Slots, slotsField, slotsOf } from "./slots.js";
export { slugOf } from "./slug.js";
export { Tickets } from "./tickets.js";
export { mapStrings, parseToml } from "./toml.js";
export type { Span, TraceContext, Tracer } from "./tracer.js";
export { VERSION } from "./version.js";
export { Deadline, Serial, settlesWithin, timeoutSignal, withTimeout } from "./waiting.js";
export { httpUrl, postWebhook, type Webhook } from "./webhook.js";
