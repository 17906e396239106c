import {
  hasScope,
  isoTime,
  listed,
  offsetField,
  operationsOn,
  PosternError,
  type Principal,
  sourceField,
  unsetField,
  withUnset,
} from "@postern/core";
import type { Providers } from "@postern/credentials";
import { accountFields, accountView, accountViewOf } from "@postern/mcp-wire";
import { z } from "zod";
import { chooseBackend } from "./backends/choose-backend.js";
import { importReport, importRequest } from "./openapi/import-fields.js";
import { type Toolkit, type ToolRecord, toolFields, toolkitFields } from "./tool-fields.js";
import type { Toolkits } from "./toolkits.js";
import type { VirtualServers } from "./virtual-servers.js";

export { type VirtualServerServices, virtualServerOperations } from "./virtual-server-operations.js";

export interface ToolkitServices {
  toolkits: Toolkits;
  providers: Providers;
  virtualServers: VirtualServers;
}

const defineOperation = operationsOn<ToolkitServices>();

const toolkitId = z.string().describe("The toolkit's id, name or slug");
const toolId = z.string().describe("The tool's id or name");
const { name: toolkitName, description: about } = toolkitFields;
const optionalFields = z.object(toolFields).partial().shape;

const toolView = z.object({
  id: z.uuid(),
  ...toolFields,
  usage_count: z.int().describe("How many times it has been invoked"),
  source: sourceField,
  warnings: z.array(z.string()).optional(),
});

const toolkitView = z.object({
  id: z.uuid(),
  name: z.string(),
  slug: z.string().describe("The grant @SLUG/* covers all of its tools"),
  description: z.string(),
  ...accountView.shape,
  tool_count: z.int(),
  source: sourceField,
});

function toolViewOf(record: ToolRecord, toolkits: Toolkits, reader: Principal): z.output<typeof toolView> {
  const { id, toolkit_id, name, operation, document_server, provenance, left_document, ...rest } = record;
  const warnings = toolkits.warningsFor(record);
  const off = toolkits.switchOf(record);
  if (off)
    warnings.push(`Switched off by ${off.by} at ${isoTime(off.at)}. To switch it on: postern tools enable ${name}`);
  return {
    id,
    toolkit_id,
    name,
    ...rest,
    is_active: record.is_active && !off,
    usage_count: toolkits.usageOf(record),
    ...chooseBackend(record).maskedFields(hasScope(reader, "admin")),
    ...(warnings.length > 0 && { warnings }),
  };
}

