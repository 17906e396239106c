import { type Effect, onlyReads, WORST_EFFECTS } from "@postern/core";
import type { Json, JsonObject } from "@postern/mcp-wire";

/** What a tool's annotations say that it does. As in MCP's defaults, what is left unsaid counts as the worst. */
export function effectsOf(annotations: Json | undefined): readonly Effect[] {
  const hint = (name: string): unknown => annotations?.get(`${name}Hint`)?.value;
  if (["readOnly", "destructive", "openWorld"].every((name) => hint(name) === undefined)) return WORST_EFFECTS;
  const outside: Effect[] = hint("openWorld") === false ? [] : ["outside"];
  if (hint("readOnly") === true) return ["read", ...outside];
  return hint("destructive") === false ? ["write", ...outside] : ["write", "destructive", ...outside];
}

export function annotationsOf(effects: readonly Effect[]): JsonObject {
  return {
    readOnlyHint: onlyReads(effects),
    destructiveHint: effects.includes("destructive") || effects.includes("executes"),
    openWorldHint: effects.includes("outside") || effects.includes("executes"),
  };
}
