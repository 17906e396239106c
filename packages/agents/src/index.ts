export { type Agents, type AgentsOptions, openAgents } from "./agents.js";
export {
  type AgentConfig,
  type AgentsConfig,
  agentsConfigFields,
  checkAgentsConfig,
  standingRulesOf,
} from "./config.js";
export type { Message } from "./messages.js";
export { ownTools } from "./own-tools.js";
export { Rehearsals } from "./rehearsals.js";
export type { Setup } from "./setup.js";
export { AGENT_SCHEMA } from "./tables.js";
