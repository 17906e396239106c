import type { Json, JsonObject } from "../json/json.js";
import type { Reply } from "../messages.js";
import { withMeta } from "../translate.js";

const REDACTED_KEY = "postern/redacted";

/** In the `_meta` of a reply from which a secret was taken. */
export const REDACTED_META: JsonObject = { [REDACTED_KEY]: true };

export function markRedacted(result: Json<JsonObject>): Json<JsonObject> {
  return withMeta(result, REDACTED_META);
}

export function isRedacted({ result, error }: Reply): boolean {
  const holder = result ?? (error.get("_meta") ? error : error.get("data"));
  return holder?.get("_meta")?.get(REDACTED_KEY) !== undefined;
}
