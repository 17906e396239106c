import { unescape as percentDecode } from "node:querystring";
import { isObject, type JsonObject, visitSchemas } from "@postern/mcp-wire";

export const schemasIn = (value: unknown): JsonObject[] => [value].flat().filter(isObject);

/** The subschemas that apply to a value only in some cases, apart from those of `anyOf` and `oneOf`. */
export const conditionalsOf = ({ then, else: otherwise, dependentSchemas, dependencies }: JsonObject): JsonObject[] =>
  [then, otherwise, ...Object.values({ ...Object(dependentSchemas), ...Object(dependencies) })].filter(isObject);

export const alternativesOf = ({ anyOf, oneOf }: JsonObject): JsonObject[] => [anyOf, oneOf].flatMap(schemasIn);

/** Follows the local references of one JSON Schema. */
export class SchemaGraph {
  readonly nodes: JsonObject[] = [];
  readonly #root: JsonObject;
  readonly #named = new Map<unknown, JsonObject>();

  constructor(root: JsonObject) {
    this.#root = root;
    visitSchemas(root, (node) => {
      this.nodes.push(node);
      if (node.$id) this.#named.set(node.$id, node);
      for (const anchor of [node.$anchor, node.$dynamicAnchor]) if (anchor) this.#named.set(`#${anchor}`, node);
    });
  }

  /** `start`, and all that is reached from it by `$ref` and by `next`. */
  reach(start: JsonObject[], next: (node: JsonObject) => JsonObject[]): JsonObject[] {
    const found = new Set(start);
    for (const node of found) for (const other of [...this.referenced(node), ...next(node)]) found.add(other);
    return [...found];
  }

  /** `ends`, and every schema that contains one of them or refers to one, however indirectly. */
  leadingTo(ends: Iterable<JsonObject>): Set<JsonObject> {
    const sources = new Map<unknown, JsonObject[]>(this.nodes.map((node) => [node, []]));
    for (const node of this.nodes) {
      // A keyword holds a schema, or a list or a map of them.
      const inner = Object.values(node).flatMap((held) =>
        sources.has(held) || typeof held !== "object" ? [held] : Object.values(held ?? {}),
      );
      for (const other of [...inner, ...this.referenced(node)]) sources.get(other)?.push(node);
    }
    const found = new Set(ends);
    for (const node of found) for (const source of sources.get(node) ?? []) found.add(source);
    return found;
  }

  /** These schemas and all that apply together with them, through `allOf` and `$ref`. */
  conjuncts(schemas: JsonObject[]): JsonObject[] {
    return this.reach(schemas, (node) => schemasIn(node.allOf));
  }

  /** The subschema of property `name` that has `keyword`. `owners` are the schemas of the containing object. */
  annotated(owners: JsonObject[], name: string, keyword: string): JsonObject | undefined {
    const declared = owners.flatMap(({ properties }) => schemasIn(Object(properties)[name]));
    const parts = this.reach(declared, (node) => [...schemasIn(node.allOf), ...alternativesOf(node)]);
    return parts.find((part) => Object.hasOwn(part, keyword));
  }

  /** The schema that a `$ref` points to, if it has one and that is found. */
  referenced({ $ref, $dynamicRef }: JsonObject): JsonObject[] {
    const reference = $ref ?? $dynamicRef;
    if (typeof reference !== "string") return [];
    const [base, pointer = ""] = reference.split("#");
    if (pointer && !pointer.startsWith("/")) return schemasIn(this.#named.get(`#${pointer}`));
    const steps = percentDecode(pointer).split("/").slice(1).map(unescapeStep);
    return schemasIn(
      steps.reduce<unknown>((node, step) => Object(node)[step], base ? this.#named.get(base) : this.#root),
    );
  }
}

/** One step of a JSON Pointer, as the key that it stands for. */
export const unescapeStep = (step: string): string => step.replaceAll("~1", "/").replaceAll("~0", "~");
