import { AT_ONCE_BYTES, atOnce, isObject, type Json, type JsonObject, type Steps, Turns } from "@postern/mcp-wire";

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
/** Opening a level has a cost of its own, so below this depth a value is built in one go, unless it is very long. */
const MAX_DEPTH = 8;
const MAX_SMALL_BYTES = 65_536;

const usesOnly = (schema: unknown, keywords: readonly string[]): schema is JsonObject =>
  isObject(schema) && Object.keys(schema).every((keyword) => keywords.includes(keyword));

const own = (holder: unknown, key: string): unknown =>
  isObject(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined;

/** One for the whole process, so that few of the values, which take many times their text's memory, exist at a time. */
const building = new Turns();

/** `schema` is undefined where any part of the value may matter. */
function* build(json: Json, schema: unknown, depth: number): Steps<unknown> {
  if (!json.isLarge) return json.value;
  const { isArray } = json;
  if (typeof schema === "boolean" || usesOnly(schema, OF_TYPE))
    return json.isObject ? {} : isArray ? [] : json.isString ? "" : json.value;
  const simple = usesOnly(schema, isArray ? OF_ITEMS : OF_MEMBERS) ? schema : undefined;
  // Many small members are built more quickly together.
  const isQuickerWhole = !simple || depth > MAX_DEPTH || json.smallBytes > MAX_SMALL_BYTES;
  if ((isQuickerWhole && json.byteLength <= AT_ONCE_BYTES) || !(isArray || json.isObject)) return json.value;

  const items: unknown[] = [];
  // With no prototype for now, so that `__proto__` is assigned like any other key.
  const members: JsonObject = Object.create(null);
  for (const batch of json.batches()) {
    if (batch.isLarge) {
      for (const [key, part] of isArray ? batch.items.entries() : batch.members) {
        const inner = isArray ? simple?.items : (own(simple?.properties, String(key)) ?? simple?.additionalProperties);
        const value = yield* build(part, simple && (inner ?? true), depth + 1);
        if (isArray) items.push(value);
        else members[key] = value;
        if (part.isLarge) yield;
      }
    } else if (isArray) items.push(...(batch.value as unknown[]));
    else Object.assign(members, batch.value);
    yield;
  }
  return isArray ? items : Object.setPrototypeOf(members, Object.prototype);
}

/**
 * A value that the schema judges exactly as it would `json.value`. A large part of which the schema checks only the
 * type, such as a file's content, is not built: an empty value of that type stands in for it. Other calls get turns
 * while a very long value is built, and this then gives a promise.
 */
export function valueToCheck(json: Json<JsonObject>, schema: unknown): unknown {
  if (!json.isLarge) return json.value;
  const [size, steps] = [json.byteLength, build(json, schema, 0)];
  return building.admits(size) ? atOnce(steps) : building.run(size, steps);
}
