import { EFFECTS, type SwitchedOff, switchFields, switchView, TRUST_LEVELS } from "@postern/core";
import { Json, jsonObject } from "@postern/mcp-wire";
import { z } from "zod";
import { switchNameOf, type Tool } from "./tool.js";

export const TOOL_STATES = ["on", "off", "held"] as const;

/** A tool as operations show it. */
export const toolView = z.object({
  name: z.string().describe("The name to call it by"),
  server_id: z.string().nullable(),
  toolkit_id: z.string().nullable(),
  upstream_name: z.string().nullable().describe("Its server's own name for it"),
  description: z.string(),
  effects: z.array(z.enum(EFFECTS)).readonly(),
  trust: z.enum(TRUST_LEVELS),
  dangerous: z.boolean(),
  enabled: z.boolean(),
  state: z.enum(TOOL_STATES).describe('"held" is new or changed, and not served until that is accepted'),
  ...switchFields,
  input_schema: jsonObject,
});

export type ShownTool = Omit<Tool, "invoke" | "allowedRoles" | "mirrored"> & { ownName?: string; held?: boolean };

export const stateOf = ({ enabled, held }: ShownTool): (typeof TOOL_STATES)[number] =>
  enabled ? "on" : held ? "held" : "off";

export function viewOf(
  tool: ShownTool,
  registry: { switchedOff(name: string): SwitchedOff | undefined },
): z.output<typeof toolView> {
  return {
    name: tool.name,
    server_id: tool.server ?? null,
    toolkit_id: tool.toolkit ?? null,
    upstream_name: tool.ownName ?? null,
    description: String(tool.definition.get("description")?.value ?? ""),
    effects: tool.effects,
    trust: tool.trust,
    dangerous: tool.dangerous,
    enabled: tool.enabled,
    state: stateOf(tool),
    ...switchView(tool.enabled ? undefined : registry.switchedOff(switchNameOf(tool))),
    input_schema: tool.definition.get("inputSchema") ?? Json.of({}),
  };
}
