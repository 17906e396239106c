import { constants, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Place, placeOf } from "../layout.js";
import { canAccess, isWithin, realPathOf, systemProgram } from "../paths.js";
import { isRoot, placesAt } from "../standard-layout.js";
import { dropCapabilities, KERNEL_SETTINGS } from "./capabilities.js";
import { LANDLOCK_SCRIPT } from "./landlock-script.js";
import type { CommandLine, Mechanism } from "./mechanism.js";
import { debuggerSignalFilter, systemCalls, truncationFilter } from "./syscall-filters.js";

/** Landlock's rights, from linux/landlock.h. */
const [EXECUTE, READ_FILE, READ_DIR] = [1, 4, 8];
const EVERY_RIGHT = 0x1_ffff;
const READ = EXECUTE | READ_FILE | READ_DIR;
const RIGHTS = { hidden: 0, read: READ, write: EVERY_RIGHT, device: EVERY_RIGHT };

type Rule = [rights: number, path: string];

/**
 * Landlock only allows, and a right on a folder holds for all below it. So a folder above a protected place gets only
 * what is harmless there, and each of its other entries gets a rule of its own.
 */
function rulesFor(path: string, places: readonly Place[]): Rule[] {
  const rights = RIGHTS[placeOf(path, places)?.access ?? "write"];
  const below = places.filter((place) => place.path !== path && isWithin(place.path, path));
  if (below.length === 0) return rights ? [[rights, path]] : [];
  const harmless = rights & (below.some((place) => place.access === "hidden") ? READ_DIR : READ);
  const onTheWay = new Set(below.map((place) => place.path.slice(path.length).split("/").find(Boolean) as string));
  const entries = rights && canAccess(path, constants.R_OK) ? readdirSync(path, { withFileTypes: true }) : [];
  const others = entries.filter((entry) => !entry.isSymbolicLink() && !onTheWay.has(entry.name));
  const prefix = join(path, "/");
  return [
    ...(harmless ? [[harmless, path] as Rule] : []),
    ...others.map(({ name }): Rule => [rights, prefix + name]),
    ...[...onTheWay].flatMap((name) => rulesFor(prefix + name, places)),
  ];
}

/** Nothing can be created directly in a folder above the home, so the usual ones are made beforehand. */
function makeUsualFolders(places: readonly Place[]): void {
  const own = realPathOf(homedir());
  if (!own || placeOf(own, places) || !canAccess(own, constants.W_OK)) return;
  if (!places.some(({ path }) => isWithin(path, own))) return;
  for (const name of [".cache", ".config", ".local", ".npm"])
    if (!readdirSync(own).includes(name)) mkdirSync(join(own, name), 0o700);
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
  variables({ layout, scratch }, { TMPDIR = "/tmp" }): Record<string, string> {
    // Nothing could be created in a temporary folder that is above the home.
    return layout.places.some(({ path }) => isWithin(path, TMPDIR)) ? { TMPDIR: join(scratch, "tmp") } : {};
  },
  wrap(command, { layout, cwd, scratch }) {
    const [script, rules, temporary] = [join(scratch, "landlock.pl"), join(scratch, "rules"), join(scratch, "tmp")];
    const places = [...layout.places, ...(isRoot() ? placesAt("read", KERNEL_SETTINGS) : [])];
    makeUsualFolders(places);
    mkdirSync(temporary);
    writeFileSync(script, LANDLOCK_SCRIPT);
    writeFileSync(rules, [...rulesFor("/", places), [EVERY_RIGHT, temporary]].flat().join("\0"));
    const settings = [
      systemCalls().prctl,
      constants.O_NOFOLLOW,
      maxVersion,
      truncationFilter(),
      debuggerSignalFilter(),
      rules,
      cwd,
    ];
    const perl: CommandLine = [systemProgram("perl"), script, ...settings.map(String), ...command];
    return isRoot() ? [systemProgram("setpriv"), ...dropCapabilities(layout), "--", ...perl] : perl;
  },
});

export const landlock = landlockUpTo(9);
