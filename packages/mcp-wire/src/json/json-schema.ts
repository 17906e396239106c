import { z } from "zod";
import { isObject, Json, type JsonObject } from "./json.js";

/** A field of an operation that holds a JSON object exactly. Takes a plain object too. */
export const jsonObject = z
  .custom<Json<JsonObject> | JsonObject>(
    (value) => (value instanceof Json ? value.isObject : isObject(value)),
    "expected a JSON object",
  )
  .meta({ type: "object" })
  .transform((value) => Json.of<JsonObject>(value));
