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
import type { Answer } from "./outlet.js";

/** A client's request. `id` is its JSON text. */
export interface Inbound {
  readonly id: string;
  readonly method: string;
  readonly params: Json<JsonObject>;
  readonly era: Era;
  readonly message: Json;
}

export function inboundOf(message: Json, era: Era): Inbound {
  const params = message.get<JsonObject>("params") ?? EMPTY_OBJECT;
  return { id: message.get("id")?.text ?? "null", method: String(message.get("method")?.value), params, era, message };
}

/** A request turned away before it reached a method. */
export function rejection(status: number, code: number, message: string, id = "null", data?: unknown): Answer {
  return { status, body: replyBody(id, errorReply(code, message, data)) };
}

/** A refusal under its own HTTP status, for when no request has been read. */
export function refusal(error: PosternError, id = "null"): Answer {
  const headers = error.retryAfterSeconds ? { "retry-after": String(error.retryAfterSeconds) } : undefined;
  return { status: error.status, headers, body: replyBody(id, replyFor(error)) };
}

export function methodNotFound({ id, era }: Inbound): Answer {
  return rejection(era === "modern" ? 404 : 200, RpcCode.MethodNotFound, "Method not found", id);
}

export function answerWith({ id, method, era }: Inbound, reply: Reply): Answer {
  if (era === "legacy") return { body: replyBody(id, reply) };
  const status = reply.error?.value.code === RpcCode.MissingCapability ? 400 : 200;
  return { status, body: replyBody(id, replyForModern(method, reply)) };
}

export function answerForFailure(request: Inbound, thrown: unknown, logger: Logger): Answer {
  const error = PosternError.reported(thrown, logger, { method: request.method });
  if (error.code === "rate_limited") return refusal(error, request.id);
  const lostResource = error.code === "not_found" && request.method.startsWith("resources/");
  return answerWith(
    request,
    lostResource ? errorReply(RpcCode.ResourceNotFound, error.message, error.data) : replyFor(error),
  );
}
