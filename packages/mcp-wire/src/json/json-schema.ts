import { coreLimits, messageOf } from "@postern/core";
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

const MAX_DEPTH = coreLimits.message_depth.parse(undefined);

/** TOML has `nan` and `inf`, which JSON would turn into `null`. */
function isFiniteThroughout(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  return typeof value !== "object" || value === null || Object.values(value).every(isFiniteThroughout);
}

/** A setting that takes a table or, since TOML has no null and no integer past 2^53, JSON text. It gives JSON text. */
export const jsonObjectText = z
  .custom<JsonObject | string>()
  .meta({ anyOf: [{ type: "object" }, { type: "string" }] })
  .transform((value, context) => {
    try {
      if (!isFiniteThroughout(value)) throw new Error("JSON has no nan or inf");
      const text = typeof value === "string" ? value : Json.of(value).text;
      const json = Json.parse(text, { maxDepth: MAX_DEPTH, uniqueKeys: true });
      if (json.isObject) return json.text;
      throw new Error("Write names with their values, inside { }");
    } catch (error) {
      context.addIssue(`expected a table, or a JSON object as text. ${messageOf(error)}`);
      return z.NEVER;
    }
  });
