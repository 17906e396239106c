import { matcherFor } from "./input/name-patterns.js";
import { hasScope, type Principal } from "./principal.js";

export interface Grants {
  /** Equal for any two principals that are granted the same. */
  readonly signature: string;
  /** Whether the principal may see and call a tool with these names. Empty `allowedRoles` requires no role. */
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
