import { unescape as percentDecode } from "node:querystring";
import { isDeepStrictEqual } from "node:util";
import { EMPTY_OBJECT, Json, type JsonObject } from "@postern/mcp-wire";
import { alternativesOf, conditionalsOf, SchemaGraph, schemasIn, unescapeStep } from "../validation/schema-graph.js";

const DEPENDENCY_KEYWORDS = ["dependentRequired", "dependentSchemas", "dependencies"];
/** Bounds the depth of recursion, and the time, that a chain of references can cost. */
const MAX_DEFINITIONS = 100;
const DEFINITION = /^#\/(\$defs|definitions)\/([^/]+)$/;

/** The names of the arguments that a tool's schema describes. */
export function argumentNames({ value }: Json<JsonObject>): string[] {
  const inPlace = new SchemaGraph(value).reach([value], (node) => [
    ...schemasIn(node.allOf),
    ...alternativesOf(node),
    ...conditionalsOf(node),
  ]);
  return [...new Set(inPlace.flatMap(({ properties }) => Object.keys(properties ?? {})))];
}

/** A tool's input schema as its callers see it: what is left to give once the `fixed` arguments are set. */
export function schemaWithoutFixed(schema: Json<JsonObject>, fixed: Json<JsonObject>): Json<JsonObject> {
  return new FixedRemover(schema, fixed).run();
}

/** Edits every subschema that applies to the arguments object itself. Those of nested objects stay as they are. */
class FixedRemover {
  readonly #root: Json<JsonObject>;
  readonly #fixed: Json<JsonObject>;
  readonly #graph: SchemaGraph;
  /** The edited definitions, by `$defs` or `definitions` and then by name. */
  readonly #definitions = new Map<string, JsonObject>();
  /** The definitions that are being edited, or have been, and the reference to use for each. */
  readonly #references = new Map<JsonObject, string>();

  constructor(root: Json<JsonObject>, fixed: Json<JsonObject>) {
    this.#root = root;
    this.#fixed = fixed;
    this.#graph = new SchemaGraph(root.value);
  }

