import { type Body, type Json, type JsonObject, joined } from "./json/json.js";
import { quote } from "./json/json-scan.js";

export interface RpcError {
  code: number;
  message: string;
  data?: unknown;
}

/** The answer to a request, without its envelope. */
export type Reply = { result: Json<JsonObject>; error?: undefined } | { error: Json<RpcError>; result?: undefined };

export const RpcCode = {
  Parse: -32700,
  InvalidRequest: -32600,
  MethodNotFound: -32601,
  InvalidParams: -32602,
  Internal: -32603,
  Server: -32000,
  SessionNotFound: -32001,
  ResourceNotFound: -32002,
  HeaderMismatch: -32020,
  MissingCapability: -32021,
  UnsupportedVersion: -32022,
  UrlElicitationRequired: -32042,
} as const;

// Ids are JSON text, so that a client's id returns exactly as it was spelled.

function ending(head: string, { wire }: Json): Body {
  return typeof wire === "string" ? `${head}${wire}}` : [head, ...wire, "}"];
}

export function requestBody(id: string, method: string, params: Json): Body {
  return ending(`{"jsonrpc":"2.0","id":${id},"method":${quote(method)},"params":`, params);
}

export function encodeRequest(id: string, method: string, params: Json): string {
  return joined(requestBody(id, method, params)).toString();
}

export function encodeNotification(method: string, params?: Json): string {
  return `{"jsonrpc":"2.0","method":${JSON.stringify(method)}${params ? `,"params":${params.text}` : ""}}`;
}

export function replyBody(id: string, { result, error }: Reply): Body {
  return ending(`{"jsonrpc":"2.0","id":${id},"${result ? "result" : "error"}":`, result ?? error);
}

export function encodeReply(id: string, reply: Reply): string {
  return joined(replyBody(id, reply)).toString();
}

/** The reply in a response message, if it has a well-formed one. */
export function replyIn(message: Json): Reply | undefined {
  const result = message.get<JsonObject>("result");
  if (result?.isObject) return { result };
  const error = message.get<RpcError>("error");
  const wellFormed = error?.isObject && typeof error.value.code === "number" && typeof error.value.message === "string";
  return wellFormed ? { error } : undefined;
}
