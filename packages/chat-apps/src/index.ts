export { ChatApps } from "./chat-apps.js";
export type { ChatAppsOptions } from "./context.js";
