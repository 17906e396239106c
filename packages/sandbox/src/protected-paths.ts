import { constants, existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { aliasesOf, mountTable } from "./mount-table.js";
import { ancestorsOf, canAccess, isFolder, outermost, realPathOf } from "./paths.js";

/** The entries of a home that are Postern's own. Whatever else is there, its owner has put there. */
const OWN_ENTRY =
  /^(?:postern\.|secret\.key|\.|(?:skills|agents|functions|middleware|sandbox-data|installed-servers|children.*)$)/;

/** The home, and whatever its own entries link to, such as a postern.toml in a checkout or a mounted secret key. */
export function secretPathsOf(home: string): string[] {
  const links = readdirSync(home, { withFileTypes: true }).filter(
    (entry) => entry.isSymbolicLink() && OWN_ENTRY.test(entry.name),
  );
  const paths = [home, ...links.flatMap(({ name }) => realPathOf(join(home, name)) ?? [])];
  const mounts = mountTable();
  return outermost(paths.flatMap((path) => [path, ...aliasesOf(path, mounts)]));
}

/** The outermost `node_modules` folder on the way to a file, which holds its package's dependencies too. */
export function nodeModulesOf(file: string): string | undefined {
  const at = file.indexOf(`${sep}node_modules${sep}`);
  return at === -1 ? undefined : join(file.slice(0, at), "node_modules");
}

/** Whether this user could change a file, or put another at its path. Landlock would need a rule for each one beside it. */
const canReplace = (file: string): boolean =>
  [file, ...ancestorsOf(file)].some(
    (path) => canAccess(path, constants.W_OK) || statSync(path).uid === process.geteuid?.(),
  );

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
  const started = process.argv.slice(1, 2).filter((path) => !isFolder(path));
  return outermost(
    [...[process.execPath].filter(existsSync).filter(canReplace), ...started, ...own].flatMap(
      (path) => realPathOf(path) ?? [],
    ),
  );
}

/** The entry of the home through which `path` leads, if that entry is not Postern's own. The path need not exist. */
export function ownersEntryOf(path: string, home: string): string | undefined {
  const entry = [path, ...ancestorsOf(path)].find((each) => realPathOf(dirname(each)) === home);
  return entry && !OWN_ENTRY.test(basename(entry)) ? entry : undefined;
}
