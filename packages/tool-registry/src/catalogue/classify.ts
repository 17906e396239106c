import { EFFECTS, TRUST_LEVELS, toolMatcher, word } from "@postern/core";
import { z } from "zod";
import type { Tool } from "./tool.js";

/** The `[[classify]]` tables: the operator's overrides of tools' effects and trust. */
export const classifySchema = z.array(
  z
    .strictObject({
      tools: z.array(z.string()).min(1).describe("Tool names; * matches anything"),
      effects: z.array(word(EFFECTS)).min(1).optional().describe("What they may do"),
      trust: word(TRUST_LEVELS).optional().describe("Where their results come from"),
    })
    .refine(({ effects, trust }) => effects || trust, 'give "effects", "trust" or both'),
);

export type ClassifyRule = z.output<typeof classifySchema>[number];

/** A wildcard that matches only a name from an override may add effects and lower trust, but not the reverse. */
function stricter(tool: Tool, effects: ClassifyRule["effects"] = [], trust: ClassifyRule["trust"]): Tool {
  return {
    ...tool,
    effects: [...new Set([...tool.effects, ...effects])],
    trust: trust === "external" ? trust : tool.trust,
  };
}

/** Applies the rules, later ones over earlier. The same tool always gives the same object. */
export function classifierFor(rules: readonly ClassifyRule[]): (tool: Tool) => Tool {
  const matchers = rules.map(({ tools, ...classes }) => ({
    matches: toolMatcher(tools, "allow"),
    matchesBroadly: toolMatcher(tools, "restrict"),
    ...classes,
  }));
  const known = new WeakMap<Tool, Tool>();
  return (tool) => {
    let classified = known.get(tool);
    if (classified) return classified;
    classified = tool;
    for (const { matches, matchesBroadly, effects, trust } of matchers) {
      if (matches(tool))
        classified = { ...classified, effects: effects ?? classified.effects, trust: trust ?? classified.trust };
      else if (matchesBroadly(tool)) classified = stricter(classified, effects, trust);
    }
    known.set(tool, classified);
    return classified;
  };
}
