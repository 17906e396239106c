export { type Agents, type AgentsOptions, openAgents } from "./agents.js";
export {
  type AgentConfig,
  type AgentsConfig,
  agentsConfigFields,
  checkAgentsConfig,
  standingRulesOf,
} from "./config.js";
export { agentLimits } from "./limits.js";
export type { Message } from "./messages.js";
export { ownTools } from "./own-tools.js";
export { DryRunner } from "./rehearsals.js";
export type { Setup } from "./setup.js";
export { AGENT_SCHEMA } from "./tables.js";
