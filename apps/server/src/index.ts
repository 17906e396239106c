export { type ErrorCode, type Logger, PosternError, type Principal } from "@postern/core";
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
export { backUp, type RestoreOptions, restore } from "./backup.js";
export { type ConfigInput, configSchema } from "./config/config.js";
export { createGateway, type Gateway, type GatewayOptions, type HandleOptions } from "./gateway.js";
export type { InputOf, OperationName, OutputOf } from "./operations.js";
export type { RestoredKeys } from "./restored-keys.js";
export { copyDatabase, fetchFromStoredState, rotateSecretKey } from "./stored-state.js";
