// The `[[toolkits]]` tables, and the toolkits and tools that they stand for.
import { hash } from "node:crypto";
import { slugOf } from "@postern/core";
import { accountFields, Json, type JsonObject, jsonObjectText } from "@postern/mcp-wire";
import { z } from "zod";
import {
  fixedArgumentsOf,
  httpMapping,
  type Toolkit,
  type ToolRecord,
  toolFields,
  toolkitFields,
} from "../tool-fields.js";
import { changedTool, newTool } from "../tool-rules.js";

const { toolkit_id, ...ownFields } = toolFields;

const declaredTool = z.strictObject({
  ...z.object(ownFields).partial().shape,
  name: toolFields.name,
  function_name: toolFields.function_name,
  input_schema: jsonObjectText.optional().describe("The JSON Schema of its arguments, as a table or as JSON text"),
  http: httpMapping
    .extend({ fixed: jsonObjectText.optional().describe("Arguments that are always sent, as a table or as JSON text") })
    .optional()
    .describe("For a URL: the method, and where each argument goes"),
});

const declaredToolkit = z
  .strictObject({
    ...toolkitFields,
    slug: z
      .string()
      .regex(/^(?=.{1,32}$)[a-z\d]+(?:-[a-z\d]+)*$/, "use up to 32 lower-case letters and digits, joined by -")
      .optional()
      .describe("The name as grants spell it, which identifies the toolkit; by default made from its name"),
    ...accountFields,
    tools: z.array(declaredTool).default([]),
  })
  .refine(({ name, slug }) => slug ?? slugOf(name), {
    path: ["slug"],
    error: "required, since the name has no Latin letter or digit",
  });

export const declaredToolkits = z.array(declaredToolkit).default([]);

export type DeclaredTool = z.output<typeof declaredTool>;
export type DeclaredToolkit = z.output<typeof declaredToolkit>;

export const slugOfDeclared = ({ name, slug }: DeclaredToolkit): string => slug ?? slugOf(name) ?? name;

/** A UUID of version 8 that depends only on `name`, so that it is the same on every replica and at every start. */
function stableId(name: string): string {
  return hash("sha256", name).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
}

/** `id` is that of the stored toolkit that it takes over. */
export function toolkitOf(declared: DeclaredToolkit, id?: string): Toolkit {
  const { name, description = "", slug: _, tools, ...account } = declared;
  const slug = slugOfDeclared(declared);
  return { id: id ?? stableId(`toolkit ${slug}`), name, slug, description, account, source: "config" };
}

/** `id` is that of the stored tool that it takes over. */
export function recordOf(declared: DeclaredTool, toolkitId: string, id?: string): ToolRecord {
  // Offline, reading a setting whose variable is unset throws. A copy leaves such settings out.
  const { input_schema, http, ...fields } = { ...declared };
  const { fixed, ...mapping } = { ...http };
  const blank = { ...newTool(toolkitId, fields), id: id ?? stableId(`tool ${fields.name}`), source: "config" } as const;
  return changedTool(blank, {
    ...fields,
    input_schema: input_schema === undefined ? undefined : Json.trusted<JsonObject>(input_schema),
    http:
      http &&
      ({
        ...mapping,
        ...(fixed !== undefined && { fixed: fixedArgumentsOf(Json.trusted(fixed)) }),
      } as ToolRecord["http"]),
  });
}
