export { type Agents, type AgentsOptions, openAgents } from "./agents.js";
export {
  type AgentConfig,
  type AgentsConfig,
  agentsConfigFields,
  checkAgentsConfig,
  standingRulesOf,
} from "./config.js";
export type { Message } from "./conversations/messages.js";
export { agentLimits } from "./limits.js";
export {
  checkDeclaredSchedules,
  declaredSchedules,
  exportSchedules,
  type SchedulesConfig,
  schedulesIn,
} from "./schedules/declared-schedules.js";
export { AGENT_SCHEMA } from "./tables.js";
export { agentAsCaller } from "./turn/agent-access.js";
export { DryRunner } from "./turn/dry-runner.js";
export { ownTools } from "./turn/own-tools.js";
export type { Setup } from "./turn/setup.js";
