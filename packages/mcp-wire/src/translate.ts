// Translates messages between the 2025 and 2026 eras. Whatever needs no translation passes unchanged.
import { EMPTY_OBJECT, Json, type JsonObject } from "./json/json.js";
import { rebaseSchema } from "./json/schema-walk.js";
import { type Reply, RpcCode } from "./messages.js";
import { type Era, IDENTITY, Meta } from "./protocol.js";

const COMPLETE = Json.of("complete");
const OUR_META = Json.of({ [Meta.serverInfo]: IDENTITY });

/** Applies `changes` to `_meta`, which is removed if left empty, and `others` to the object itself. */
export function withMeta(object: Json<JsonObject>, changes: JsonObject, others?: JsonObject): Json<JsonObject> {
  const before = object.get("_meta");
  const after = (before?.isObject ? before : EMPTY_OBJECT).with(changes);
  const meta = after === before || after.text !== "{}" ? after : undefined;
  return object.with(others ? { ...others, _meta: meta } : { _meta: meta });
}

export function isInputRequired(reply: Reply): boolean {
  return reply.result?.get("resultType")?.value === "input_required";
}

/** Any reply, as a 2026 client must get it. What the gateway serves depends on the key, so no cache may share it. */
export function replyForModern(method: string, reply: Reply): Reply {
  const { result, error } = reply;
  if (error) {
    const renumbered = error.value.code === RpcCode.ResourceNotFound;
    return renumbered ? { error: error.with({ code: RpcCode.InvalidParams }) } : reply;
  }
  const meta = result.get("_meta");
  const changes: JsonObject = {
    resultType: result.get("resultType") ?? COMPLETE,
    _meta: meta?.isObject ? meta.with({ [Meta.serverInfo]: meta.get(Meta.serverInfo) ?? IDENTITY }) : OUR_META,
  };
  const cacheable = ["resources/read", "server/discover", "skills/get"].includes(method) || method.endsWith("/list");
  if (cacheable && !isInputRequired(reply)) {
    changes.ttlMs = result.get("ttlMs") ?? 0;
    changes.cacheScope = "private";
  }
  return { result: result.with(changes) };
}

/** A 2026 server's complete result, as a 2025 client must get it. `tool` is the definition of the tool called. */
export function resultForLegacy(result: Json<JsonObject>, tool: Json | undefined): Json<JsonObject> {
  const changes: JsonObject = { resultType: undefined, ttlMs: undefined, cacheScope: undefined };
  const structured = result.get("structuredContent");
  if (tool && structured && (!structured.isObject || needsWrapping(tool.get("outputSchema")))) {
    changes.structuredContent = { result: structured };
  }
  return withMeta(result, { [Meta.serverInfo]: undefined }, changes);
}

function needsWrapping(outputSchema: Json | undefined): outputSchema is Json {
  return outputSchema?.isObject === true && outputSchema.get("type")?.value !== "object";
}

/** A tool's definition as a client of that era must get it. The gateway runs tasks itself, and offers none. */
export function toolForEra(tool: Json<JsonObject>, era: Era): Json<JsonObject> {
  if (era === "modern") return tool.with({ execution: undefined });
  const changes: JsonObject = {};
  const execution = tool.get("execution");
  if (execution?.get("taskSupport")) changes.execution = execution.with({ taskSupport: "forbidden" });
  const schema = tool.get("outputSchema");
  if (needsWrapping(schema)) {
    const properties = { result: rebaseSchema(schema, "#/properties/result") };
    changes.outputSchema = { $schema: schema.get("$schema"), type: "object", properties, required: ["result"] };
  }
  return tool.with(changes);
}

/** A server's question as a client of that era must get it: only 2025 gives a URL elicitation an id. */
export function questionForEra(params: Json<JsonObject>, era: Era): Json<JsonObject> {
  if (params.get("mode")?.value !== "url") return params;
  return params.with({
    elicitationId: era === "modern" ? undefined : (params.get("elicitationId") ?? crypto.randomUUID()),
  });
}

const URL_QUESTION = "postern/url-";

/**
 * Converts a 2025 server's "URL elicitation required" error to a 2026 `input_required` result. If the person has
 * already declined, it stays an error, since asking again would loop. Other replies are unchanged.
 */
export function urlErrorAsQuestions(reply: Reply, answers: Json | undefined): Reply {
  if (reply.error?.value.code !== RpcCode.UrlElicitationRequired) return reply;
  const wanted = (reply.error.get("data")?.get("elicitations")?.items ?? []) as Json<JsonObject>[];
  const declined = [...(answers?.members ?? [])].some(
    ([key, answer]) => key.startsWith(URL_QUESTION) && answer.get("action")?.value !== "accept",
  );
  if (wanted.length === 0 || declined) return { error: reply.error.with({ code: RpcCode.Internal }) };
  const questions = wanted.map((params, index) => [
    URL_QUESTION + index,
    { method: "elicitation/create", params: questionForEra(params, "modern") },
  ]);
  return { result: Json.of({ resultType: "input_required", inputRequests: Object.fromEntries(questions) }) };
}
