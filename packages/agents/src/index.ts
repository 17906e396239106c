export { type AgentConfig, agentsSchema } from "./config.js";
export { Roster } from "./roster.js";
