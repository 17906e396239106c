export { chooseLauncher } from "./launchers/choose-launcher.js";
export { checkCwd, commandFailure } from "./launchers/launch-failures.js";
export type {
  IpcChannel,
  LaunchedProcess,
  Launcher,
  Launchers,
  LaunchSpec,
  ProcessExit,
  SandboxProfile,
  SecretSource,
} from "./launchers/launcher.js";
export { launchWrapped, plainLauncher } from "./launchers/plain-launcher.js";
export { checkSandboxSettings, profileOf, providersIn, sandboxFields } from "./settings/sandbox-settings.js";
