export type { Catalogue } from "./catalogue.js";
export { appVersion, defineTool, type ToolContext, type ToolDefinition } from "./define-tool.js";
export type { Offering } from "./offering.js";
export { Registry, type RegistryOptions } from "./registry.js";
export type { Source } from "./source.js";
export type { Target, Tool } from "./tool.js";
