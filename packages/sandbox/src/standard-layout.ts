import { constants, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { LaunchSpec } from "@postern/mcp-manager/launchers";
import { type Layout, type Place, placeOf } from "./layout.js";
import { ancestorsOf, canAccess, linksOnTheWayTo, realPathOf } from "./paths.js";
import { codePaths, ownersEntryOf, secretPathsOf } from "./protected-paths.js";

export const isRoot = (): boolean => process.geteuid?.() === 0;

export const placesAt = (access: Place["access"], paths: readonly string[]): Place[] =>
  paths.flatMap((path) => realPathOf(path) ?? []).map((path) => ({ path, access }));

/** What Node loads from the home for a module in it. The gateway's middleware loads them too, so they are read-only. */
export const packageFiles = (home: string): string[] =>
  ["node_modules", "package.json"].map((name) => join(home, name));

/** What an administrator has put in the home and names in a server's settings, such as its script or its data. */
function namedInHome({ command, args, env, cwd, profile }: LaunchSpec, home: string): string[] {
  // An installed server's arguments and variables may come from its publisher's server.json.
  const given = profile?.program ? (profile.write ?? []) : [command, ...args, ...Object.values(env)];
  const words = [...given, cwd ?? ""].flatMap((text) => [text, ...text.split(/[=,:;]/)]);
  const paths = words.filter((word) => (word.includes("/") || cwd) && !word.includes("\n"));
  return [...new Set(paths.flatMap((word) => ownersEntryOf(resolve(cwd ?? "", word), home) ?? []))];
}

/** Root owns the disks' device files, through which it could read the home whatever is mounted over it. */
function diskDevices(): string[] {
  const disks = existsSync("/sys/class/block") ? readdirSync("/sys/class/block") : [];
  const inUse = disks.filter((name) => Number(readFileSync(`/sys/class/block/${name}/size`, "utf8")) > 0);
  return [...inUse, "mem", "port"].map((name) => `/dev/${name}`);
}

/** What a process of root's could otherwise use to undo its sandbox. */
export const rootProtections = (): Place[] =>
  isRoot() && process.platform === "linux" ? [...placesAt("hidden", diskDevices()), ...placesAt("read", ["/sys"])] : [];

/** What both levels do: hide the home, but for the process's own program, and keep Postern's code as it is. */
export function protectionsOf(spec: LaunchSpec, home: string): Pick<Layout, "places" | "pinned"> {
  const code = codePaths();
  const secret = spec.profile?.allowHome ? [] : secretPathsOf(home);
  const isRenamable = (folder: string): boolean => canAccess(dirname(folder), constants.W_OK);
  const program = secret.length > 0 ? programInHome(spec, home) : [];
  return {
    places: [...placesAt("read", code), ...placesAt("hidden", secret), ...placesAt("read", program)],
    pinned: [...new Set([...secret, ...code].flatMap(ancestorsOf))].filter(isRenamable),
  };
}

/** The parts of a process's program that it is shown although they may be in the home, as they are named. */
export function programInHome({ kind, cwd, profile }: LaunchSpec, home: string): string[] {
  const functions = join(home, "functions");
  // A function's working folder is its module's, by way of the home's own link if there is one.
  const asNamed = cwd && realPathOf(cwd) === realPathOf(functions) ? resolve(cwd) : functions;
  return [...(profile?.program ?? []), ...(kind === "function" ? [asNamed, ...packageFiles(home)] : [])];
}

/** The host's files, less the home. Postern's code can be read but not changed. */
export function standardLayout(spec: LaunchSpec, home: string): Layout {
  const protections = protectionsOf(spec, home);
  const named = spec.kind === "server" && !spec.profile?.allowHome ? namedInHome(spec, home) : [];
  const packages = named.length > 0 ? packageFiles(home) : [];
  // A link in the home may lead anywhere, and what it leads to outside keeps the access that it has.
  const inHome = (places: Place[]): Place[] => places.filter(({ path }) => ownersEntryOf(path, home));
  const places = [
    ...inHome([...placesAt("write", named), ...placesAt("read", packages)]),
    ...protections.places,
    ...rootProtections(),
  ];
  const links = [...named, ...packages, ...programInHome(spec, home)]
    .flatMap(linksOnTheWayTo)
    .filter(([link]) => placeOf(link, places)?.access === "hidden");
  return {
    isolated: false,
    network: "inherited",
    pinned: protections.pinned,
    places,
    links: Object.fromEntries(links),
  };
}
