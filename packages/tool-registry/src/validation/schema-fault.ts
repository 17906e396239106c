import type { JsonObject } from "@postern/mcp-wire";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { compileSchema } from "./schema-compiler.js";

/** Holds only the meta-schemas, which take a moment to compile and never change. */
let checkers: [Ajv, Ajv] | undefined;

/** Why a schema that an operator gave is not a valid one; undefined if it is. */
export function schemaFault(schema: JsonObject): string | undefined {
  const options = { strict: false, validateFormats: false, logger: false } as const;
  checkers ??= [new Ajv2020(options), new Ajv(options)];
  const { $schema, ...body } = schema;
  const [newest] = checkers;
  if (!checkers.some((checker) => checker.validateSchema(body)))
    return newest.errorsText(newest.errors?.slice(0, 1), { dataVar: "#" });
  const compiled = compileSchema(schema, () => true);
  return typeof compiled === "string" ? compiled : undefined;
}
