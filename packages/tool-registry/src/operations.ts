import {
  type Access,
  grantsOf,
  hasMoreField,
  hasScope,
  OPERATOR,
  offsetField,
  operationsOn,
  PosternError,
  pageFields,
  pageOf,
  totalOf,
} from "@postern/core";
import { Json, type JsonObject, jsonObject } from "@postern/mcp-wire";
import { z } from "zod";
import { answersTo } from "./catalogue/tool.js";
import { toolView, viewOf } from "./catalogue/tool-view.js";
import { type BrowseServices, browseOperation } from "./search/browse-operation.js";
import { searchFields } from "./search/search-fields.js";
import type { NamespacedServer } from "./sources/namespaced-server.js";
import { type SwitchServices, switchOperations } from "./switches/switch-operations.js";
import { type TokenServices, tokenOperation } from "./tokens/token-operation.js";

export { ownName } from "./catalogue/names.js";
export type { BrowseServices, SwitchServices, TokenServices };

export interface ToolServices extends SwitchServices {
  groups: { get(name: string): { readonly access: Access } | undefined };
}

const defineOperation = operationsOn<ToolServices>();

const listing = {
  scope: "tools:read",
  output: z.array(toolView),
  live: true,
  cli: { columns: ["name", "disabled_by?", "disabled_at?", "effects", "description"] },
} as const;

const id = z.string().describe("The server's id");
const toolName = z.string().describe("The tool's name");

async function serverOf(id: string, { registry, upstreams }: SwitchServices): Promise<NamespacedServer> {
  const { upstream } = upstreams.get(id);
  await upstream.starting;
  const server = registry.server(upstream.id);
  if (server) return server;
  throw new PosternError("not_found", `The server "${id}" has just been removed.`);
}

export const toolOperations = [
  defineOperation({
    name: "tools.list",
    description: "List every tool that is enabled. Without tools:read, only those that the key may call.",
    input: z.strictObject({
      name: toolName.optional().describe("Only this one"),
      disabled: z.boolean().optional().describe("List the disabled ones instead; needs tools:read"),
      limit: z.int().min(1).optional().describe("Only the first so many"),
      offset: offsetField,
    }),
    ...listing,
    orScope: "tools:call",
    http: { method: "GET", path: "/api/v1/tools" },
    async handler({ name, disabled, limit = Number.POSITIVE_INFINITY, offset }, { registry }, { principal }) {
      const readsAll = hasScope(principal, "tools:read");
      if (disabled && !readsAll)
        throw new PosternError("forbidden", 'Listing disabled tools needs the scope "tools:read".');
      const view = await registry.everything.currentView(readsAll ? OPERATOR : principal);
      return (disabled ? view.catalogue.allTools.filter(({ enabled }) => !enabled) : view.tools)
        .filter((tool) => name === undefined || answersTo(tool, name))
        .slice(offset, offset + limit)
        .map((tool) => viewOf(tool, registry));
    },
  }),
  browseOperation,
  defineOperation({
    name: "tools.preview",
    description: "Show which tools a key with tools:call and these grants would get.",
    scope: "admin",
    input: z.strictObject({
      tools: z.array(z.string()).default([]).describe("Its patterns"),
      roles: z.array(z.string()).default([]).describe("Its roles"),
      groups: z.array(z.string()).default([]).describe("Its groups"),
      ...pageFields(100, 10_000),
    }),
    output: z.object({ count: z.int(), names: z.array(z.string()), has_more: hasMoreField }),
    http: { method: "GET", path: "/api/v1/tools/preview" },
    live: true,
    async handler({ tools, roles, groups: names, ...page }, { registry, groups }) {
      const given = names.map((name) => {
        const group = groups.get(name);
        if (group) return group.access;
        throw new PosternError("invalid_input", `groups: there is no group "${name}".`);
      });
      const { allowsTool } = grantsOf({
        ...OPERATOR,
        tools: [...tools, ...given.flatMap((access) => access.tools)],
        roles: [...roles, ...given.flatMap((access) => access.roles)],
        scopes: ["tools:call", ...given.flatMap((access) => access.scopes)],
      });
      const granted = (await registry.everything.currentView(OPERATOR)).tools.filter((tool) =>
        allowsTool(tool.names, tool.allowedRoles, tool),
      );
      const { total: count, has_more } = totalOf(granted.length, page);
      return { count, names: pageOf(granted, page).map(({ name }) => name), has_more };
    },
  }),
  defineOperation({
    name: "tools.upstream",
    description: "List the enabled tools of all upstream servers.",
    input: z.strictObject({}),
    ...listing,
    http: { method: "GET", path: "/api/mcp/tools" },
    async handler(_, { registry }) {
      return (await registry.everything.currentView(OPERATOR)).tools
        .filter(({ server }) => server)
        .map((tool) => viewOf(tool, registry));
    },
  }),
  defineOperation({
    name: "tools.search",
    description: "Find tools by their names and descriptions. Without tools:read, only those that the key may call.",
    input: z.strictObject({ q: searchFields.query, ...pageFields(10, 1000) }),
    ...listing,
    orScope: "tools:call",
    http: { method: "GET", path: "/api/v1/tools/search" },
    cli: { ...listing.cli, arguments: ["q"] },
    async handler({ q, limit, offset }, { registry }, { principal }) {
      const view = await registry.everything.currentView(hasScope(principal, "tools:read") ? OPERATOR : principal);
      return (await view.search(q, offset + limit)).slice(offset).map((tool) => viewOf(tool, registry));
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
  tokenOperation,
  ...switchOperations,
  defineOperation({
    name: "servers.tools",
    description: "List one upstream's tools, with whether each is enabled.",
    input: z.strictObject({ id }),
    ...listing,
    http: { method: "GET", path: "/api/mcp/servers/{id}/tools" },
    cli: { arguments: ["id"], columns: ["name", "enabled", "disabled_by?", "disabled_at?", "effects", "description"] },
    handler: async ({ id }, services) =>
      (await serverOf(id, services)).tools
        .map(services.registry.catalogue.classify)
        .map((tool) => viewOf(tool, services.registry)),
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
      await services.switches.turnOnToolsOf(services.upstreams.get(id).upstream.id, (tool) => disabled.includes(tool));
      const server = await serverOf(id, services);
      return {
        id: server.upstream.id,
        disabled,
        warnings: server.unmatched(disabled).map((name) => `It lists no tool "${name}".`),
      };
    },
  }),
] as const;
