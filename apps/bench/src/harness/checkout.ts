import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// Searched for, because the bundler decides how deep this code ends up.
function findRoot(folder: string): string {
  if (existsSync(join(folder, "pnpm-workspace.yaml"))) return folder;
  if (dirname(folder) === folder) throw new Error("This runs only inside a checkout of Postern.");
  return findRoot(dirname(folder));
}

export const checkoutRoot: string = findRoot(dirname(fileURLToPath(import.meta.url)));

/** The built file of `src/programs/<name>.ts`. */
export function programPath(name: string): string {
  return join(checkoutRoot, "apps/bench/dist/programs", `${name}.js`);
}
