import { isObject, type JsonObject, visitSchemas } from "@postern/mcp-wire";
import { alternativesOf, conditionalsOf, SchemaGraph, schemasIn } from "./schema-graph.js";

function subschemasOf(schema: JsonObject): JsonObject[] {
  const all: JsonObject[] = [];
  visitSchemas(schema, (node) => all.push(node));
  return all;
}

/** Accepts null for OpenAPI's `nullable` (enums too), and for a null default, as in Python's `x: str = None`. */
function allowNull(node: JsonObject): void {
  if (node.nullable !== true && node["x-nullable"] !== true && node.default !== null) return;
  if (node.type) node.nullable = true;
  if (Array.isArray(node.enum) && !node.enum.includes(null)) node.enum = [...node.enum, null];
}

/** Past 2^53, parsing rounds the last value that is in range to the bound itself. */
function includeRoundedBounds(node: JsonObject): void {
  for (const [exclusive, inclusive] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    const bound = node[exclusive];
    if (typeof bound !== "number" || Math.abs(bound) <= Number.MAX_SAFE_INTEGER) continue;
    node[inclusive] ??= bound;
    delete node[exclusive];
  }
}

/** Makes properties optional if they have a default or are `readOnly`. Returns the schemas that it changed. */
function dropDefaulted(graph: SchemaGraph, keptStrict: Set<JsonObject>): Set<JsonObject> {
  const changed = new Set<JsonObject>();
  const drop = (node: JsonObject, owners: JsonObject[]): void => {
    const isOptional = (name: string): boolean =>
      Boolean(graph.annotated(owners, name, "default") ?? graph.annotated(owners, name, "readOnly")?.readOnly);
    const dropFrom = (holder: JsonObject, key: string): void => {
      const names = holder[key];
      if (!Array.isArray(names) || !names.some(isOptional)) return;
      holder[key] = names.filter((name) => !isOptional(name));
      changed.add(node);
    };
    dropFrom(node, "required");
    for (const lists of [node.dependentRequired, node.dependencies].filter(isObject))
      for (const key of Object.keys(lists)) dropFrom(lists, key);
  };
  // A branch inherits defaults from its enclosing schemas, but not from its sibling branches.
  const visit = (schema: JsonObject, around: JsonObject[], seen: Set<JsonObject>): void => {
    const own = graph.conjuncts([schema]).filter((node) => !seen.has(node) && !keptStrict.has(node));
    const owners = [...own, ...around];
    // Each branch is also visited as a root, so stop here if the enclosing schemas add no properties or `required`.
    if (!owners.some((node) => node.properties || node.required)) return;
    const branches = own.flatMap((node) => [...alternativesOf(node), ...conditionalsOf(node)]);
    const withBranches = [...owners, ...graph.conjuncts(own.flatMap(alternativesOf))];
    for (const node of own) {
      seen.add(node);
      drop(node, withBranches);
    }
    for (const branch of branches) visit(branch, owners, seen);
  };
  for (const node of graph.nodes) visit(node, [], new Set());
  return changed;
}

/** A looser copy of a schema, since real servers accept more than their published schemas say. */
export function relaxSchema(schema: JsonObject): JsonObject {
  const copy: JsonObject = JSON.parse(JSON.stringify(schema));
  const graph = new SchemaGraph(copy);
  // Schemas under `not` and `if` stay strict: relaxing a condition would make the whole schema refuse more.
  const conditions = graph.nodes.flatMap((node) => schemasIn([node.not, node.if]));
  const keptStrict = new Set(graph.reach(conditions, subschemasOf));
  const changed = dropDefaulted(graph, keptStrict);
  for (const node of graph.nodes.filter((each) => !keptStrict.has(each))) {
    allowNull(node);
    includeRoundedBounds(node);
  }
  // `oneOf` becomes `anyOf`: branches that differed only in required properties may now both match.
  const relaxed = graph.leadingTo(changed);
  const overlapping = graph.nodes.filter(({ oneOf }) => schemasIn(oneOf).some((branch) => relaxed.has(branch)));
  for (const node of overlapping) {
    node.allOf = [...[node.allOf ?? []].flat(), { anyOf: node.oneOf }];
    delete node.oneOf;
  }
  return copy;
}
