import { REDACTED } from "@postern/core";
import type { Secrets } from "@postern/credentials";
import { EMPTY_OBJECT, type Json, type JsonObject, type Reply, withMeta } from "@postern/mcp-wire";

const REDACTED_KEY = "postern/redacted";

/** In the `_meta` of a reply from which a secret was taken. */
export const REDACTED_META: JsonObject = { [REDACTED_KEY]: true };

/** In the detail of its audit event. */
export const REDACTED_NOTE = `A secret in the reply was replaced by ${REDACTED}`;

export function markRedacted(result: Json<JsonObject>): Json<JsonObject> {
  return withMeta(result, REDACTED_META);
}

export function isRedacted({ result, error }: Reply): boolean {
  const holder = result ?? (error.get("_meta") ? error : error.get("data"));
  return holder?.get("_meta")?.get(REDACTED_KEY) !== undefined;
}

/** A reply without its backend's secrets, and saying so. If it held none, it is the object that was given. */
export function scrubReply(reply: Reply, { all, credentials }: Secrets): Reply {
  if (reply.result) {
    const result = credentials.json(reply.result);
    return result === reply.result ? reply : { result: markRedacted(result) };
  }
  const error = all.json(reply.error);
  if (error === reply.error) return reply;
  // Clients keep only an error's code, message and data, so it goes in the data wherever that can take it.
  const data = error.get<JsonObject>("data") ?? EMPTY_OBJECT;
  return { error: error.with(data.isObject ? { data: markRedacted(data) } : { _meta: REDACTED_META }) };
}