/** Looks at the masked URL, or searching would give away a secret in it letter by letter. */
function mentions(record: ToolRecord, search: string): boolean {
  const { function_name, http } = chooseBackend(record).maskedFields(false);
  const text = [record.name, record.description, http?.method, function_name + (http?.path ?? "")]
    .join("\n")
    .toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

function toolkitViewOf(toolkit: Toolkit, toolkits: Toolkits): z.output<typeof toolkitView> {
  const { account, ...shown } = toolkit;
  return { ...shown, ...accountViewOf(account), tool_count: toolkits.records(toolkit).length };
}

const deleted = z.object({ id: z.uuid(), name: z.string(), status: z.literal("deleted") });
const toolWrite = {
  output: toolView,
  verbatim: ["input_schema", "http"],
  writeOnly: ["function_name", "http"],
} as const;

export const toolkitOperations = [
  defineOperation({
    name: "toolkits.create",
    description: "Make a toolkit, to register tools in.",
    scope: "admin",
    input: z.strictObject({ name: toolkitName, description: about, ...accountFields }),
    writeOnly: ["oauth_client_secret"],
    output: toolkitView,
    http: { method: "POST", path: "/api/v1/toolkits", status: 201 },
    cli: { arguments: ["name"] },
    handler: async ({ name, description, ...account }, { toolkits }) =>
      toolkitViewOf(await toolkits.create(name, description, account), toolkits),
  }),
  defineOperation({
    name: "toolkits.list",
    description: "List toolkits.",
    scope: "tools:read",
    input: z.strictObject({}),
    output: z.array(toolkitView),
    http: { method: "GET", path: "/api/v1/toolkits" },
    cli: { columns: ["slug", "name", "tool_count", "source", "description"] },
    handler: (_, { toolkits }) => toolkits.list().map((toolkit) => toolkitViewOf(toolkit, toolkits)),
  }),
  defineOperation({
    name: "toolkits.show",
    description: "Show one toolkit.",
    scope: "tools:read",
    input: z.strictObject({ id: toolkitId }),
    output: toolkitView,
    http: { method: "GET", path: "/api/v1/toolkits/{id}" },
    cli: { arguments: ["id"] },
    handler: ({ id }, { toolkits }) => toolkitViewOf(toolkits.get(id), toolkits),
  }),
  defineOperation({
    name: "toolkits.tools",
    description: "List a toolkit's tools, active or not.",
    scope: "tools:read",
    input: z.strictObject({
      id: toolkitId,
      q: z.string().max(1000).optional().describe("Words to look for in names, descriptions and URLs"),
      limit: z.int().min(1).optional().describe("How many; by default all"),
      offset: offsetField,
    }),
    output: z.array(toolView),
    http: { method: "GET", path: "/api/v1/toolkits/{id}/tools" },
    cli: { arguments: ["id"], columns: ["name", "is_active", "dangerous", "usage_count", "function_name"] },
    async handler({ id, q, limit, offset }, { toolkits }, { principal }) {
      await toolkits.refreshUsage(toolkits.get(id).id);
      const found = toolkits.records(toolkits.get(id)).filter((record) => !q || mentions(record, q));
      return found.slice(offset, limit && offset + limit).map((record) => toolViewOf(record, toolkits, principal));
    },
  }),
  defineOperation({
    name: "toolkits.update",
    description: "Change a toolkit's settings. Its slug stays.",
    scope: "admin",
    input: z.strictObject({
      id: toolkitId,
      name: toolkitName.optional(),
      description: about,
      ...accountFields,
      unset: unsetField("description", ...Object.keys(accountFields)),
    }),
    writeOnly: ["oauth_client_secret"],
    output: toolkitView,
    http: { method: "PATCH", path: "/api/v1/toolkits/{id}" },
    cli: { arguments: ["id"] },
    handler: async ({ id, ...changes }, { toolkits }) =>
      toolkitViewOf(await toolkits.update(id, withUnset(changes, { description: "" })), toolkits),
  }),
  defineOperation({
    name: "toolkits.delete",
    description: "Delete a toolkit.",
    scope: "admin",
    input: z.strictObject({ id: toolkitId, force: z.boolean().default(false).describe("Delete its tools with it") }),
    output: deleted,
    http: { method: "DELETE", path: "/api/v1/toolkits/{id}" },
    cli: { arguments: ["id"] },
    async handler(input, { toolkits, virtualServers }) {
      const toolkit = toolkits.get(input.id);
      const users = toolkit.source === "api" ? virtualServers.declaredWith("toolkits", toolkit.id) : [];
      if (users.length > 0) throw new PosternError("conflict", `"${toolkit.name}" is still used by ${listed(users)}.`);
      const { id, name } = await toolkits.remove(input.id, input.force);
      return { id, name, status: "deleted" as const };
    },
  }),
  defineOperation({
    name: "toolkits.import-openapi",
    description: "Make a tool of each operation in an OpenAPI or Swagger document. Importing again updates in place.",
    scope: "admin",
    input: importRequest,
    output: importReport,
    http: { method: "POST", path: "/api/v1/toolkits/import-openapi", streams: true },
    cli: { arguments: ["file"] },
    writeOnly: ["file", "files", "base_url"],
    async handler(request, { toolkits, providers }, { emit, cancellation }) {
      if (request.credential_provider_name) providers.get(request.credential_provider_name, "invalid_input");
      const { importOpenApi } = await import("./openapi/import.js");
      const progress = (message: string): void => emit?.({ type: "progress", message });
      return importOpenApi(toolkits, request, { progress, cancellation });
    },
  }),
  defineOperation({
    name: "tools.register",
    description: "Register a tool in a toolkit, backed by a URL or a function.",
    scope: "admin",
    input: z.strictObject({
      ...optionalFields,
      name: toolFields.name,
      toolkit_id: toolFields.toolkit_id,
      function_name: toolFields.function_name,
    }),
    ...toolWrite,
    http: { method: "POST", path: "/mcp/tools", status: 201 },
    cli: { arguments: ["name"] },
    handler: async (fields, { toolkits }, { principal }) =>
      toolViewOf(await toolkits.register(fields.toolkit_id, fields), toolkits, principal),
  }),
  defineOperation({
    name: "tools.show",
    description: "Show a toolkit's tool, with all its properties.",
    scope: "tools:read",
    input: z.strictObject({ id: toolId }),
    output: toolView,
    http: { method: "GET", path: "/mcp/tools/{id}" },
    cli: { arguments: ["id"] },
    async handler({ id }, { toolkits }, { principal }) {
      await toolkits.refreshUsage(toolkits.record(id).toolkit_id);
      return toolViewOf(toolkits.record(id), toolkits, principal);
    },
  }),
  defineOperation({
    name: "tools.update",
    description: "Change the given properties of a toolkit's tool.",
    scope: "tools:write",
    scopeCovers: ["id", "is_active"],
    input: z.strictObject({
      id: toolId,
      ...optionalFields,
      unset: unsetField("description", "credential_provider_name", "timeout_seconds", "http", "effects"),
      usage_count: z.int().optional().describe("Ignored, so that a tool can be written back as read"),
      warnings: z.array(z.string()).optional().describe("Ignored likewise"),
      source: sourceField.optional().describe("Ignored likewise"),
    }),
    ...toolWrite,
    http: { method: "PATCH", path: "/mcp/tools/{id}", also: "PUT" },
    cli: { arguments: ["id"] },
    handler: async ({ id, usage_count, warnings, source, ...changes }, { toolkits }, { principal }) =>
      toolViewOf(await toolkits.change(id, withUnset(changes, { description: "" })), toolkits, principal),
  }),
  defineOperation({
    name: "tools.delete",
    description: "Delete a toolkit's tool.",
    scope: "admin",
    input: z.strictObject({ id: toolId }),
    output: deleted,
    http: { method: "DELETE", path: "/mcp/tools/{id}" },
    cli: { arguments: ["id"] },
    async handler(input, { toolkits }) {
      const { id, name } = await toolkits.unregister(input.id);
      return { id, name, status: "deleted" as const };
    },
  }),
] as const;
