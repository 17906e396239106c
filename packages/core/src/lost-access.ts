import { matcherFor } from "./input/name-patterns.js";
import { type Access, APPROVAL_POLICIES, hasScope, mayUseAgent } from "./principal.js";
import { isNegation } from "./tool-matcher.js";

const strictnessOf = ({ approval = "dangerous" }: Access): number => APPROVAL_POLICIES.indexOf(approval);

/** The first of `patterns` that none of `others` covers. One pattern covers another if it matches that one's text. */
function firstUncovered(patterns: readonly string[], others: readonly string[]): string | undefined {
  const isCovered = matcherFor(others);
  return patterns.find((pattern) => !isCovered(pattern));
}

/** Says what `before` could do that `after` may not, as in `no longer has the role "ops"`. Undefined if nothing. */
export function lostAccess(before: Access, after: Access): string | undefined {
  const grantsIn = ({ tools }: Access): string[] => tools.filter((pattern) => !isNegation(pattern));
  const isAdmin = hasScope(after, "admin");
  const lost = {
    scope: before.scopes.find((scope) => !hasScope(after, scope)),
    grant: isAdmin ? undefined : firstUncovered(grantsIn(before), grantsIn(after)),
    role: isAdmin ? undefined : before.roles.find((role) => !after.roles.includes(role)),
    agent: before.agents ? before.agents.find((agent) => !mayUseAgent(after, agent)) : after.agents && "*",
  };
  for (const [kind, name] of Object.entries(lost)) if (name) return `no longer has the ${kind} "${name}"`;
  // Rules name groups, so joining one can take something away as surely as leaving one.
  const left = before.groups?.find((name) => !after.groups?.includes(name));
  const joined = after.groups?.find((name) => !before.groups?.includes(name));
  if (left ?? joined) return `has ${left ? "left" : "joined"} the group "${left ?? joined}"`;
  const negation = firstUncovered(after.tools.filter(isNegation), before.tools.filter(isNegation));
  if (negation) return `is now limited by "${negation}"`;
  return strictnessOf(after) > strictnessOf(before) ? `now has the approval policy "${after.approval}"` : undefined;
}
