export { toolkitLimits } from "./limits.js";
export type { Toolkit, ToolRecord } from "./tool-fields.js";
export { TOOLKIT_SCHEMA } from "./toolkit-store.js";
export { Toolkits, type ToolkitsOptions } from "./toolkits.js";
export { VIRTUAL_SERVER_SCHEMA, type VirtualServer, VirtualServers } from "./virtual-servers.js";
