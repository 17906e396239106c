import type { Operation, Principal } from "@postern/core";
import { defineTool, type Tool } from "@postern/tool-registry";

/**
 * An agent's tools for its own KV and skills, made from the operations of the same names. The agent can't be chosen:
 * it is whoever is acting. A skill instructs every later turn, so writing one is marked as dangerous.
 */
export function ownTools<Services>(operations: readonly Operation<Services>[], services: () => Services): Tool[] {
  return operations.flatMap(({ mcp, description, input, http, scope, handler }) => {
    if (typeof mcp !== "string" || !/^(?:kv_|skill_(?:list|get|create|update|delete|revert)$)/.test(mcp)) return [];
    return defineTool({
      name: mcp,
      description,
      input: input.omit({ agent: true }),
      effects: http.method === "GET" ? "read" : "write",
      dangerous: scope === "skills:write",
      handler: (args, { principal }: { principal: Principal }) =>
        handler({ ...args, agent: principal.acting?.agent }, services(), { principal, via: "agent" }),
    });
  });
}
