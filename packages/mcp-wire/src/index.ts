export { ByteCollector } from "./byte-collector.js";
export { canonical } from "./json/canonical.js";
export { canBeAsked, cannotAsk, QUESTION_METHODS } from "./capabilities.js";
export { errorReply, failureText, replyFor, toolError } from "./failures.js";
export { basicAuthOf, type Exchanged, exchange, replyTooLarge } from "./http.js";
export { type Body, bytesOf, EMPTY_OBJECT, isObject, Json, type JsonObject, type Piece } from "./json/json.js";
export { jsonObject } from "./json/json-schema.js";
export { LineReader, replyIdAtEdges } from "./line-reader.js";
export {
  encodeNotification,
  encodeReply,
  encodeRequest,
  type Reply,
  RpcCode,
  type RpcError,
  replyBody,
  replyIn,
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
export {
  type Caller,
  type ClientSession,
  type Era,
  FEATURES,
  type Feature,
  IDENTITY,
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
  type Watcher,
} from "./protocol.js";
export { rebaseSchema, visitSchemas } from "./json/schema-walk.js";
export {
  isInputRequired,
  questionForEra,
  replyForModern,
  resultForLegacy,
  toolForEra,
  urlErrorAsQuestions,
  withMeta,
} from "./translate.js";
