import { type ApprovalPolicy, onlyReads } from "@postern/core";
import type { Tool } from "@postern/tool-registry";

/** A read that reaches outside can carry data out in its arguments, so it is not harmless. */
export function staysInside({ effects }: Tool): boolean {
  return onlyReads(effects) && !effects.includes("outside");
}

/** Searching runs nothing, and the call that it leads to is gated. A host's own tool may have the same name. */
export function isSearch(tool: Tool): boolean {
  return tool.name === "tool_search" && !tool.server && !tool.dangerous && staysInside(tool);
}

/** Why a key's call must wait for a person; undefined if it need not. `markedBy` is where untrusted content came from. */
export function reasonToHold(tool: Tool, policy: ApprovalPolicy, markedBy: string | undefined): string | undefined {
  if (tool.dangerous) return "the tool is marked as dangerous";
  if (policy === "always") return "every call with this key needs approval";
  if (policy === "tainted" && markedBy && !staysInside(tool))
    return `the caller has received untrusted content, last from ${markedBy}`;
  return undefined;
}
