import { onlyReads, type Principal } from "@postern/core";
import type { Tool } from "@postern/tool-registry";

/** A read that reaches outside can exfiltrate data in its arguments, so only a local one is safe while tainted. */
function isLocalRead({ effects }: Tool): boolean {
  return onlyReads(effects) && !effects.includes("outside");
}

/** Whether this is the built-in search, which runs no tool. A host's own tool may have the same name. */
function isSearch(tool: Tool): boolean {
  return tool.name === "tool_search" && !tool.server && !tool.dangerous && isLocalRead(tool);
}

/** Why a call needs a person's approval, if it does. `taintedBy` is the source of the caller's taint. */
export function reasonToHold(
  tool: Tool,
  { approval, acting }: Principal,
  taintedBy: string | undefined,
): string | undefined {
  if (isSearch(tool)) return undefined;
  if (tool.dangerous) return "the tool is marked as dangerous";
  if (approval === "always") return "every call with this key needs approval";
  if (acting && (tool.effects.includes("destructive") || tool.effects.includes("executes")))
    return "the tool may be destructive";
  if (taintedBy && !isLocalRead(tool)) return `the caller has received untrusted content, last from ${taintedBy}`;
  return undefined;
}
