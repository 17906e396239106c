import { existsSync, readdirSync } from "node:fs";
import { suggest } from "@postern/core";

/** A warning for each name in `[functions]` that has no module, since the function that was meant lacks its settings. */
export function strayFunctionSettings(config: Record<string, unknown>, folder: string): string[] {
  const named = Object.keys(config).filter((name) => name !== "*");
  const files = named.length > 0 && existsSync(folder) ? readdirSync(folder) : [];
  const modules = files.flatMap((file) => /^(.+)\.mjs$/.exec(file)?.[1] ?? []);
  return named
    .filter((name) => !modules.includes(name))
    .map(
      (name) =>
        `[functions.${name}] confines nothing, since there is no functions/${name}.mjs.${suggest(name, modules)}`,
    );
}
