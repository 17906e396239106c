import { isObject, type Json, type JsonObject } from "@postern/mcp-wire";

/** Keywords that say nothing of a value, or only what type it is. */
const OF_TYPE = [
  "type",
  "$schema",
  "title",
  "description",
  "default",
  "examples",
  "deprecated",
  "readOnly",
  "writeOnly",
];
const OF_MEMBERS = [...OF_TYPE, "properties", "additionalProperties", "required", "$defs", "definitions"];
const OF_ITEMS = [...OF_TYPE, "items", "minItems", "maxItems"];
/** Opening a level has a cost of its own, so below this depth a value is built in one go. */
const MAX_DEPTH = 8;
const MAX_SMALL_BYTES = 65_536;

const usesOnly = (schema: unknown, keywords: readonly string[]): schema is JsonObject =>
  isObject(schema) && Object.keys(schema).every((keyword) => keywords.includes(keyword));

const own = (holder: unknown, key: string): unknown =>
  isObject(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined;

/**
 * A value that the schema judges exactly as it would `json.value`. A large part of which the schema checks only the
 * type, such as a file's content, is not built: an empty value of that type stands in for it.
 */
export function valueToCheck(json: Json, schema: unknown, depth = 0): unknown {
  if (!json.isLarge || depth > MAX_DEPTH) return json.value;
  if (typeof schema === "boolean" || usesOnly(schema, OF_TYPE))
    return json.isObject ? {} : json.isArray ? [] : json.isString ? "" : json.value;
  // Many small members are built more quickly together.
  if (json.smallBytes > MAX_SMALL_BYTES) return json.value;
  if (json.isObject && usesOnly(schema, OF_MEMBERS)) {
    const schemaOf = (key: string): unknown => own(schema.properties, key) ?? schema.additionalProperties ?? true;
    return Object.fromEntries(
      [...json.members].map(([key, part]) => [key, valueToCheck(part, schemaOf(key), depth + 1)]),
    );
  }
  if (json.isArray && usesOnly(schema, OF_ITEMS))
    return json.items.map((item) => valueToCheck(item, schema.items ?? true, depth + 1));
  return json.value;
}
