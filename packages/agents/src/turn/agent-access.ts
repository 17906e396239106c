import { type Access, type AgentContext, lostAccess, PosternError, TIERS } from "@postern/core";
import { effectiveAccess, type GroupLookup } from "@postern/scopes";
import type { AgentConfig } from "../config.js";

/** An agent's own grants together with its groups'. It takes no scope from a group, as it only calls tools. */
export function accessOfAgent({ groups = [], tools, roles }: AgentConfig, known: GroupLookup): Access {
  return {
    ...effectiveAccess([{ scopes: [], groups, tools, roles }], known),
    scopes: ["tools:call"],
    agents: undefined,
  };
}

/** The error that stops a turn, which began as `began`, if its agent has since been removed or has lost something. */
export function lostAccessOf(
  began: Access & { acting: Pick<AgentContext, "agent" | "tier"> },
  agents: readonly AgentConfig[],
  groups: GroupLookup,
): PosternError | undefined {
  const { agent, tier } = began.acting;
  const stopped = (why: string): PosternError =>
    new PosternError("cancelled", `The turn was stopped, because the agent "${agent}" ${why}.`);
  const now = agents.find(({ name }) => name === agent);
  if (!now) return stopped("was removed");
  const lost = lostAccess(began, accessOfAgent(now, groups));
  if (lost) return stopped(lost);
  return TIERS.indexOf(now.session_tier) < TIERS.indexOf(tier) ? stopped(`is now ${now.session_tier}`) : undefined;
}
