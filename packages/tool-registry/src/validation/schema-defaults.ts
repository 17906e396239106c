import { Json, type JsonObject, rebaseSchema } from "@postern/mcp-wire";
import { compileSchema } from "./schema-compiler.js";
import { SchemaGraph, schemasIn } from "./schema-graph.js";

const ROOT = "#/$defs/root";

const namesIn = (list: unknown): string[] => (Array.isArray(list) ? list : []);

/** The schemas that a schema gives to one member of an object. */
function forMember({ properties, patternProperties, additionalProperties }: JsonObject, name: string): JsonObject[] {
  if (Object.hasOwn(Object(properties), name)) return schemasIn(Object(properties)[name]);
  return schemasIn(patternProperties ? undefined : additionalProperties);
}

function forItem({ prefixItems, items, additionalItems }: JsonObject, at: number): JsonObject[] {
  if (Array.isArray(items)) return schemasIn(items[at] ?? additionalItems);
  return schemasIn(Object(prefixItems)[at] ?? items);
}

/**
 * Where Postern is a tool's server, it has to supply the default of a required property that a caller left out.
 * An optional property stays absent: an API may tell that from its default, as in a PATCH.
 */
export class RequiredDefaults {
  readonly #schema: Json<JsonObject>;
  readonly #graph: SchemaGraph;
  /** The original JSON text of each default, keyed by the subschema that declares it. */
  readonly #defaults = new Map<unknown, Json>();
  readonly #tests = new Map<JsonObject, (value: unknown) => boolean>();

  /** Undefined if the schema can't have a required property with a default. */
  static of(schema: Json<JsonObject>): RequiredDefaults | undefined {
    return schema.mentions('"default"') && schema.mentions(/"required"|"dependen/)
      ? new RequiredDefaults(schema)
      : undefined;
  }

  private constructor({ text }: Json<JsonObject>) {
    // Parse the whole schema first, so that each part's `value` is the same object as the graph's node.
    this.#schema = Json.trusted(text);
    this.#graph = new SchemaGraph(this.#schema.value);
    const parts: Json[] = [this.#schema];
    for (const part of parts) {
      const fallback = part.get("default");
      if (fallback) this.#defaults.set(part.value, fallback);
      for (const inner of part.isArray ? part.items : part.members.values()) parts.push(inner);
    }
  }

  /** `args` must be valid. What they already hold is kept exactly. */
  fill(args: Json<JsonObject>): Json<JsonObject> {
    return this.#fill(args, [this.#schema.value]) as Json<JsonObject>;
  }

  #fill(json: Json, schemas: JsonObject[]): Json {
    if (schemas.length === 0 || !(json.isObject || json.isArray)) return json;
    const owners = this.#graph.reach(schemas, (node) => [...schemasIn(node.allOf), ...this.#branches(node, json)]);
    if (json.isArray) {
      const { items } = json;
      const filled = items.map((item, at) =>
        this.#fill(
          item,
          owners.flatMap((owner) => forItem(owner, at)),
        ),
      );
      return filled.some((item, at) => item !== items[at]) ? Json.of(filled) : json;
    }
    const changes = new Map<string, Json | undefined>();
    for (const [name, member] of json.members) {
      const filled = this.#fill(
        member,
        owners.flatMap((owner) => forMember(owner, name)),
      );
      if (filled !== member) changes.set(name, filled);
    }
    for (const name of this.#missing(owners, json))
      changes.set(name, this.#defaults.get(this.#graph.annotated(owners, name, "default")));
    return json.with(Object.fromEntries(changes));
  }

  #missing(owners: JsonObject[], json: Json): string[] {
    const required = owners.flatMap(({ required, dependentRequired, dependencies }) => [
      ...namesIn(required),
      ...Object.entries({ ...Object(dependentRequired), ...Object(dependencies) }).flatMap(([name, others]) =>
        json.get(name) ? namesIn(others) : [],
      ),
    ]);
    return required.filter((name) => !json.get(name));
  }

  /** The branches that apply to a value. Of several matching alternatives, picks the one missing fewest properties. */
  #branches(node: JsonObject, json: Json): JsonObject[] {
    const lacking = (branch: JsonObject): number => this.#missing(this.#graph.conjuncts([branch]), json).length;
    const chosen = [node.anyOf, node.oneOf].flatMap((branches) =>
      schemasIn(branches)
        .filter((branch) => this.#fits(branch, json))
        .sort((one, other) => lacking(one) - lacking(other))
        .slice(0, 1),
    );
    const conditional = schemasIn(node.if).map((test) => (this.#fits(test, json, "if") ? node.then : node.else));
    const dependent = Object.entries({ ...Object(node.dependentSchemas), ...Object(node.dependencies) });
    return schemasIn([...chosen, ...conditional, ...dependent.map(([name, schema]) => json.get(name) && schema)]);
  }

  /** Whether a value matches a branch. Patterns are assumed to match, since a slow one can't be run here. */
  #fits(branch: JsonObject, json: Json, as?: "if"): boolean {
    let test = this.#tests.get(branch);
    if (!test) {
      const [root, part] = [this.#schema, Json.of(branch)].map((schema) => rebaseSchema(schema, ROOT).value);
      // An `if` must be tested strictly. The double `not` keeps `relaxSchema` from loosening it.
      const allOf = [as === "if" ? { not: { not: part } } : part];
      const compiled = compileSchema({ $schema: this.#schema.value.$schema, $defs: { root }, allOf }, () => true);
      test = typeof compiled === "string" ? () => false : compiled;
      this.#tests.set(branch, test);
    }
    return test(json.value);
  }
}
