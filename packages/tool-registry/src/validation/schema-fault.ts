import { isObject, type JsonObject } from "@postern/mcp-wire";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { compileSchema, dialectsOf } from "./schema-compiler.js";

/** Holds only the meta-schemas, which take a moment to compile and never change. */
let checkers: [Ajv, Ajv] | undefined;

/** Keywords that hold no subschema, and that the meta-schemas check fully. */
const PLAIN_KEYWORDS = new Set([
  ..."title description default examples format type const required uniqueItems multipleOf".split(" "),
  ..."minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems".split(" "),
]);
/** Ajv nests the code for each subschema, so a very large schema can overflow its stack. */
const MAX_PLAIN_SUBSCHEMAS = 200;

/** Whether a valid schema is sure to compile, as it has no reference, pattern or other keyword that could fail to. */
function isPlain(schema: JsonObject): boolean {
  const nodes: unknown[] = [schema];
  for (const node of nodes) {
    if (typeof node === "boolean") continue;
    if (!isObject(node) || nodes.length > MAX_PLAIN_SUBSCHEMAS) return false;
    for (const [keyword, value] of Object.entries(node)) {
      if (keyword === "items" || keyword === "additionalProperties") nodes.push(value);
      else if (keyword === "properties" || keyword === "anyOf")
        for (const each of Object.values(value as object)) nodes.push(each);
      else if (keyword === "enum" ? (value as unknown[]).length === 0 : !PLAIN_KEYWORDS.has(keyword)) return false;
    }
  }
  return true;
}

/** Why a schema that an operator gave is not a valid one; undefined if it is. */
export function schemaFault(schema: JsonObject): string | undefined {
  const options = { strict: false, validateFormats: false, logger: false } as const;
  checkers ??= [new Ajv2020(options), new Ajv(options)];
  const { $schema, ...body } = schema;
  const [newest] = checkers;
  if (!checkers.some((checker) => checker.validateSchema(body)))
    return newest.errorsText(newest.errors?.slice(0, 1), { dataVar: "#" });
  // Compiling is most of the cost, which a start pays for every declared tool.
  if (dialectsOf($schema).length > 0 && isPlain(body)) return undefined;
  const compiled = compileSchema(schema, () => true);
  return typeof compiled === "string" ? compiled : undefined;
}
