import { type Access, hasScope, isNegation, operationsOn } from "@postern/core";
import type { Groups } from "../groups/groups.js";
import type { KeyCleanup, Keyring } from "../keys/keyring.js";

/** What the operations on keys and groups are given. */
export interface AccessServices {
  keys: Keyring;
  groups: Groups;
  /** The agents and the entries of `auth.oidc.groups` that belong to a group. */
  otherMembersOf(group: string): string[];
  registry: { catalogue: { warningsFor(patterns: readonly string[]): string[] } };
  approvals: { rules: { cleanupFor(caller: string): KeyCleanup; naming(caller: string): { id: string }[] } };
}

export const defineOperation = operationsOn<AccessServices>();

/** Warns of own patterns that match no tool, and of access that has the scope or the grants but not both. */
export function warningsFor(
  what: "key" | "group",
  own: Access,
  effective: Access,
  { registry }: AccessServices,
): string[] {
  const warnings = registry.catalogue.warningsFor(own.tools);
  const [hasGrants, mayCall] = [!effective.tools.every(isNegation), hasScope(effective, "tools:call")];
  if (hasScope(effective, "admin") || hasGrants === mayCall) return warnings;
  if (what === "key")
    warnings.push('This key can call no tool: that takes both the scope "tools:call" and a tools pattern.');
  else if (hasGrants) warnings.push('Its members also need the scope "tools:call", which this group does not give.');
  return warnings;
}
