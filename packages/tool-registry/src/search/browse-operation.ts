import { hasScope, OPERATOR, operationsOn, pageFields, pageOf, totalFields, totalOf, word } from "@postern/core";
import { z } from "zod";
import type { Tool } from "../catalogue/tool.js";
import { stateOf, TOOL_STATES, toolView, viewOf } from "../catalogue/tool-view.js";
import type { View } from "../catalogue/view.js";
import type { Registry } from "../registry.js";
import { searchFields } from "./search-fields.js";

export interface BrowseServices {
  registry: Registry;
  toolkits: { find(idOrName: string): { id: string } | undefined };
}

/** Those with the text in their names, and then the other matches. The search index has only the enabled tools. */
async function matching(tools: Tool[], query: string, view: View): Promise<Tool[]> {
  const text = query.toLowerCase();
  const has = (within: unknown): boolean => typeof within === "string" && within.toLowerCase().includes(text);
  const among = new Set(tools);
  const found = [
    ...tools.filter(({ name }) => name.toLowerCase() === text),
    ...tools.filter(({ name }) => has(name)),
    ...(await view.search(query, Number.POSITIVE_INFINITY)).filter((tool) => among.has(tool)),
    ...tools.filter(({ enabled, definition }) => !enabled && has(definition.get("description")?.value)),
  ];
  return [...new Set(found)];
}

export const browseOperation = operationsOn<BrowseServices>()({
  name: "tools.browse",
  description:
    "List or search tools a page at a time, the disabled and held ones too. Without tools:read, only those that the key may call.",
  scope: "tools:read",
  orScope: "tools:call",
  input: z.strictObject({
    q: searchFields.query.optional().describe("Part of a name, or what the tool should do"),
    server: z.string().optional().describe("Only this server's, by its id"),
    toolkit: z.string().optional().describe("Only this toolkit's"),
    state: word(TOOL_STATES).optional().describe("Only those in this state"),
    ...pageFields(50, 1000),
  }),
  output: z.object({ tools: z.array(toolView), ...totalFields }),
  http: { method: "GET", path: "/api/v1/tools/browse" },
  cli: { arguments: ["q"], columns: ["name", "state", "effects", "description"] },
  live: true,
  async handler({ q, server, toolkit, state, ...page }, { registry, toolkits }, { principal }) {
    const readsAll = hasScope(principal, "tools:read");
    const view = await registry.everything.currentView(readsAll ? OPERATOR : principal);
    const notServed = readsAll ? view.catalogue.allTools.filter(({ enabled }) => !enabled) : [];
    const toolkitId = toolkit && (toolkits.find(toolkit)?.id ?? toolkit);
    const chosen = [...view.tools, ...notServed].filter(
      (tool) =>
        (!server || tool.server === server) &&
        (!toolkitId || tool.toolkit === toolkitId) &&
        (!state || stateOf(tool) === state),
    );
    // By name, so that a tool keeps its place when it is switched off.
    chosen.sort((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)));
    const found = q ? await matching(chosen, q, view) : chosen;
    return { tools: pageOf(found, page).map((tool) => viewOf(tool, registry)), ...totalOf(found.length, page) };
  },
});
