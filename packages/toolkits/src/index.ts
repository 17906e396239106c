export { functionLauncher, functionsSchema } from "./backends/function/function-launcher.js";
export { strayFunctionSettings } from "./backends/function/stray-settings.js";
export { checkDeclaredToolkits, type ToolkitSurroundings } from "./declared/check-toolkits.js";
export { exportToolkits } from "./declared/export-toolkit.js";
export { type DeclaredToolkit, declaredToolkits, slugOfDeclared } from "./declared/toolkit-config.js";
export {
  checkDeclaredVirtualServers,
  declaredVirtualServers,
  exportVirtualServer,
  virtualServerOf,
} from "./declared/virtual-servers.js";
export { toolkitLimits } from "./limits.js";
export type { Toolkit, ToolRecord } from "./tool-fields.js";
export { TOOLKIT_SCHEMA } from "./toolkit-store.js";
export { Toolkits, type ToolkitsOptions } from "./toolkits.js";
export { VIRTUAL_SERVER_SCHEMA, type VirtualServer, VirtualServers } from "./virtual-servers.js";
