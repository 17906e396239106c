import { hasScope, type Principal } from "@postern/core";

/** A test for names that match any of the patterns, in which `*` matches anything and all else is literal. */
export function matcherFor(patterns: readonly string[]): (name: string) => boolean {
  const exact = new Set(patterns);
  const globs = patterns.filter((pattern) => pattern.includes("*")).map((pattern) => pattern.split("*"));
  return (name) => exact.has(name) || globs.some((pieces) => matchesPieces(name, pieces));
}

function matchesPieces(name: string, pieces: string[]): boolean {
  const [first = "", last = ""] = [pieces[0], pieces.at(-1)];
  if (!name.startsWith(first)) return false;
  let at = first.length;
  for (const piece of pieces.slice(1, -1)) {
    at = name.indexOf(piece, at);
    if (at === -1) return false;
    at += piece.length;
  }
  return name.length - at >= last.length && name.endsWith(last);
}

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
