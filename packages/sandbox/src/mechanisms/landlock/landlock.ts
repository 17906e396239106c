import { constants, lstatSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { outerFirst, type Place, placeOf } from "../../layout.js";
import { aliasesOf, mountTable } from "../../mount-table.js";
import { ancestorsOf, canAccess, isFolder, isWithin, realPathOf, systemProgram } from "../../paths.js";
import { isRoot, placesAt } from "../../standard-layout.js";
import { dropCapabilities, KERNEL_SETTINGS } from "../capabilities.js";
import type { CommandLine, Mechanism } from "../mechanism.js";
import { landlockScript } from "./landlock-script.js";

/** Landlock's rights, from linux/landlock.h. */
const [EXECUTE, READ_FILE, READ_DIR] = [1, 4, 8];
const EVERY_RIGHT = 0x1_ffff;
const READ = EXECUTE | READ_FILE | READ_DIR;
const RIGHTS = { hidden: 0, read: READ, write: EVERY_RIGHT, device: EVERY_RIGHT };

/** The rights that a rule for anything but a folder may have. */
const RIGHTS_OF_FILES = 0x1_c007;

type Rule = [rights: number, path: string];

const ruleFor = (path: string, rights: number, isDirectory: boolean): Rule => [
  isDirectory ? rights : rights & RIGHTS_OF_FILES,
  path,
];

const SYSTEM_PROGRAMS = "/usr/bin";

/** Stands for the folders of all processes, which come and go, and so get no rule. */
const PROCESSES: Place = { path: "/proc/0", access: "hidden" };

/**
 * Landlock only allows, and a right on a folder holds for all below it. So a folder above a protected place gets only
 * what is harmless there, and each of its other entries gets a rule of its own.
 */
function rulesFor(path: string, places: readonly Place[]): Rule[] {
  const rights = RIGHTS[placeOf(path, places)?.access ?? "write"];
  const below = places.filter((place) => place.path !== path && isWithin(place.path, path));
  if (below.length === 0) return rights ? [ruleFor(path, rights, isFolder(path))] : [];
  const harmless = below.some((place) => place.access === "hidden") ? 0 : rights & READ;
  const onTheWay = new Set(below.map((place) => place.path.slice(path.length).split("/").find(Boolean) as string));
  const entries =
    rights !== harmless && canAccess(path, constants.R_OK) ? readdirSync(path, { withFileTypes: true }) : [];
  const isProcess = (name: string): boolean => path === "/proc" && /^\d+$/.test(name);
  const others = entries.filter(
    (entry) => !entry.isSymbolicLink() && !onTheWay.has(entry.name) && !isProcess(entry.name),
  );
  const prefix = join(path, "/");
  return [
    ...(harmless ? [[harmless, path] as Rule] : []),
    ...others.map((entry) => ruleFor(prefix + entry.name, rights, entry.isDirectory())),
    ...[...onTheWay].flatMap((name) => rulesFor(prefix + name, places)),
  ];
}

/** How many of the folders that a process makes beside a protected place get a rule. See `move_spare_to`. */
const SPARE_FOLDERS = 8;

/** The broker's tables. A folder above a place is a place too, so that it can't be renamed. The root's path is empty. */
function tablesFor(places: readonly Place[], rules: readonly Rule[]): Record<string, (string | number)[]> {
  const above = new Set(["/", ...places.flatMap(({ path }) => ancestorsOf(path))]);
  const shown = [...above]
    .map((path) => ({ path: path === "/" ? "" : path, access: placeOf(path, places)?.access ?? "write" }))
    .filter(({ access }) => access !== "hidden");
  return {
    rules: rules.flat(),
    covered: rules.flatMap(([, path]) => (above.has(path) ? [] : path)),
    places: [...shown, ...places].flatMap(({ path, access }) => [path, access]),
  };
}

/** What npm, uv and other programs create in the user's folder at their first run. Each comes after its parent. */
const USUAL_FOLDERS = [".cache", ".config", ".local", ".local/share", ".local/share/uv", ".local/state", ".npm"];

/** No program can be run from a folder that another server makes after this one's start, so these are made beforehand. */
function makeUsualFolders(places: readonly Place[]): void {
  const own = realPathOf(homedir());
  if (!own) return;
  for (const name of USUAL_FOLDERS) {
    const parent = realPathOf(dirname(join(own, name)));
    if (!parent || placeOf(parent, places) || !places.some(({ path }) => isWithin(path, parent))) continue;
    if (canAccess(parent, constants.W_OK) && !readdirSync(parent).includes(basename(name)))
      mkdirSync(join(parent, basename(name)), 0o700);
  }
}

/**
 * No program or socket would work directly in a temporary folder that is above a protected place, so the process gets one
 * inside it. Its path is short, as a socket's must be.
 */
function temporaryFolderFor(places: readonly Place[], usual: string): Record<string, string> {
  const isAbove = !placeOf(usual, places) && places.some(({ path }) => isWithin(path, usual));
  if (!isAbove || !canAccess(usual, constants.W_OK)) return {};
  const TMPDIR = join(usual, `postern-tmp-${process.getuid?.()}`);
  if (!lstatSync(TMPDIR, { throwIfNoEntry: false })) mkdirSync(TMPDIR, { recursive: true, mode: 0o700 });
  // Another user may have taken the name.
  const found = lstatSync(TMPDIR);
  return found.isDirectory() && found.uid === process.getuid?.() ? { TMPDIR } : {};
}

/**
 * The kernel's own access control, which needs no namespace. It works in a container, and where those are restricted.
 * It uses no feature of a version after `maxVersion`.
 */
export const landlockUpTo = (maxVersion: number): Mechanism => ({
  name: "landlock",
  platform: "linux",
  isolates: false,
  hasSupervisor: true,
  variables: ({ layout }, { TMPDIR = "/tmp" }) => temporaryFolderFor(layout.places, TMPDIR),
  wrap(command, { layout, cwd, scratch }) {
    const [script, empty] = [join(scratch, "landlock.pl"), join(scratch, "empty")];
    const places = outerFirst([
      ...layout.places,
      ...(isRoot() ? placesAt("read", KERNEL_SETTINGS) : []),
      ...placesAt("hidden", aliasesOf("/proc", mountTable())),
      // A rule for each of the system's programs would slow every start.
      ...placesAt("read", layout.places.some(({ path }) => dirname(path) === SYSTEM_PROGRAMS) ? [SYSTEM_PROGRAMS] : []),
      PROCESSES,
    ]);
    makeUsualFolders(places);
    const spares = Array.from({ length: SPARE_FOLDERS }, (_, index) => join(scratch, `spare-${index}`));
    for (const folder of [empty, ...spares]) mkdirSync(folder);
    const rules = [...rulesFor("/", places), ...spares.map((path): Rule => [EVERY_RIGHT, path])];
    for (const [name, words] of Object.entries(tablesFor(places, rules)))
      writeFileSync(join(scratch, name), words.join("\0"));
    writeFileSync(script, landlockScript());
    const perl: CommandLine = [systemProgram("perl"), script, String(maxVersion), scratch, cwd, ...command];
    return isRoot() ? [systemProgram("setpriv"), ...dropCapabilities(layout), "--", ...perl] : perl;
  },
});

export const landlock = landlockUpTo(9);
