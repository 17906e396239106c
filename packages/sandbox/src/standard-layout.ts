import { constants, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { LaunchSpec } from "@postern/mcp-manager/launchers";
import type { Layout, Place } from "./layout.js";
import { ancestorsOf, canAccess, isWithin, realPathOf } from "./paths.js";
import { codePaths, ownersEntryOf, secretPathsOf } from "./protected-paths.js";

export const isRoot = (): boolean => process.geteuid?.() === 0;

export const placesAt = (access: Place["access"], paths: readonly string[]): Place[] =>
  paths.flatMap((path) => realPathOf(path) ?? []).map((path) => ({ path, access }));

/** The files of the home that a function's module may load. */
const functionFiles = (home: string): string[] =>
  ["functions", "node_modules", "package.json"].map((name) => join(home, name));

/** What an administrator has put in the home and names in a server's settings, such as its script or its data. */
function namedInHome({ command, args, env, cwd }: LaunchSpec, home: string): string[] {
  const words = [command, ...args, ...Object.values(env), cwd ?? ""].flatMap((text) => [text, ...text.split(/[=,:;]/)]);
  return words.flatMap((word) => {
    const path = word.includes("/") || cwd ? realPathOf(resolve(cwd ?? "", word)) : undefined;
    return (path && ownersEntryOf(path, home)) ?? [];
  });
}

/** Root owns the disks' device files, through which it could read the home whatever is mounted over it. */
function diskDevices(): string[] {
  const disks = existsSync("/sys/class/block") ? readdirSync("/sys/class/block") : [];
  const inUse = disks.filter((name) => Number(readFileSync(`/sys/class/block/${name}/size`, "utf8")) > 0);
  return [...inUse, "mem", "port"].map((name) => `/dev/${name}`);
}

/** What both levels do: hide the home, but for the process's own program, and keep Postern's code as it is. */
export function protectionsOf(spec: LaunchSpec, home: string): Pick<Layout, "places" | "pinned"> {
  const { allowHome, program = [] } = spec.profile ?? {};
  const code = codePaths();
  if (allowHome)
    return {
      places: placesAt(
        "read",
        code.filter((path) => !isWithin(home, path)),
      ),
      pinned: [],
    };
  const secret = secretPathsOf(home);
  const isRenamable = (folder: string): boolean => canAccess(dirname(folder), constants.W_OK);
  return {
    places: [
      ...placesAt(
        "read",
        code.filter((path) => !isWithin(path, home)),
      ),
      ...placesAt("hidden", secret),
      ...placesAt("read", [...program, ...(spec.kind === "function" ? functionFiles(home) : [])]),
    ],
    pinned: [...new Set([...secret, ...code].flatMap(ancestorsOf))].filter(isRenamable),
  };
}

/** The host's files, less the home. Postern's code can be read but not changed. */
export function standardLayout(spec: LaunchSpec, home: string): Layout {
  const { places, pinned } = protectionsOf(spec, home);
  const named = spec.kind === "server" && !spec.profile?.allowHome ? namedInHome(spec, home) : [];
  const ofRoot =
    isRoot() && process.platform === "linux"
      ? [...placesAt("hidden", diskDevices()), ...placesAt("read", ["/sys"])]
      : [];
  return { isolated: false, network: "inherited", pinned, places: [...placesAt("write", named), ...places, ...ofRoot] };
}
