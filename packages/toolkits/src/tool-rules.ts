import { randomUUID } from "node:crypto";
import type { Providers } from "@postern/credentials";
import { Json } from "@postern/mcp-wire";
import { schemaFault } from "@postern/tool-registry";
import { chooseBackend } from "./backends/choose-backend.js";
import { withMaskedRestored } from "./backends/http/masked-fields.js";
import type { ToolFields, ToolRecord } from "./tool-fields.js";

export type ToolChanges = { [Field in keyof ToolFields]?: ToolFields[Field] | undefined };
export type NewTool = ToolChanges & Pick<ToolFields, "name" | "function_name">;

export function newTool(
  toolkitId: string,
  { name, function_name }: Pick<NewTool, "name" | "function_name">,
): ToolRecord {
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
    source: "api",
  };
}

/** A copy of the tool with the given changes, and with the fields that follow from them. */
export function changedTool(tool: ToolRecord, changes: ToolChanges): ToolRecord {
  const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
  const merged = { ...tool, ...given };
  // A declared tool is never read and written back, so it has nothing to restore.
  const next =
    tool.source === "config" ? merged : withMaskedRestored(merged, tool, chooseBackend(tool).maskedFields(false));
  if (changes.credential_provider_name !== undefined)
    next.requires_credentials = changes.requires_credentials ?? Boolean(next.credential_provider_name);
  next.credential_provider_name ||= null;
  if (!next.input_schema.get("type")) next.input_schema = next.input_schema.with({ type: "object" });
  return next;
}

/**
 * Why the tool could never be called as it stands, whatever its credential is, as "field: reason". Checking a schema
 * may compile it, which is skipped for those whose text is in `validSchemas`.
 */
export function toolFault(tool: ToolRecord, validSchemas?: ReadonlySet<string>): string | undefined {
  const { input_schema, requires_credentials, credential_provider_name } = tool;
  if (input_schema.get("type")?.value !== "object") return 'input_schema: its type must be "object"';
  const inSchema = validSchemas?.has(input_schema.text) ? undefined : schemaFault(input_schema.value);
  if (inSchema) return `input_schema: ${inSchema}`;
  const inBackend = chooseBackend(tool).fault(input_schema);
  if (inBackend || !requires_credentials || credential_provider_name) return inBackend;
  return "credential_provider_name: required with requires_credentials";
}

/** Throws unless the tool's credential provider exists, and may be sent to its URL. */
export function checkCredential(tool: ToolRecord, providers: Providers): void {
  const { requires_credentials, credential_provider_name } = tool;
  const provider = credential_provider_name ? providers.get(credential_provider_name, "invalid_input") : undefined;
  const { url } = chooseBackend(tool);
  if (requires_credentials && url) provider?.checkHost(new URL(url));
}
