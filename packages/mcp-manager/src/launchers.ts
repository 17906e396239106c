export { chooseLauncher } from "./launchers/choose-launcher.js";
export type {
  IpcChannel,
  LaunchedProcess,
  Launcher,
  Launchers,
  LaunchSpec,
  ProcessExit,
} from "./launchers/launcher.js";
export { plainLauncher } from "./launchers/plain-launcher.js";
