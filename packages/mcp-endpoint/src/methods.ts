// The handling of MCP methods that is the same in both eras.
import { specTypeSchemas } from "@modelcontextprotocol/server";
import { type AuditEntry, PosternError, type Principal } from "@postern/core";
import {
  EMPTY_OBJECT,
  encodeNotification,
  Json,
  type JsonObject,
  LIST_KINDS,
  LISTS,
  type ListKind,
  LOG_LEVELS,
  type LogLevel,
  Meta,
  type RelayedMethod,
  replyForModern,
  validTraceContext,
  withMeta,
} from "@postern/mcp-wire";
import type { Catalogue } from "./catalogue.js";
import type { Exchange } from "./http/exchange.js";
import type { RpcResponse } from "./http/response-writer.js";
import type { EndpointSettings } from "./options.js";
import { type RpcRequest, replyResponse } from "./responses.js";

/** Always advertised in full, since upstreams can be added while a session is open. */
const CAPABILITIES: Json = Json.of({
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { subscribe: true, listChanged: true },
  completions: {},
  logging: {},
});

/** The fields that `initialize` and `server/discover` both return. Throws if the client is this gateway itself. */
export async function handshakeFields(
  { catalogue, instance }: EndpointSettings,
  principal: Principal,
  params: Json<JsonObject>,
): Promise<JsonObject> {
  if (instance && params.get("_meta")?.get(Meta.instance)?.value === instance) {
    throw new PosternError("invalid_input", "This gateway can't be its own upstream.");
  }
  const capabilities = CAPABILITIES.with({ extensions: catalogue.extensions?.(principal) });
  return { capabilities, instructions: await catalogue.instructions(principal) };
}

const PARAMS = {
  initialize: "InitializeRequestParams",
  "tools/call": "CallToolRequestParams",
  "prompts/get": "GetPromptRequestParams",
  "resources/read": "ReadResourceRequestParams",
  "completion/complete": "CompleteRequestParams",
  "resources/subscribe": "SubscribeRequestParams",
  "resources/unsubscribe": "UnsubscribeRequestParams",
  "logging/setLevel": "SetLevelRequestParams",
  "subscriptions/listen": "SubscriptionsListenRequestParams",
} as const;

const RELAYED: ReadonlySet<string> = new Set<RelayedMethod>([
  "tools/call",
  "prompts/get",
  "resources/read",
  "completion/complete",
]);
const LISTED = new Map<string, ListKind>(LIST_KINDS.map((kind) => [LISTS[kind].method, kind]));
const CHECKED_MEMBERS = new Set(["name", "arguments", "uri", "ref", "_meta"]);

export function isRelayed(method: string): method is RelayedMethod {
  return RELAYED.has(method);
}

/** Params in which large arguments are emptied, for a check that does not look into them and need not build them. */
export function withoutArguments<T>(params: Json<T> | undefined): Json<T> | undefined {
  return params?.isLarge && params.get("arguments")?.isObject ? params.with({ arguments: EMPTY_OBJECT }) : params;
}

/** Throws unless the params are what the specification asks of that method. */
export function checkParams(method: keyof typeof PARAMS, params: Json<JsonObject>): void {
  // A tool's arguments may be any object, and validating that with the schema would copy them.
  const isCall = method === "tools/call" && params.get("arguments")?.isObject;
  const checked = isCall ? { ...withoutArguments(params)?.value, arguments: undefined } : params.value;
  const [issue] = specTypeSchemas[PARAMS[method]]["~standard"].validate(checked).issues ?? [];
  if (issue)
    throw new PosternError("invalid_input", `Invalid params for ${method}: ${issue.path?.join(".")}: ${issue.message}`);
}

/** A relayed request's params, checked and ready to pass on. */
export function relayedParams(method: RelayedMethod, params: Json<JsonObject>, exchange: Exchange): Json<JsonObject> {
  checkParams(method, params);
  // Some servers' parsers ignore letter case, and would read "Name" in place of the "name" that was authorised.
  const ref = params.get("ref");
  for (const key of ref ? [...params.keys, ...ref.keys] : params.keys) {
    if (!CHECKED_MEMBERS.has(key) && CHECKED_MEMBERS.has(key.toUpperCase().toLowerCase())) {
      throw new PosternError("invalid_input", `Invalid params for ${method}: "${key}" must be in lower case.`);
    }
  }
  const plain = params.get("task") ? params.with({ task: undefined }) : params;
  const trace = validTraceContext(exchange.header("traceparent"), exchange.header("tracestate"));
  if (!trace || params.get("_meta")?.get("traceparent")) return plain;
  return withMeta(plain, { tracestate: undefined, ...trace });
}

/** How the audit log names a request that is refused before it reaches the catalogue. */
export function audited(
  method: RelayedMethod,
  params: Json<JsonObject>,
): Pick<AuditEntry, "category" | "name" | "via"> {
  const named = method === "completion/complete" ? params.get("ref") : params;
  const name = named?.get("name");
  const category = method === "tools/call" ? "tool_call" : name ? "prompt" : "resource";
  return { category, name: String((name ?? named?.get("uri"))?.value), via: "mcp" };
}

/** Serves a list, which is never paged, or an extension's method. Undefined for any other method. */
export function serveList(
  catalogue: Catalogue,
  principal: Principal,
  request: RpcRequest,
): Promise<RpcResponse> | undefined {
  const { id, method, params, era } = request;
  const kind = LISTED.get(method);
  if (!kind) return catalogue.extension?.(method, params, principal)?.then((reply) => replyResponse(request, reply));
  if ((params.get("cursor")?.value ?? "") !== "")
    throw new PosternError("invalid_input", "Invalid cursor: this list comes whole, in one page.");
  const rest = era === "modern" ? `,${replyForModern(method, { result: EMPTY_OBJECT }).result?.text.slice(1)}` : "}";
  return catalogue.list(principal, kind, era).then((items) => ({
    body: [`{"jsonrpc":"2.0","id":${id},"result":{"${kind}":`, items, `${rest}}`],
  }));
}

/** A notification from a call as its client should get it; undefined if the client did not ask for it. */
export function notificationFor(
  method: string,
  params: Json<JsonObject>,
  progressToken: Json | undefined,
  level: LogLevel | undefined,
): string | undefined {
  if (method === "notifications/progress")
    return progressToken && encodeNotification(method, params.with({ progressToken }));
  const quiet =
    method === "notifications/message" &&
    (!level || LOG_LEVELS.indexOf(params.get("level")?.value as LogLevel) < LOG_LEVELS.indexOf(level));
  return quiet ? undefined : encodeNotification(method, params);
}
