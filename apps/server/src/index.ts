export { type ErrorCode, type Logger, PosternError, type Principal } from "@postern/core";
export type { BackupOptions, RestoredKeys, RestoreOptions } from "@postern/home";
export {
  type LaunchedProcess,
  type Launcher,
  type Launchers,
  type LaunchSpec,
  plainLauncher,
} from "@postern/mcp-manager";
export {
  type ContentProvider,
  defineMiddleware,
  defineTool,
  type Middleware,
  type MiddlewareCall,
  type Tool,
  type ToolContext,
  type ToolDefinition,
  type ToolResult,
  type ToolSource,
} from "@postern/tool-registry";
export { z } from "zod";
export { checkConfigFile } from "./config/check-file.js";
export { type ConfigInput, configJsonSchema, configSchema } from "./config/config.js";
export { createGateway, type Gateway, type GatewayOptions, type HandleOptions } from "./gateway.js";
export type { InputOf, OperationName, OutputOf } from "./operations.js";
export { backUp, copyDatabase, fetchFromStoredState, restore, rotateSecretKey } from "./stored-state.js";
