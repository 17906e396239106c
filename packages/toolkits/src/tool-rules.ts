import { randomUUID } from "node:crypto";
import { PosternError, REDACTED } from "@postern/core";
import type { Providers } from "@postern/credentials";
import { Json } from "@postern/mcp-wire";
import { schemaFault } from "@postern/tool-registry";
import { pathArguments, placeholdersInQuery } from "./http-request.js";
import { withHiddenRestored } from "./shown-tool.js";
import { isUrl, type ToolFields, type ToolRecord } from "./tool-fields.js";
import { POST_AS_JSON } from "./toolkit-tool.js";

export type ToolChanges = { [Field in keyof ToolFields]?: ToolFields[Field] | undefined };
export type NewTool = ToolChanges & Pick<ToolFields, "name" | "function_name">;

export function newTool(toolkitId: string, { name, function_name }: NewTool): ToolRecord {
  return {
    id: randomUUID(),
    toolkit_id: toolkitId,
    name,
    display_name: name,
    description: "",
    function_name,
    input_schema: Json.of({ type: "object" }),
    requires_credentials: false,
    credential_provider_name: null,
    allowed_roles: [],
    dangerous: false,
    timeout_seconds: null,
    is_active: true,
    usage_count: 0,
    http: null,
    effects: null,
    trust: "external",
    operation: null,
  };
}

export function changedTool(tool: ToolRecord, changes: ToolChanges): ToolRecord {
  const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
  const next = withHiddenRestored({ ...tool, ...given }, tool);
  if (changes.credential_provider_name !== undefined)
    next.requires_credentials = changes.requires_credentials ?? Boolean(next.credential_provider_name);
  next.credential_provider_name ||= null;
  if (!next.input_schema.get("type")) next.input_schema = next.input_schema.with({ type: "object" });
  return next;
}

/** Throws if the tool could never be called as it stands. */
export function checkTool(tool: ToolRecord, providers: Providers): void {
  const { name, function_name, input_schema, http, requires_credentials, credential_provider_name } = tool;
  const refuse = (field: string, fault: string): never => {
    throw new PosternError("invalid_input", `Invalid tool "${name}": ${field}: ${fault}`);
  };
  const fault =
    input_schema.get("type")?.value === "object" ? schemaFault(input_schema.value) : 'its type must be "object"';
  if (fault) refuse("input_schema", fault);
  if (function_name.includes(REDACTED))
    refuse("function_name", `give the whole URL, with the real value in place of ${REDACTED}`);
  if (http?.path?.includes(REDACTED)) refuse("http.path", `give the real value in place of ${REDACTED}`);
  if (requires_credentials && !credential_provider_name)
    refuse("credential_provider_name", "required with requires_credentials");
  const provider = credential_provider_name ? providers.get(credential_provider_name, "invalid_input") : undefined;
  if (!isUrl(function_name)) return http ? refuse("http", "goes only with a URL") : undefined;
  if (requires_credentials) provider?.checkHost(new URL(function_name));
  const misplaced = placeholdersInQuery(function_name).find((argument) =>
    input_schema.get("properties")?.get(argument),
  );
  if (misplaced) refuse("function_name", `only the path takes {${misplaced}}; list it in http.query instead`);
  for (const argument of pathArguments(function_name, http ?? POST_AS_JSON)) {
    const known = input_schema.get("properties")?.get(argument) ?? http?.fixed?.[argument];
    if (known === undefined) refuse("input_schema", `has no property "${argument}", which the path takes`);
  }
}
