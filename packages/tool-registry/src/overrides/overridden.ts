import { hash } from "node:crypto";
import type { Json, JsonObject, Secrets, ToolOverride } from "@postern/mcp-wire";
import type { Tool } from "../catalogue/tool.js";
import { FixedArguments } from "./fixed-arguments.js";
import { argumentNames, schemaWithoutFixed } from "./schema-without-fixed.js";

/** A tool with an override's description, timeout and fixed arguments. */
export function overridden<Given extends Tool>(
  given: Given,
  { description, timeout, fixed: text }: ToolOverride,
  secrets: Secrets,
): Given {
  const described = description === undefined ? {} : { description: secrets.credentials.text(description) };
  const tool = { ...given, definition: given.definition.with(described), timeoutMs: timeout };
  if (text === undefined) return tool;

  const schema = tool.definition.get("inputSchema") as Json<JsonObject>;
  const fixed = new FixedArguments(text, argumentNames(schema), secrets);
  return {
    ...tool,
    fixed,
    definition: tool.definition.with({ inputSchema: schemaWithoutFixed(schema, fixed.values) }),
    // Clients send no header for a fixed argument. `invoke` still sends the server all of them.
    mirrored: tool.mirrored.filter(({ path: [name = ""] }) => !fixed.values.get(name)),
    // So that a call that was held with other fixed arguments does not run.
    backend: hash("sha256", `${tool.backend} ${text}`),
  };
}
