import { type Cancellation, PosternError } from "@postern/core";
import type { ServerLog } from "../client/server-log.js";
import type { ServerSettings } from "../settings/server-settings.js";
import type { LaunchedProcess, Launcher, LaunchSpec } from "./launcher.js";

/** Has the files of the packages that servers' `package` settings name. */
export interface PackageStore {
  /** Installs a server's package if it is missing here. `report` is told of the progress. */
  ensure(id: string, settings: ServerSettings, report: (line: string) => void): Promise<void>;
  /** Has `launcher` start the package's program that `spec.command` names. */
  launch(spec: LaunchSpec, settings: ServerSettings, launcher: Launcher): Promise<LaunchedProcess>;
}

interface PackagedServer {
  id: string;
  settings: ServerSettings;
  log: ServerLog;
  packages?: PackageStore | undefined;
}

/** Comes before the handshake, which would take the wait for a silent server. Does nothing without a `package`. */
export async function ensurePackage(server: PackagedServer, cancellation: Cancellation): Promise<void> {
  const { id, settings, log, packages } = server;
  if (!settings.package) return;
  if (!packages) throw new PosternError("invalid_input", 'only a gateway can install a "package"');
  await cancellation.race(packages.ensure(id, settings, (line) => log.add("gateway", line)));
}

/** `launcher`, for a server whose command may be in its package. */
export function fromPackage(launcher: Launcher, { settings, packages }: PackagedServer): Launcher {
  return settings.package && packages ? { launch: (spec) => packages.launch(spec, settings, launcher) } : launcher;
}
