export {
  type CallOptions,
  type ConnectOptions,
  connectUpstream,
  type UpstreamAddress,
  type UpstreamClient,
} from "./connect-upstream.js";
export type { PackageStore } from "./launchers/package-store.js";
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
export type { DefinitionStore } from "./listing/definition-store.js";
export { exportServers } from "./management/server-export.js";
export type { ServerView } from "./management/server-view.js";
export { checkDeclaredNames } from "./overrides/declared-names.js";
export type { OverrideRecord, OverrideStore } from "./overrides/override-store.js";
export { checkReusedNames, reusedNameFault, type UsersOfName } from "./overrides/reused-names.js";
export { type ServerSettings, serversSchema } from "./settings/server-settings.js";
export type { CredentialStores } from "./supervision/credentials.js";
export type { ServerStore, StoredServer } from "./supervision/server-store.js";
export type { Upstream } from "./supervision/upstream.js";
export { type Server, UpstreamManager, type UpstreamManagerOptions } from "./supervision/upstream-manager.js";
