import { matcherFor, PosternError, TIERS, type Tier } from "@postern/core";
import type { AgentConfig } from "../config.js";

/**
 * The error that stops a turn whose agent has since been removed, or has lost a grant, a role or its tier. `began` is
 * the agent's configuration at the start of the turn.
 */
export function lostAccessOf(began: AgentConfig, tier: Tier, agents: readonly AgentConfig[]): PosternError | undefined {
  const stopped = (why: string): PosternError =>
    new PosternError("cancelled", `The turn was stopped, because the agent "${began.name}" ${why}.`);
  const now = agents.find(({ name }) => name === began.name);
  if (!now) return stopped("was removed");
  // A new pattern covers an old one if it matches the old one's text, wildcards included.
  const isGranted = matcherFor(now.tools);
  const grant = began.tools.find((pattern) => !isGranted(pattern));
  if (grant !== undefined) return stopped(`no longer has the grant "${grant}"`);
  const role = began.roles.find((each) => !now.roles.includes(each));
  if (role !== undefined) return stopped(`no longer has the role "${role}"`);
  return TIERS.indexOf(now.session_tier) < TIERS.indexOf(tier) ? stopped(`is now ${now.session_tier}`) : undefined;
}
