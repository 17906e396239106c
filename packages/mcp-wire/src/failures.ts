import type { ErrorCode, PosternError } from "@postern/core";
import { Json, type JsonObject } from "./json/json.js";
import { type Reply, RpcCode } from "./messages.js";

const RPC_CODES: Partial<Record<ErrorCode, number>> = {
  invalid_input: RpcCode.InvalidParams,
  not_found: RpcCode.InvalidParams,
  missing_capability: RpcCode.MissingCapability,
  unauthenticated: RpcCode.Server,
  forbidden: RpcCode.Server,
  too_large: RpcCode.Server,
  rate_limited: RpcCode.Server,
};

export function errorReply(code: number, message: string, data?: unknown): Reply {
  return { error: Json.of({ code, message, data }) };
}

export function replyFor(error: PosternError): Reply {
  return errorReply(RPC_CODES[error.code] ?? RpcCode.Internal, error.message, error.data);
}

/** A failure in the form that a model gets to read. */
export function toolError(text: string, _meta?: JsonObject): Json<JsonObject> {
  return Json.of({ content: [{ type: "text", text }], isError: true, _meta });
}

/** What a failed reply says; undefined for one that succeeded. */
export function failureText({ result, error }: Reply): string | undefined {
  if (error) return error.value.message;
  if (result.get("isError")?.text !== "true") return undefined;
  for (const { items: blocks } of result.get("content")?.batches() ?? []) {
    const said = blocks.find((block) => block.get("text")?.isString);
    if (said) return said.get<string>("text")?.value;
  }
  return "";
}
