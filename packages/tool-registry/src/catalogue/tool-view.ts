import { EFFECTS, type SwitchedOff, switchFields, switchView, TRUST_LEVELS } from "@postern/core";
import { Json, jsonObject } from "@postern/mcp-wire";
import { z } from "zod";
import { switchNameOf, type Tool } from "./tool.js";

/** A tool as operations show it. */
export const toolView = z.object({
  name: z.string().describe("The name to call it by"),
  server_id: z.string().nullable(),
  upstream_name: z.string().nullable().describe("Its server's own name for it"),
  description: z.string(),
  effects: z.array(z.enum(EFFECTS)).readonly(),
  trust: z.enum(TRUST_LEVELS),
  dangerous: z.boolean(),
  enabled: z.boolean(),
  ...switchFields,
  input_schema: jsonObject,
});

export type ShownTool = Omit<Tool, "invoke" | "allowedRoles" | "mirrored"> & { ownName?: string; held?: boolean };

export function viewOf(
  tool: ShownTool,
  registry: { switchedOff(name: string): SwitchedOff | undefined },
): z.output<typeof toolView> {
  return {
    name: tool.name,
    server_id: tool.server ?? null,
    upstream_name: tool.ownName ?? null,
    description: String(tool.definition.get("description")?.value ?? ""),
    effects: tool.effects,
    trust: tool.trust,
    dangerous: tool.dangerous,
    enabled: tool.enabled,
    ...switchView(tool.enabled ? undefined : registry.switchedOff(switchNameOf(tool))),
    input_schema: tool.definition.get("inputSchema") ?? Json.of({}),
  };
}
