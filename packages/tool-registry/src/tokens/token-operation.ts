import { setImmediate as nextTurn } from "node:timers/promises";
import { hasMoreField, OPERATOR, offsetField, operationsOn } from "@postern/core";
import type { Json, JsonObject } from "@postern/mcp-wire";
import { z } from "zod";
import type { Selection } from "../catalogue/access-filter.js";
import type { Tool } from "../catalogue/tool.js";
import type { Registry } from "../registry.js";

export interface TokenServices {
  registry: Registry;
  virtualServers: { list(): readonly (Selection & { name: string })[] };
  toolkits: { find(id: string): { slug: string } | undefined };
}

const cost = z.object({ name: z.string(), tools: z.int().describe("How many are listed"), tokens: z.int() });

const costliestFirst = <Row extends { name: string; tokens: number }>(rows: Row[]): Row[] =>
  rows.sort((a, b) => b.tokens - a.tokens || (a.name < b.name ? -1 : 1));

function groupedBy(tools: Tool[], nameOf: (tool: Tool) => string | undefined): [string, Tool[]][] {
  const groups = new Map<string, Tool[]>();
  for (const tool of tools) {
    const name = nameOf(tool);
    if (name !== undefined && !groups.get(name)?.push(tool)) groups.set(name, [tool]);
  }
  return [...groups];
}

export const tokenOperation = operationsOn<TokenServices>()({
  name: "tools.tokens",
  description: "Show the tokens that each server, toolkit, virtual server and tool takes in a list, costliest first.",
  scope: "tools:read",
  input: z.strictObject({
    limit: z.int().min(1).optional().describe("Only so many of the costliest tools"),
    offset: offsetField,
  }),
  output: z.object({
    encoding: z.string().describe("The tokenizer's encoding"),
    total: cost.omit({ name: true }).describe("For a key that is granted every tool"),
    servers: z.array(cost),
    toolkits: z.array(cost),
    virtual_servers: z.array(cost.extend({ discovery: z.string() })),
    tools: z.array(z.object({ name: z.string(), server_id: z.string().nullable(), tokens: z.int() })),
    has_more: hasMoreField,
  }),
  http: { method: "GET", path: "/api/v1/tools/tokens" },
  live: true,
  async handler({ limit = Number.POSITIVE_INFINITY, offset }, { registry, virtualServers, toolkits }) {
    const { listed: all } = await registry.everything.currentView(OPERATOR, "tools");
    const virtual = [];
    const definitionsOf = (tools: Tool[]): Json<JsonObject>[] => tools.map(({ definition }) => definition);
    const distinct = new Set(definitionsOf(all));
    for (const server of virtualServers.list()) {
      // Each takes a pass over the whole catalogue.
      await nextTurn();
      const view = registry.narrowedTo(() => server).view(OPERATOR);
      const listed = view.listed.map((tool) => view.definitionOf(tool));
      for (const definition of listed) distinct.add(definition);
      virtual.push({ name: server.name, discovery: server.discovery, listed });
    }
    const tokensOf = await registry.tokens.count(distinct);
    const sum = (definitions: Json<JsonObject>[]) => ({
      tools: definitions.length,
      tokens: definitions.reduce((tokens, definition) => tokens + tokensOf(definition), 0),
    });
    const by = (nameOf: (tool: Tool) => string | undefined): z.output<typeof cost>[] =>
      costliestFirst(groupedBy(all, nameOf).map(([name, tools]) => ({ name, ...sum(definitionsOf(tools)) })));
    const each = all.map((tool) => ({
      name: tool.name,
      server_id: tool.server ?? null,
      tokens: tokensOf(tool.definition),
    }));
    return {
      encoding: registry.tokens.encoding,
      total: sum(definitionsOf(all)),
      servers: by(({ server }) => server),
      toolkits: by(({ toolkit }) => toolkit && toolkits.find(toolkit)?.slug),
      virtual_servers: costliestFirst(virtual.map(({ listed, ...server }) => ({ ...server, ...sum(listed) }))),
      tools: costliestFirst(each).slice(offset, offset + limit),
      has_more: offset + limit < each.length,
    };
  },
});