  run(): Json<JsonObject> {
    let schema = this.#edit(this.#root) as Json<JsonObject>;
    const moves = this.#fixed.keys.flatMap((name) => this.#keepIfReferenced(name));
    for (const [keyword, edited] of this.#definitions)
      schema = schema.with({ [keyword]: (schema.get(keyword) ?? EMPTY_OBJECT).with(edited) });
    return schema.mapStrings(
      () => moves.length > 0,
      (text, preceding) => {
        const move = /"\$ref"\s*:\s*$/.test(preceding) && moves.find(({ from }) => `${text}/`.startsWith(`${from}/`));
        return move ? move.to + text.slice(move.from.length) : text;
      },
    );
  }

  /** Generators write a type that is used twice as a reference to its first use, which may be a fixed argument. */
  #keepIfReferenced(name: string): { from: string; to: string }[] {
    const from = `#/properties/${name.replaceAll("~", "~0").replaceAll("/", "~1")}`;
    const property = this.#root.get("properties")?.get(name);
    if (!property || !this.#graph.nodes.some(({ $ref }) => `${$ref}/`.startsWith(`${from}/`))) return [];
    const key = this.#unusedKey();
    this.#define("$defs", key, property.isObject ? property.with({ "x-mcp-header": undefined }) : property);
    return [{ from, to: `#/$defs/${key}` }];
  }

  #edit(node: Json): Json {
    if (!node.isObject) return node;
    const { keys } = this.#fixed;
    const withoutFixed = Object.fromEntries(keys.map((name) => [name, undefined]));
    const changes: JsonObject = { properties: node.get("properties")?.with(withoutFixed) };
    const conjuncts = node.get("allOf")?.items ?? [];
    const required = new Set<unknown>(node.get("required")?.items.map(({ value }) => value));

    for (const keyword of DEPENDENCY_KEYWORDS) {
      const kept: [string, Json | undefined][] = [];
      for (const [name, dependent] of node.get(keyword)?.members ?? []) {
        const isMet = keys.includes(name);
        if (isMet && dependent.isArray) for (const { value } of dependent.items) required.add(value);
        else if (isMet) conjuncts.push(dependent);
        const edited = dependent.isArray ? Json.of(this.#unfixed(dependent.value as string[])) : this.#edit(dependent);
        kept.push([name, isMet ? undefined : edited]);
      }
      changes[keyword] = node.get(keyword)?.with(Object.fromEntries(kept));
    }
    const stillRequired = this.#unfixed([...required] as string[]);
    if (required.size > 0) changes.required = stillRequired.length > 0 ? stillRequired : undefined;

    const condition = node.get("if");
    if (condition && this.#contradicts(condition)) {
      Object.assign(changes, Object.fromEntries(["if", "then", "else"].map((keyword) => [keyword, undefined])));
      if (node.get("else")) conjuncts.push(node.get("else") as Json);
    } else {
      for (const keyword of ["if", "then", "else"])
        if (node.get(keyword)) changes[keyword] = this.#edit(node.get(keyword) as Json);
    }
    for (const keyword of ["anyOf", "oneOf"]) {
      const branches = node.get(keyword)?.items ?? [];
      const possible = branches.filter((branch) => !this.#contradicts(branch));
      if (possible.length > 0) changes[keyword] = possible.map((branch) => this.#edit(branch));
    }
    if (conjuncts.length > 0) changes.allOf = conjuncts.map((conjunct) => this.#edit(conjunct));
    const least = node.get("minProperties")?.value;
    if (typeof least === "number") changes.minProperties = Math.max(0, least - keys.length);
    if (node.get("$ref")) changes.$ref = this.#editReferenced(node.value as JsonObject);
    return node.with(changes);
  }

  /** A definition that other schemas use too is copied, so that they keep their properties. */
  #editReferenced(node: JsonObject): unknown {
    const [target] = this.#graph.referenced(node);
    if (!target || target === this.#root.value) return node.$ref;
    const known = this.#references.get(target);
    if (known || this.#references.size >= MAX_DEFINITIONS) return known ?? node.$ref;
    const [, keyword = "", step = ""] = DEFINITION.exec(String(node.$ref)) ?? [];
    const name = unescapeStep(percentDecode(step));
    const original = this.#root.get(keyword)?.get(name) ?? Json.of(target);
    if (!this.#mentionsFixed(target)) return node.$ref;
    const users = this.#graph.nodes.filter(
      (other) => this.#graph.referenced(other).includes(target) || String(other.$ref).startsWith(`${node.$ref}/`),
    );
    if (keyword && users.length === 1) {
      this.#references.set(target, String(node.$ref));
      this.#define(keyword, name, this.#edit(original));
    } else {
      const key = this.#unusedKey();
      this.#references.set(target, `#/$defs/${key}`);
      this.#define("$defs", key, EMPTY_OBJECT);
      this.#define("$defs", key, this.#edit(original).with({ $id: undefined, $anchor: undefined }));
    }
    return this.#references.get(target);
  }

  #mentionsFixed(target: JsonObject): boolean {
    const text = JSON.stringify(
      this.#graph.reach([target], (node) => [...schemasIn(node.allOf), ...alternativesOf(node)]),
    );
    return this.#fixed.keys.some((name) => text.includes(JSON.stringify(name)));
  }

  /** Whether a branch is for another value of a fixed argument, as in a union whose discriminator is fixed. */
  #contradicts(branch: Json): boolean {
    const owners = this.#graph.conjuncts(schemasIn(branch.value));
    return [...this.#fixed.members].some(([name, { value }]) =>
      this.#graph
        .conjuncts(owners.flatMap(({ properties }) => schemasIn(Object(properties)[name])))
        .some((property) => {
          const allowed = "const" in property ? [property.const] : property.enum;
          return Array.isArray(allowed) && !allowed.some((each) => isDeepStrictEqual(each, value));
        }),
    );
  }

  #unfixed(names: string[]): string[] {
    return names.filter((name) => !this.#fixed.get(name));
  }

  #define(keyword: string, name: string, schema: Json): void {
    this.#definitions.set(keyword, { ...this.#definitions.get(keyword), [name]: schema });
  }

  #unusedKey(): string {
    for (let number = 1; ; number++) {
      const key = `shared${number}`;
      if (!this.#root.get("$defs")?.get(key) && !this.#definitions.get("$defs")?.[key]) return key;
    }
  }
}
