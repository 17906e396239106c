import { type Logger, PosternError } from "@postern/core";
import {
  EMPTY_OBJECT,
  type Era,
  errorReply,
  type Json,
  type JsonObject,
  type Reply,
  RpcCode,
  replyBody,
  replyFor,
  replyForModern,
} from "@postern/mcp-wire";
import type { RpcResponse } from "./http/response-writer.js";

/** A client's request. `id` is its JSON text. */
export interface RpcRequest {
  readonly id: string;
  readonly method: string;
  readonly params: Json<JsonObject>;
  readonly era: Era;
  readonly message: Json;
}

export function rpcRequestOf(message: Json, era: Era): RpcRequest {
  const params = message.get<JsonObject>("params") ?? EMPTY_OBJECT;
  return { id: message.get("id")?.text ?? "null", method: String(message.get("method")?.value), params, era, message };
}

/** The response to a request that was rejected before it reached a method. */
export function protocolError(status: number, code: number, message: string, id = "null", data?: unknown): RpcResponse {
  return { status, body: replyBody(id, errorReply(code, message, data)) };
}

/** An error under its own HTTP status, rather than under 200 as a method's error is. */
export function errorResponse(error: PosternError, id = "null"): RpcResponse {
  const headers = error.retryAfterSeconds ? { "retry-after": String(error.retryAfterSeconds) } : undefined;
  return { status: error.status, headers, body: replyBody(id, replyFor(error)) };
}

export function methodNotFound({ id, era }: RpcRequest): RpcResponse {
  return protocolError(era === "modern" ? 404 : 200, RpcCode.MethodNotFound, "Method not found", id);
}

/** A method's reply, in the form that the client's era expects. */
export function replyResponse({ id, method, era }: RpcRequest, reply: Reply): RpcResponse {
  if (era === "legacy") return { body: replyBody(id, reply) };
  const status = reply.error?.value.code === RpcCode.MissingCapability ? 400 : 200;
  return { status, body: replyBody(id, replyForModern(method, reply)) };
}

/** The response for what a method threw. An unexpected error is logged. */
export function failureResponse(request: RpcRequest, thrown: unknown, logger: Logger): RpcResponse {
  const error = PosternError.reported(thrown, logger, { method: request.method });
  if (error.code === "rate_limited") return errorResponse(error, request.id);
  const isMissingResource = error.code === "not_found" && request.method.startsWith("resources/");
  return replyResponse(
    request,
    isMissingResource ? errorReply(RpcCode.ResourceNotFound, error.message, error.data) : replyFor(error),
  );
}
