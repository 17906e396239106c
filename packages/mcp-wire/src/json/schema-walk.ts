import { isObject, Json, type JsonObject } from "./json.js";

/** Keywords that hold instance data, in which nothing is a keyword. */
const DATA = new Set(["const", "enum", "default", "examples", "example"]);
/** Keywords that hold schemas under names of the author's choosing. */
const NAMED = new Set(["properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"]);

/** Visits every subschema. `path` lists its property names, if it is reached through "properties" alone. */
export function visitSchemas(root: unknown, visit: (schema: JsonObject, path: string[] | undefined) => void): void {
  const walk = (node: unknown, path: string[] | undefined): void => {
    if (Array.isArray(node)) for (const item of node) walk(item, undefined);
    if (!isObject(node)) return;
    visit(node, path);
    for (const [keyword, value] of Object.entries(node)) {
      if (NAMED.has(keyword) && isObject(value)) {
        const reachable = keyword === "properties" ? path : undefined;
        for (const [name, child] of Object.entries(value)) walk(child, reachable && [...reachable, name]);
      } else if (!DATA.has(keyword)) walk(value, undefined);
    }
  };
  walk(root, []);
}

/** Rewrites a schema's local references (`#/…`) for when the schema is nested at `pointer` inside another. */
export function rebaseSchema(schema: Json, pointer: string): Json {
  if (schema.isArray) return Json.of(schema.items.map((item) => rebaseSchema(item, pointer)));
  const id = schema.get("$id")?.value;
  if (!schema.isObject || (typeof id === "string" && !id.startsWith("#"))) return schema;
  return mapMembers(schema, (member, keyword) => {
    if (NAMED.has(keyword) && member.isObject) return mapMembers(member, (child) => rebaseSchema(child, pointer));
    const isPointer = (keyword === "$ref" || keyword === "$dynamicRef") && /^"#[/"]/.test(member.text);
    if (isPointer) return Json.of(pointer + (member.value as string).slice(1));
    return DATA.has(keyword) ? member : rebaseSchema(member, pointer);
  });
}

function mapMembers(object: Json, change: (member: Json, key: string) => Json): Json {
  return object.with(Object.fromEntries([...object.members].map(([key, member]) => [key, change(member, key)])));
}
