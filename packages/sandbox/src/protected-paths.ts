import { existsSync, readdirSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { ancestorsOf, isWithin, outermost, realPathOf } from "./paths.js";

/** The entries of a home that are Postern's own. Whatever else is there, its owner has put there. */
export const OWN_ENTRY =
  /^(?:postern\.|secret\.key|\.|(?:skills|agents|functions|middleware|sandbox-data|installed-servers|children.*)$)/;

/** The home, and whatever its own entries link to, such as a postern.toml in a checkout or a mounted secret key. */
export function secretPathsOf(home: string): string[] {
  const links = readdirSync(home, { withFileTypes: true }).filter(
    (entry) => entry.isSymbolicLink() && OWN_ENTRY.test(entry.name),
  );
  return outermost([home, ...links.flatMap(({ name }) => realPathOf(join(home, name)) ?? [])]);
}

/** The outermost `node_modules` folder on the way to a file, which holds its package's dependencies too. */
export function nodeModulesOf(file: string): string | undefined {
  const at = file.indexOf(`${sep}node_modules${sep}`);
  return at === -1 ? undefined : join(file.slice(0, at), "node_modules");
}

/** The code that the gateway runs: Node, the program that was started, and Postern with its dependencies. */
export function codePaths(): string[] {
  const here = dirname(fileURLToPath(import.meta.url));
  const checkout = ancestorsOf(here).find((folder) => existsSync(join(folder, "pnpm-workspace.yaml")));
  const inCheckout = ["apps", "packages", "node_modules", "scripts", "package.json"].flatMap((name) =>
    checkout ? join(checkout, name) : [],
  );
  const installed = nodeModulesOf(here);
  // Bundled into another program, Postern is a single file.
  const own = installed ? [installed] : checkout ? inCheckout : [fileURLToPath(import.meta.url)];
  return outermost([process.execPath, process.argv[1] ?? [], own].flat().flatMap((path) => realPathOf(path) ?? []));
}

/** The entry of the home in which `path` lies, if that entry is not Postern's own. */
export function ownersEntryOf(path: string, home: string): string | undefined {
  if (path === home || !isWithin(path, home)) return undefined;
  const [name = ""] = path.slice(home.length + 1).split(sep);
  return OWN_ENTRY.test(name) ? undefined : join(home, name);
}
