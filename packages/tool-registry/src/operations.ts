import {
  EFFECTS,
  grantsOf,
  hasScope,
  OPERATOR,
  operationsOn,
  PosternError,
  suggest,
  TRUST_LEVELS,
} from "@postern/core";
import { Json, type JsonObject, jsonObject } from "@postern/mcp-wire";
import { z } from "zod";
import { answersTo, type Tool } from "./catalogue/tool.js";
import type { Registry } from "./registry.js";
import { searchFields } from "./search/search-fields.js";
import type { NamespacedServer } from "./sources/namespaced-server.js";
import type { UpstreamServer } from "./sources/upstream-server.js";

export { ownName } from "./catalogue/names.js";

/** Where an upstream's list of disabled tools is kept. */
interface UpstreamSettingsStore {
  get(id: string): { upstream: UpstreamServer };
  update(id: string, change: (settings: UpstreamServer["settings"]) => { disabled_tools: string[] }): Promise<unknown>;
}

export interface ToolServices {
  registry: Registry;
  upstreams: UpstreamSettingsStore;
  toolkits: { change(name: string, changes: { is_active: boolean }): Promise<unknown> };
}

const defineOperation = operationsOn<ToolServices>();

const toolView = z.object({
  name: z.string().describe("The name to call it by"),
  server_id: z.string().nullable(),
  upstream_name: z.string().nullable().describe("Its server's own name for it"),
  description: z.string(),
  effects: z.array(z.enum(EFFECTS)).readonly(),
  trust: z.enum(TRUST_LEVELS),
  dangerous: z.boolean(),
  enabled: z.boolean(),
  input_schema: jsonObject,
});

function viewOf(tool: Tool & { ownName?: string }): z.output<typeof toolView> {
  return {
    name: tool.name,
    server_id: tool.server ?? null,
    upstream_name: tool.ownName ?? null,
    description: String(tool.definition.get("description")?.value ?? ""),
    effects: tool.effects,
    trust: tool.trust,
    dangerous: tool.dangerous,
    enabled: tool.enabled,
    input_schema: tool.definition.get("inputSchema") ?? Json.of({}),
  };
}

const listing = {
  scope: "tools:read",
  output: z.array(toolView),
  live: true,
  cli: { columns: ["name", "effects", "description"] },
} as const;

const id = z.string().describe("The server's id");
const toolName = z.string().describe("The tool's name");

async function serverOf(id: string, { registry, upstreams }: ToolServices): Promise<NamespacedServer> {
  const { upstream } = upstreams.get(id);
  await upstream.starting;
  const server = registry.server(upstream.id);
  if (server) return server;
  throw new PosternError("not_found", `The server "${id}" has just been removed.`);
}

async function switchTool(name: string, enabled: boolean, services: ToolServices): Promise<z.output<typeof toolView>> {
  const { servers, ownTools } = (await services.registry.everything.currentView(OPERATOR)).catalogue;
  const tools = servers.flatMap((server) => server.tools);
  const tool = tools.find((known) => answersTo(known, name));
  const own = ownTools.find((known) => known.name === name);
  if (own?.toolkit) {
    await services.toolkits.change(name, { is_active: enabled });
    return viewOf({ ...own, enabled });
  }
  if (own) {
    throw new PosternError(
      "conflict",
      `"${name}" is an in-process tool. Set disabled_tools in postern.toml, then run: postern reload`,
    );
  }
  if (!tool?.server) {
    throw new PosternError(
      "not_found",
      `There is no tool "${name}".${suggest(
        name,
        tools.map((known) => known.name),
      )}`,
    );
  }
  await services.upstreams.update(tool.server, ({ disabled_tools = [] }) => {
    const others = disabled_tools.filter((listed) => listed !== tool.ownName && !tool.names.includes(listed));
    return { disabled_tools: enabled ? others : [...others, tool.ownName] };
  });
  const now = (await serverOf(tool.server, services)).tools.find(({ ownName }) => ownName === tool.ownName) ?? tool;
  if (now.enabled === enabled) return viewOf(now);
  throw new PosternError(
    "conflict",
    `"${name}" is still not enabled: a pattern disables it, or its pin holds it. See: postern servers show ${tool.server}`,
  );
}

