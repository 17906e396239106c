import { z } from "zod";
import { HAS_REFERENCE } from "./references.js";

type Schema = z.core.JSONSchema.BaseSchema;

/** The keywords that a string with `${NAME}` in it can't be held to, until that is expanded. */
const STRING_RULES = ["enum", "const", "pattern", "minLength", "maxLength"] as const;

/** Taplo refuses a whole schema for one pattern that Rust can't read: one with `\0`, or a bare `[` in a class. */
function portable(pattern: string): string {
  const inClass = (token: string): string => (token === "[" ? "\\[" : token);
  return pattern
    .replace(/\\.|\[((?:\\.|[^\\\]])*)\]/g, (token, members?: string) =>
      members === undefined ? token : `[${members.replace(/\\.|\[/g, inClass)}]`,
    )
    .replace(/\\./g, (token) => (token === "\\0" ? "\\x00" : token));
}

function acceptAsLoaderDoes(source: z.core.$ZodType, schema: Schema): void {
  const { def } = (source as z.core.$ZodTypes)._zod;
  // zod omits the default of a schema that transforms its input.
  if (def.type === "default" && schema.default === undefined && typeof def.defaultValue !== "object")
    schema.default = def.defaultValue as never;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
  // Validators differ on formats, and theirs of a URI refuses URLs that the loader takes.
  if (schema.format === "uri") schema.pattern ??= "^ *[A-Za-z][A-Za-z0-9+.-]*:";
  delete schema.format;
  if (schema.pattern) schema.pattern = portable(schema.pattern);
  // Some text may be written as a number or a boolean, as in `PORT = 3000`.
  if (def.type === "pipe" && schema.type === "string" && z.safeParse(source, 1).success)
    Object.assign(schema, { type: ["string", "integer", "boolean"] });
}

/** Lets each string be a reference instead. The names of keys are never expanded, so `propertyNames` is left alone. */
function allowReferences(schema: unknown): void {
  if (typeof schema !== "object" || schema === null) return;
  const {
    properties = {},
    definitions = {},
    items,
    additionalProperties,
    anyOf,
    oneOf,
    allOf,
  } = schema as Record<string, object>;
  for (const inner of [
    Object.values(properties),
    Object.values(definitions),
    items,
    additionalProperties,
    anyOf,
    oneOf,
    allOf,
  ].flat())
    allowReferences(inner);
  const node = schema as Record<string, unknown>;
  const rules = STRING_RULES.filter((keyword) => keyword in node);
  if (rules.length === 0 || ![node.type].flat().includes("string")) return;
  node.anyOf = [Object.fromEntries(rules.map((keyword) => [keyword, node[keyword]])), { pattern: HAS_REFERENCE }];
  for (const keyword of rules) delete node[keyword];
}

/** A JSON Schema of the file as it is written, in the draft that editors know best. */
export function fileSchemaOf(schema: z.ZodType, title: string): Record<string, unknown> {
  const { $schema, ...rest } = z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    override: ({ zodSchema, jsonSchema }) => acceptAsLoaderDoes(zodSchema, jsonSchema),
  });
  allowReferences(rest);
  return { $schema, title, ...rest };
}
