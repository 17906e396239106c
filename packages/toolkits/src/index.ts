export type { Toolkit, ToolRecord } from "./tool-fields.js";
export { TOOLKIT_SCHEMA } from "./toolkit-store.js";
export { Toolkits, type ToolkitsOptions } from "./toolkits.js";
