import { isObject, type JsonObject } from "@postern/mcp-wire";
import { type OpenApiDocument, objectIn, objectsIn } from "./document.js";

const ONE_SCHEMA = [
  "items",
  "additionalProperties",
  "not",
  "if",
  "then",
  "else",
  "contains",
  "propertyNames",
  "unevaluatedProperties",
  "unevaluatedItems",
];
const SCHEMA_LIST = ["allOf", "anyOf", "oneOf", "prefixItems"];
const SCHEMA_MAP = ["properties", "patternProperties", "dependentSchemas"];
/** OpenAPI's own keywords, and those that mean nothing once references are resolved. */
const DROPPED =
  /^(?:x-.*|xml|externalDocs|discriminator|examples?|nullable|readOnly|writeOnly|\$schema|\$id|\$anchor|\$defs|definitions)$/;

/** A request may not carry a read-only property, even one that responses must have. */
function isReadOnly(schema: JsonObject, name: string, depth = 0): boolean {
  if (objectIn(objectIn(schema, "properties"), name).readOnly === true) return true;
  return depth < 8 && objectsIn(schema, "allOf").some((part) => isReadOnly(part, name, depth + 1));
}

function mapChildren(schema: JsonObject, change: (child: unknown) => unknown): JsonObject {
  const entries = Object.entries(schema).filter(([keyword]) => !DROPPED.test(keyword));
  return Object.fromEntries(
    entries.map(([keyword, value]) => {
      if (ONE_SCHEMA.includes(keyword)) return [keyword, change(value)];
      if (SCHEMA_LIST.includes(keyword) && Array.isArray(value)) return [keyword, value.map(change)];
      if (!SCHEMA_MAP.includes(keyword) || !isObject(value)) return [keyword, value];
      const sent = Object.entries(value).filter(([name]) => keyword !== "properties" || !isReadOnly(schema, name));
      return [keyword, Object.fromEntries(sent.map(([name, child]) => [name, change(child)]))];
    }),
  );
}

/** Rewrites OpenAPI 3.0's own forms (`nullable`, boolean `exclusiveMinimum`) as plain JSON Schema. */
function toJsonSchema(schema: JsonObject, original: JsonObject): JsonObject {
  const { required, oneOf, ...rest } = schema;
  const result: JsonObject = rest;
  if (Array.isArray(required)) result.required = [...new Set(required)].filter((name) => !isReadOnly(original, name));
  // Real documents use oneOf for branches that overlap, and their servers accept what matches several.
  if (oneOf) result[result.anyOf ? "oneOf" : "anyOf"] = oneOf;
  for (const [exclusive, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (result[exclusive] === true) [result[exclusive], result[bound]] = [result[bound], undefined];
    else if (result[exclusive] === false) result[exclusive] = undefined;
  }
  if (original.nullable !== true) return result;
  if (typeof result.type !== "string" || result.allOf || result.anyOf)
    return { anyOf: [result, { type: "null" }], description: result.description };
  return {
    ...result,
    type: [result.type, "null"],
    enum: Array.isArray(result.enum) ? [...new Set([...result.enum, null])] : undefined,
  };
}

/**
 * Converts an operation's schema to self-contained JSON Schema. A subschema that is used once is inlined. One that is
 * reused or recursive goes in `$defs`, so the result is never larger than the document.
 */
export function standaloneSchema(root: JsonObject, { names }: OpenApiDocument): JsonObject {
  const uses = new Map<JsonObject, number>();
  const count = (schema: unknown): void => {
    if (!isObject(schema)) return;
    if (typeof schema.$ref === "string")
      throw new Error(`it refers to another document (${schema.$ref}); bundle them first`);
    uses.set(schema, (uses.get(schema) ?? 0) + 1);
    if (uses.get(schema) === 1) mapChildren(schema, count);
  };
  count(root);

  const defined = new Map<JsonObject, string>();
  const $defs: JsonObject = {};
  const convert = (schema: JsonObject): JsonObject => toJsonSchema(mapChildren(schema, write), schema);
  const write = (schema: unknown): unknown => {
    if (!isObject(schema)) return schema;
    const isLeaf = ![...ONE_SCHEMA, ...SCHEMA_LIST, ...SCHEMA_MAP, "enum"].some((keyword) => keyword in schema);
    if (uses.get(schema) === 1 || isLeaf) return convert(schema);
    if (!defined.has(schema)) {
      const wanted = (names.get(schema) || "schema").replace(/\W/g, "_");
      const name = wanted in $defs ? `${wanted}_${defined.size}` : wanted;
      defined.set(schema, name);
      $defs[name] = true;
      $defs[name] = convert(schema);
    }
    return { $ref: `#/$defs/${defined.get(schema)}` };
  };
  return { ...convert(root), $defs: defined.size > 0 ? $defs : undefined };
}
