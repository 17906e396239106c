export {
  chooseLauncher,
  type IpcChannel,
  type LaunchedProcess,
  type Launcher,
  type Launchers,
  type LaunchSpec,
  type ProcessExit,
  plainLauncher,
} from "./launchers.js";
export { upstreamLimits } from "./limits.js";
export { type ServerSettings, serversSchema } from "./server-settings.js";
export type { ServerView } from "./server-view.js";
export { SERVER_SCHEMA } from "./stored-servers.js";
export type { Upstream } from "./upstream.js";
export { type Server, UpstreamManager, type UpstreamManagerOptions } from "./upstream-manager.js";
