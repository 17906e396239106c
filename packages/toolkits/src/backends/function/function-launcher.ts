import {
  checkSandboxSettings,
  chooseLauncher,
  type Launcher,
  type Launchers,
  profileOf,
  sandboxFields,
} from "@postern/mcp-manager/launchers";
import { z } from "zod";

/** The `[functions]` table: how each function is confined, by its name. */
export const functionsSchema = z
  .record(z.string(), z.strictObject(sandboxFields).superRefine(checkSandboxSettings))
  .default({})
  .describe('How functions are confined, by name; "*" is for those that are not named');

type FunctionsConfig = z.output<typeof functionsSchema>;

/** Starts each function as its settings then say. */
export function functionLauncher(launchers: Launchers, config: () => FunctionsConfig): Launcher {
  return {
    launch(spec) {
      const all = config();
      const settings = (Object.hasOwn(all, spec.name) ? all[spec.name] : all["*"]) ?? {};
      return chooseLauncher(launchers, settings.sandbox).launch({ ...spec, profile: profileOf(settings) });
    },
  };
}
