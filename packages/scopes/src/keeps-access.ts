import { APPROVAL_POLICIES, hasScope, matcherFor, mayUseAgent, type Principal } from "@postern/core";

/** Whether `after` may do all that `before` may, under an approval policy that is no stricter. */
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
