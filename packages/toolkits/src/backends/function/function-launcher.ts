import {
  checkSandboxSettings,
  chooseLauncher,
  type Launcher,
  type Launchers,
  profileOf,
  providersIn,
  sandboxFields,
} from "@postern/mcp-manager/launchers";
import { z } from "zod";

/** The `[functions]` table: how each function is confined, by its name. */
export const functionsSchema = z
  .record(z.string(), z.strictObject(sandboxFields).superRefine(checkSandboxSettings))
  .default({})
  .describe('How functions are confined, by name; "*" is for those that are not named');

type FunctionsConfig = z.output<typeof functionsSchema>;

export interface FunctionLauncher extends Launcher {
  /** Changes when a function's settings do, so that a warm process with the old ones is not used again. */
  revisionOf?(name: string): string;
  /** The credential providers in a function's `secrets`. */
  providersOf?(name: string): string[];
}

/** Starts each function as its settings then say. */
export function functionLauncher(launchers: Launchers, config: () => FunctionsConfig): FunctionLauncher {
  const settingsOf = (name: string): FunctionsConfig[string] => {
    const all = config();
    return (Object.hasOwn(all, name) ? all[name] : all["*"]) ?? {};
  };
  return {
    revisionOf: (name) => JSON.stringify(settingsOf(name)),
    providersOf: (name) => providersIn(settingsOf(name)),
    launch(spec) {
      const settings = settingsOf(spec.name);
      return chooseLauncher(launchers, settings.sandbox).launch({ ...spec, profile: profileOf(settings) });
    },
  };
}
