import { PosternError } from "@postern/core";
import { checked } from "./checked-launcher.js";
import type { Launcher, Launchers } from "./launcher.js";
import { plainLauncher } from "./plain-launcher.js";

/** The launcher that a `sandbox` setting names. With no setting it is `standard`, or failing that the plain one. */
export function chooseLauncher(launchers: Launchers = {}, sandbox?: string): Launcher {
  if (sandbox === undefined) return launchers.standard ? checked("standard", launchers.standard) : plainLauncher;
  const choices = new Map(Object.entries({ ...launchers, off: plainLauncher }));
  const launcher = choices.get(sandbox);
  if (launcher) return sandbox === "off" ? launcher : checked(sandbox, launcher);
  const names = [...choices.keys()].map((name) => `"${name}"`).join(", ");
  throw new PosternError("invalid_input", `sandbox: there is no launcher "${sandbox}". The choices are ${names}.`);
}
