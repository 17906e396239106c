import { EMPTY_OBJECT, type Json, type JsonObject } from "@postern/mcp-wire";
import { z } from "zod";
import type { Tool } from "../catalogue/tool.js";
import { searchFields } from "../search/search-fields.js";
import { defineTool } from "./define-tool.js";

export const SEARCH_TOOL_NAMES: readonly string[] = ["tool_search", "tool_call"];

/** `tool_search` and `tool_call`, which are listed in place of a catalogue too big for a model's context. */
export function searchTools(search: (query: string, limit: number) => Promise<Tool[]>): Tool[] {
  return [
    defineTool({
      name: "tool_search",
      description:
        "Find tools by what they do. Returns the best matches with their input schemas; run one with tool_call.",
      input: z.strictObject(searchFields),
      effects: "read",
      handler: async ({ query, limit }) => ({
        tools: (await search(query, limit)).map(({ definition }) =>
          definition.with({ icons: undefined, _meta: undefined, execution: undefined }),
        ),
      }),
    }),
    defineTool({
      name: "tool_call",
      description: "Run a tool that tool_search found.",
      input: z.strictObject({
        name: z.string().describe("The tool's name"),
        arguments: z.record(z.string(), z.unknown()).optional().describe("Arguments that fit its input schema"),
      }),
      effects: ["write", "destructive", "outside"],
      // A well-formed call is unwrapped before it gets here, unless it names a search tool.
      handler({ name }) {
        throw new Error(`Call ${name} directly.`);
      },
    }),
  ];
}

/** A `tool_call` as the call that it stands for, so that it takes the pipeline once, under its real name. */
export function unwrapToolCall(params: Json<JsonObject>): Json<JsonObject> | undefined {
  const outer = params.get("name")?.value === "tool_call" ? params.get("arguments") : undefined;
  const [name, args] = [outer?.get("name"), outer?.get("arguments")];
  if (typeof name?.value !== "string" || SEARCH_TOOL_NAMES.includes(name.value)) return undefined;
  const wellFormed = (args ?? EMPTY_OBJECT).isObject && outer?.members.size === (args ? 2 : 1);
  return wellFormed ? params.with({ name, arguments: args ?? EMPTY_OBJECT }) : undefined;
}
