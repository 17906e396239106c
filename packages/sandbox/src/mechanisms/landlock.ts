import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Place, placeOf } from "../layout.js";
import { canAccess, isWithin, systemProgram } from "../paths.js";
import { isRoot } from "../standard-layout.js";
import { dropCapabilities } from "./capabilities.js";
import type { Mechanism } from "./mechanism.js";

/** Landlock's rights, from linux/landlock.h. */
const [EXECUTE, READ_FILE, READ_DIR] = [1, 4, 8];
const EVERY_RIGHT = 0x1_ffff;
const READ = EXECUTE | READ_FILE | READ_DIR;

/**
 * Node can't make system calls, so Perl does, which Debian and Ubuntu always have. It reads pairs of rights and paths,
 * restricts itself to those, and runs the command. Version 3 is the first that can refuse truncation. Later ones add
 * rights (5: device ioctls; 9: connecting to a socket), and from 6 signals to outside processes are refused.
 */
const APPLY_RULES = `
my $version = syscall(444, 0, 0, 1);
die "Landlock needs Linux 6.2 or later, with it enabled\\n" if $version < 3;
my $handled = $version >= 9 ? 0x1ffff : $version >= 5 ? 0xffff : 0x7fff;
my $attributes = pack("QQQ", $handled, 0, $version >= 6 ? 2 : 0);
my $ruleset = syscall(444, $attributes, 24, 0);
open(my $file, "<", shift) or die "rules: $!\\n";
my @rules = do { local $/; split /\\0/, <$file> };
while (my ($rights, $path) = splice(@rules, 0, 2)) {
  sysopen(my $handle, $path, 010000000) or next;
  my $rule = pack("Ql", $rights & $handled & (-d $handle ? ~0 : 0x1c007), fileno $handle);
  syscall(445, $ruleset, 1, $rule, 0);
}
syscall(446, $ruleset, 0) == 0 or die "Landlock: $!\\n";
exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\\n";`;

/**
 * Landlock only allows, and a right on a folder holds for all below it. So a folder above a protected place gets only
 * what is harmless there, and each of its other entries gets a rule of its own.
 */
function rulesFor(path: string, places: readonly Place[]): [rights: number, path: string][] {
  const access = placeOf(path, places)?.access ?? "write";
  const rights = access === "hidden" ? 0 : access === "read" ? READ : EVERY_RIGHT;
  const below = places.filter((place) => place.path !== path && isWithin(place.path, path));
  if (below.length === 0) return rights ? [[rights, path]] : [];
  const harmless = rights & (below.some((place) => place.access === "hidden") ? READ_DIR : READ);
  const listed =
    rights && canAccess(path, 4)
      ? readdirSync(path, { withFileTypes: true }).filter((entry) => !entry.isSymbolicLink())
      : [];
  const onTheWay = below.map((place) => place.path.slice(path.length).split("/").find(Boolean) as string);
  const names = new Set([...listed.map(({ name }) => name), ...onTheWay]);
  return [
    ...(harmless ? [[harmless, path] as [number, string]] : []),
    ...[...names].flatMap((name) => rulesFor(join(path, name), places)),
  ];
}

/** Nothing can be created directly in a folder above the home, so the usual ones are made beforehand. */
function makeUsualFolders(places: readonly Place[]): void {
  if (!places.some(({ path }) => isWithin(path, homedir())) || !canAccess(homedir(), 2)) return;
  for (const name of [".cache", ".config", ".local", ".npm"])
    mkdirSync(join(homedir(), name), { recursive: true, mode: 0o700 });
}

/** The kernel's own access control, which needs no namespace. It works in a container, and where those are restricted. */
export const landlock: Mechanism = {
  name: "landlock",
  platform: "linux",
  isolates: false,
  hasSupervisor: false,
  wrap(command, { layout, scratch }) {
    const [rules, temporary] = [join(scratch, "rules"), join(scratch, "tmp")];
    const places = [...layout.places, ...(isRoot() ? [{ path: "/proc/sys", access: "read" } as const] : [])];
    makeUsualFolders(places);
    mkdirSync(temporary);
    const hasNoTemporaryFolder = places.some(({ path }) => isWithin(path, process.env.TMPDIR ?? "/tmp"));
    writeFileSync(rules, [...rulesFor("/", places), [EVERY_RIGHT, temporary]].flat().join("\0"));
    return [
      systemProgram("setpriv"),
      ...["--no-new-privs", "--pdeathsig", "KILL", ...(isRoot() ? dropCapabilities(layout) : []), "--"],
      ...[systemProgram("perl"), "-e", APPLY_RULES, "--", rules],
      ...(hasNoTemporaryFolder ? [systemProgram("env"), `TMPDIR=${temporary}`] : []),
      ...command,
    ];
  },
};