export const toolOperations = [
  defineOperation({
    name: "tools.list",
    description: "List every tool that is enabled. Without tools:read, only those that the key may call.",
    input: z.strictObject({
      name: toolName.optional().describe("Only this one"),
      limit: z.int().min(1).optional().describe("Only the first so many"),
    }),
    ...listing,
    orScope: "tools:call",
    http: { method: "GET", path: "/api/v1/tools" },
    async handler({ name, limit }, { registry }, { principal }) {
      const { tools } = await registry.everything.currentView(hasScope(principal, "tools:read") ? OPERATOR : principal);
      return tools
        .filter((tool) => name === undefined || answersTo(tool, name))
        .slice(0, limit)
        .map(viewOf);
    },
  }),
  defineOperation({
    name: "tools.preview",
    description: "Show which tools a key with tools:call and these grants would get.",
    scope: "admin",
    input: z.strictObject({
      tools: z.array(z.string()).default([]).describe("Its patterns"),
      roles: z.array(z.string()).default([]).describe("Its roles"),
    }),
    output: z.object({ count: z.int(), names: z.array(z.string()).describe("The first hundred") }),
    http: { method: "GET", path: "/api/v1/tools/preview" },
    live: true,
    async handler(grants, { registry }) {
      const { allowsTool } = grantsOf({ ...OPERATOR, ...grants, scopes: ["tools:call"] });
      const granted = (await registry.everything.currentView(OPERATOR)).tools.filter((tool) =>
        allowsTool(tool.names, tool.allowedRoles, tool.aliases),
      );
      return { count: granted.length, names: granted.slice(0, 100).map(({ name }) => name) };
    },
  }),
  defineOperation({
    name: "tools.upstream",
    description: "List the enabled tools of all upstream servers.",
    input: z.strictObject({}),
    ...listing,
    http: { method: "GET", path: "/api/mcp/tools" },
    async handler(_, { registry }) {
      return (await registry.everything.currentView(OPERATOR)).tools.filter(({ server }) => server).map(viewOf);
    },
  }),
  defineOperation({
    name: "tools.search",
    description: "Find tools by their names and descriptions. Without tools:read, only those that the key may call.",
    input: z.strictObject({ q: searchFields.query, limit: searchFields.limit }),
    ...listing,
    orScope: "tools:call",
    http: { method: "GET", path: "/api/v1/tools/search" },
    cli: { ...listing.cli, arguments: ["q"] },
    async handler({ q, limit }, { registry }, { principal }) {
      const view = await registry.everything.currentView(hasScope(principal, "tools:read") ? OPERATOR : principal);
      return (await view.search(q, limit)).map(viewOf);
    },
  }),
  defineOperation({
    name: "tools.granted",
    description: "List the tools that this key may call, as MCP's tools/list does.",
    scope: "tools:call",
    input: z.strictObject({}),
    output: z.object({ tools: z.custom<Json<JsonObject[]>>().meta({ type: "array", items: { type: "object" } }) }),
    http: { method: "GET", path: "/mcp/tools/list", also: "POST" },
    cli: { columns: ["name", "description"] },
    live: true,
    async handler(_, { registry }, { principal }) {
      return {
        tools: Json.trusted<JsonObject[]>((await registry.everything.list(principal, "tools", "modern")).toString()),
      };
    },
  }),
  defineOperation({
    name: "tools.call",
    description: "Call a tool, and answer with its result as MCP's tools/call does.",
    scope: "tools:call",
    input: z.strictObject({
      name: toolName,
      arguments: jsonObject.optional().describe("Its arguments, as a JSON object"),
    }),
    output: jsonObject,
    http: { method: "POST", path: "/mcp/tools/call" },
    cli: { arguments: ["name", "arguments"] },
    verbatim: ["arguments"],
    live: true,
    auditsItself: true,
    handler: (input, { registry }, call) => registry.everything.callTool(input.name, input.arguments, call),
  }),
  ...([true, false] as const).map((enabled) =>
    defineOperation({
      name: `tools.${enabled ? "enable" : "disable"}`,
      description: enabled ? "Enable a tool that was disabled." : "Disable a tool, so that nobody sees or calls it.",
      scope: "tools:write",
      input: z.strictObject({ name: toolName }),
      output: toolView,
      http: { method: "POST", path: `/api/v1/tools/{name}/${enabled ? "enable" : "disable"}` },
      cli: { arguments: ["name"], columns: ["name", "enabled"] },
      live: true,
      handler: ({ name }, services) => switchTool(name, enabled, services),
    }),
  ),
  defineOperation({
    name: "servers.tools",
    description: "List one upstream's tools, with whether each is enabled.",
    input: z.strictObject({ id }),
    ...listing,
    http: { method: "GET", path: "/api/mcp/servers/{id}/tools" },
    cli: { arguments: ["id"], columns: ["name", "enabled", "effects", "description"] },
    handler: async ({ id }, services) =>
      (await serverOf(id, services)).tools.map(services.registry.catalogue.classify).map(viewOf),
  }),
  defineOperation({
    name: "servers.switch-tools",
    description: "Set which of an upstream's tools are disabled. All others are enabled.",
    scope: "tools:write",
    input: z.strictObject({ id, disabled: z.array(z.string()).describe("The tools to disable") }),
    output: z.object({ id: z.string(), disabled: z.array(z.string()), warnings: z.array(z.string()) }),
    http: { method: "PATCH", path: "/api/mcp/servers/{id}/tools" },
    cli: { arguments: ["id"] },
    async handler({ id, disabled }, services) {
      await services.upstreams.update(id, () => ({ disabled_tools: disabled }));
      const server = await serverOf(id, services);
      return {
        id: server.upstream.id,
        disabled,
        warnings: server.unmatched(disabled).map((name) => `It lists no tool "${name}".`),
      };
    },
  }),
] as const;
