export type { Toolkit, ToolRecord } from "./tool-fields.js";
export { Toolkits, type ToolkitsOptions } from "./toolkits.js";
