import { type Access, type AgentContext, lostAccess, PosternError, type Principal, TIERS } from "@postern/core";
import { effectiveAccess, type GroupLookup } from "@postern/scopes";
import type { AgentConfig } from "../config.js";

const ownAccessOf = ({ groups = [], tools, roles }: AgentConfig): Access => ({ scopes: [], groups, tools, roles });

/** An agent's own grants together with its groups'. It takes no scope from a group, as it only calls tools. */
export function accessOfAgent(agent: AgentConfig, groups: GroupLookup): Access {
  return { ...effectiveAccess([ownAccessOf(agent)], groups), scopes: ["tools:call"], agents: undefined };
}

export function principalOfAgent(
  agent: AgentConfig,
  groups: GroupLookup,
  turn: Omit<AgentContext, "agent">,
): Principal & { acting: AgentContext } {
  const id = `agent:${agent.name}`;
  return { id, name: id, ...accessOfAgent(agent, groups), acting: { agent: agent.name, ...turn } };
}

/** An agent as it would begin a turn, for explaining its access. */
export function agentAsCaller(agent: AgentConfig, groups: GroupLookup): { principal: Principal; own: Access } {
  const turn = { tier: agent.session_tier, context: "", causedBy: [], dryRun: false };
  return { principal: principalOfAgent(agent, groups, turn), own: ownAccessOf(agent) };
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
