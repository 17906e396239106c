import { type Invocation, messageOf, type Operation, type Principal } from "@postern/core";
import { EMPTY_OBJECT, type JsonObject, operationTool, toolError } from "@postern/mcp-wire";
import type { Tool } from "@postern/tool-registry";

const OWN_TOOL_NAME = /^(?:kv_|skill_(?:list|get|create|update|delete|revert)$)/;

/**
 * An agent's tools for its own KV and skills, made from the operations of the same names. The `agent` argument is fixed
 * to the calling agent. A skill instructs every later turn, so writing one counts as dangerous.
 */
export function ownTools<Services>(
  operations: readonly Operation<Services>[],
  dispatch: (operation: Operation<Services>, input: JsonObject, call: Invocation) => Promise<unknown>,
): Tool[] {
  const offered = operations.filter(({ mcp }) => typeof mcp === "string" && OWN_TOOL_NAME.test(mcp));
  return offered.map((operation) => {
    const tool = operationTool(operation, ["agent"]);
    return {
      name: tool.name,
      names: [tool.name],
      get definition() {
        return tool.definition;
      },
      effects: [operation.http.method === "GET" ? "read" : "write"],
      trust: "ours",
      dangerous: operation.scope === "skills:write",
      enabled: true,
      allowedRoles: [],
      mirrored: [],
      writeOnly: operation.writeOnly,
      validate: (args) => tool.check(args, `Invalid arguments for ${tool.name}`),
      async invoke(params, { principal, via, cancellation }) {
        const agent = String(principal.acting?.agent);
        const input = { ...tool.inputFor(params.get("arguments") ?? EMPTY_OBJECT), agent };
        // The pipeline has already applied the rate limit. `acting` stays the same object, which is how the operation
        // finds the turn's taint.
        const entitled: Principal = { ...principal, scopes: [operation.scope], agents: [agent], rateLimit: undefined };
        const running = dispatch(operation, input, { principal: entitled, via, cancellation });
        return { result: await running.then(tool.resultFor, (error) => toolError(messageOf(error))) };
      },
    };
  });
}
