export { ByteCollector } from "./byte-collector.js";
export { canBeAsked, cannotAsk, QUESTION_METHODS } from "./capabilities.js";
export { DefinitionChanged } from "./definition-changed.js";
export { errorReply, failureText, replyFor, toolError } from "./failures.js";
export { basicAuthOf, type Exchanged, exchange, replyTooLarge } from "./http.js";
export { type AccountSettings, accountFields, accountView, accountViewOf, headerName } from "./http-fields.js";
export { canonical } from "./json/canonical.js";
export { Clue } from "./json/clue.js";
export { fitsToml } from "./json/fits-toml.js";
export { type Body, bytesOf, EMPTY_OBJECT, isObject, Json, type JsonObject, joined, type Piece } from "./json/json.js";
export { unquote } from "./json/json-scan.js";
export { jsonObject, jsonObjectText } from "./json/json-schema.js";
export { parseExactly } from "./json/parse-exactly.js";
export { type Parsed, parseInTurns } from "./json/parse-in-turns.js";
export { LARGE_MESSAGE_CHANNEL, requestRules } from "./json/read-json.js";
export { refuseRoundedIntegers } from "./json/rounded-integer.js";
export { rebaseSchema, visitSchemas } from "./json/schema-walk.js";
export { AT_ONCE_BYTES, atOnce, type Steps, Turns } from "./json/turns.js";
export { withValue } from "./json/with-value.js";
export { LineReader, replyIdAtEdges } from "./line-reader.js";
export { askToConnect, type Invitation, LoginRequired } from "./login-required.js";
export {
  encodeNotification,
  encodeReply,
  encodeRequest,
  type Reply,
  RpcCode,
  type RpcError,
  replyBody,
  replyIn,
  requestBody,
} from "./messages.js";
export {
  decodeHeaderValue,
  hasHeaderForm,
  type MirroredParam,
  mirroredHeaders,
  mirroredParams,
  mirroredValue,
  NAME_FIELDS,
} from "./mirrored-headers.js";
export { type OperationTool, operationTool } from "./operation-tool.js";
export {
  type Caller,
  type ClientSession,
  type Era,
  FEATURES,
  type Feature,
  IDENTITY,
  type IdSequence,
  LEGACY_VERSION,
  LIST_KINDS,
  LISTS,
  type Listing,
  type ListKind,
  type ListRead,
  LOG_LEVELS,
  type LogLevel,
  Meta,
  MODERN_VERSION,
  type Relayed,
  type RelayedMethod,
  type ResourceSubscriber,
} from "./protocol.js";
export { followRedirects, type HttpRequest, METHOD_PRESERVING_REDIRECTS } from "./redirects.js";
export { findSecrets, mayHoldSecret, mergeRanges, redactRanges } from "./secrets/find-secrets.js";
export { findRandomTokens, mayHoldRandomToken } from "./secrets/random-tokens.js";
export { isRedacted, markRedacted, REDACTED_META } from "./secrets/redacted-mark.js";
export { Scrubber, type Secrets, spellings } from "./secrets/scrubber.js";
export { kindOfName } from "./secrets/secret-names.js";
export { isLocation, isOrdinaryWord, isPlaceholder, isSecret, looksRandom } from "./secrets/secret-values.js";
export { type BackendSettings, secretsOf, secretTestFor } from "./secrets/secrets-in-settings.js";
export { SettingsReader, secretsInUrl } from "./secrets/settings-reader.js";
export {
  isReservedName,
  overrideFields,
  redactArguments,
  secretArguments,
  type ToolOverride,
} from "./tool-override.js";
export { hasContentBlocks, headersBlock, headersIn, isHeadersBlock, jsonResult, toolResult } from "./tool-result.js";
export { validTraceContext } from "./trace-context.js";
export {
  isInputRequired,
  questionForEra,
  replyForModern,
  resultForLegacy,
  toolForEra,
  urlErrorAsQuestions,
  withMeta,
} from "./translate.js";
