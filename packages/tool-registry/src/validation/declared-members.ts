import { isObject, type Json, type JsonObject } from "@postern/mcp-wire";
import { alternativesOf, conditionalsOf, SchemaGraph, schemasIn } from "./schema-graph.js";

/** The schemas of the members that `properties` does not name. `true` allows any. */
function othersOf({ additionalProperties, unevaluatedProperties, patternProperties }: JsonObject): unknown[] {
  return [additionalProperties, unevaluatedProperties, ...Object.values(Object(patternProperties))].filter(Boolean);
}

/** What the parts of one schema share. Parts are kept by their nodes, so a recursive schema has few of them. */
interface Shared {
  graph: SchemaGraph;
  ids: Map<JsonObject, number>;
  parts: Map<string, DeclaredMembers>;
}

const byDefinition = new WeakMap<Json, DeclaredMembers>();

/** Which members a JSON Schema declares for a value, in any of its branches. A server may ignore all others. */
export class DeclaredMembers {
  /** Undefined if any member is allowed: the schema has no `properties`, or explicitly allows others. */
  readonly names: ReadonlySet<string> | undefined;
  readonly #shared: Shared;
  readonly #nodes: JsonObject[];
  readonly #named = new Map<string, JsonObject[]>();
  /** By a member's name, and under undefined for the members that are not named. */
  readonly #members = new Map<string | undefined, DeclaredMembers>();
  #items: DeclaredMembers | undefined;

  /** For the arguments of the tool that has this MCP definition. */
  static ofArguments(definition: Json): DeclaredMembers {
    let declared = byDefinition.get(definition);
    if (!declared) {
      const [root = {}] = schemasIn(definition.get("inputSchema")?.value);
      declared = new DeclaredMembers([root], { graph: new SchemaGraph(root), ids: new Map(), parts: new Map() });
      byDefinition.set(definition, declared);
    }
    return declared;
  }

  private constructor(schemas: JsonObject[], shared: Shared) {
    const nodes = shared.graph.reach(schemas, (node) => [
      ...schemasIn(node.allOf),
      ...alternativesOf(node),
      ...conditionalsOf(node),
    ]);
    for (const [name, schema] of nodes.flatMap(({ properties }) => Object.entries(Object(properties))))
      this.#named.set(name, [...(this.#named.get(name) ?? []), ...schemasIn(schema)]);
    const required = nodes.flatMap((node) => (Array.isArray(node.required) ? node.required : []));
    const isClosed = nodes.some(({ properties }) => isObject(properties)) && nodes.flatMap(othersOf).length === 0;
    this.names = isClosed ? new Set([...this.#named.keys(), ...required]) : undefined;
    this.#shared = shared;
    this.#nodes = nodes;
  }

  /** Whether the schema says nothing of this value, nor of anything inside it. */
  get isUnknown(): boolean {
    return this.#nodes.length === 0;
  }

  /** The same for a list's items. */
  get items(): DeclaredMembers {
    this.#items ??= this.#part(
      this.#nodes.flatMap(({ items, prefixItems }) => [items, prefixItems].flatMap(schemasIn)),
    );
    return this.#items;
  }

  /** The same for one member's value. */
  member(name: string): DeclaredMembers {
    const schemas = this.#named.get(name);
    const key = schemas && name;
    let member = this.#members.get(key);
    if (!member) {
      member = this.#part(schemas ?? schemasIn(this.#nodes.flatMap(othersOf)));
      this.#members.set(key, member);
    }
    return member;
  }

  #part(schemas: JsonObject[]): DeclaredMembers {
    const { ids, parts } = this.#shared;
    for (const schema of schemas) if (!ids.has(schema)) ids.set(schema, ids.size);
    const key = schemas.map((schema) => ids.get(schema)).join();
    const part = parts.get(key) ?? new DeclaredMembers(schemas, this.#shared);
    parts.set(key, part);
    return part;
  }
}
