import { APPROVAL_POLICIES, hasScope, matcherFor, mayUseAgent, type Principal } from "@postern/core";

export interface Grants {
  /** Equal for any two principals that are granted the same. */
  readonly signature: string;
  /** Whether a tool that goes by these names, and admits these roles (or any, if none), may be seen and called. */
  allowsTool(names: readonly string[], allowedRoles: readonly string[]): boolean;
  /** Whether every name that begins with one of these prefixes is granted. */
  allowsAllOf(prefixes: readonly string[]): boolean;
}

export function grantsOf(principal: Principal): Grants {
  const isAdmin = hasScope(principal, "admin");
  if (isAdmin || !hasScope(principal, "tools:call"))
    return { signature: String(isAdmin), allowsTool: () => isAdmin, allowsAllOf: () => isAdmin };
  const matches = matcherFor(principal.tools);
  const matchesAnyEnding = matcherFor(principal.tools.filter((pattern) => pattern.endsWith("*")));
  return {
    signature: JSON.stringify([principal.tools, principal.roles]),
    allowsTool: (names, allowedRoles) =>
      names.some(matches) && (allowedRoles.length === 0 || allowedRoles.some((role) => principal.roles.includes(role))),
    allowsAllOf: (prefixes) => prefixes.some(matchesAnyEnding),
  };
}

/** Whether `after` may do all that `before` may, with no more need of approval. */
export function keepsAccess(before: Principal, after: Principal): boolean {
  const strictness = ({ approval = "dangerous" }: Principal): number => APPROVAL_POLICIES.indexOf(approval);
  const keepsTools =
    hasScope(after, "admin") ||
    (before.tools.every(matcherFor(after.tools)) && before.roles.every((role) => after.roles.includes(role)));
  return (
    keepsTools &&
    before.scopes.every((scope) => hasScope(after, scope)) &&
    (before.agents?.every((agent) => mayUseAgent(after, agent)) ?? !after.agents) &&
    strictness(after) <= strictness(before)
  );
}
