import { lstatSync, mkdirSync, readdirSync, readlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { PosternError } from "@postern/core";
import type { LaunchSpec } from "@postern/mcp-manager/launchers";
import { type Layout, type Place, placeOf } from "./layout.js";
import { ownProgramOf } from "./own-program.js";
import { ancestorsOf, isWithin, outermost, realPathOf } from "./paths.js";
import { placesAt, protectionsOf } from "./standard-layout.js";

const LINUX_FOLDERS =
  "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /sys/devices/system/cpu /var/cache/fontconfig".split(" ");
const MACOS_FOLDERS =
  "/usr /bin /sbin /System /Library/Apple /Library/Developer /Library/Fonts /Library/Frameworks /opt/homebrew /private/etc/ssl /private/var/db/timezone /private/var/select".split(
    " ",
  );

/** The parts of /etc that programs need in order to run. The rest may hold secrets, such as the gateway's variables. */
const ETC_ENTRY =
  /^(?:alternatives|ca-certificates.*|chromium.*|crypto-policies|fonts|group|java.*|ld\.so\..*|ld-musl.*|localtime|mime\.types|os-release|passwd|pki|protocols|python3.*|services|ssl|timezone)$/;
const PRIVATE_KEYS = ["/etc/ssl/private", "/etc/pki/tls/private"];
const DEVICES = ["null", "zero", "full", "random", "urandom"].map((name) => `/dev/${name}`);
const STANDARD_STREAMS = {
  "/dev/fd": "/proc/self/fd",
  "/dev/stdin": "/proc/self/fd/0",
  "/dev/stdout": "/proc/self/fd/1",
  "/dev/stderr": "/proc/self/fd/2",
};
/** Variables that name a file of certificates to trust. */
const TRUST_STORE =
  /^(?:NODE_EXTRA_CA_CERTS|(?:NIX_)?SSL_CERT_(?:FILE|DIR)|\w+_CA_BUNDLE|PIP_CERT|GIT_SSL_CA\w+|DENO_CERT|NPM_CONFIG_CAFILE)$/i;

/** A strict process's own folders, as the host has them and as it sees them. */
export interface PrivateFolders {
  home: Place;
  temporary: Place;
}

/** `home` outlasts the process; `temporary` is in `scratch`, which does not. Only Linux can show them at other paths. */
export function privateFoldersOf({ kind, name }: LaunchSpec, dataFolder: string, scratch: string): PrivateFolders {
  const placed = (source: string, path: string): Place => {
    mkdirSync(source, { recursive: true, mode: 0o700 });
    return process.platform === "linux" ? { path, source, access: "write" } : { path: source, access: "write" };
  };
  return {
    home: placed(join(dataFolder, `${kind}-${encodeURIComponent(name)}`), "/home/sandbox"),
    temporary: placed(join(scratch, "tmp"), "/tmp"),
  };
}

/** The symbolic links that are followed on the way to a path, by where each is. */
function linksOnTheWayTo(path: string, depth = 0): [link: string, target: string][] {
  const link = [path, ...ancestorsOf(path)].findLast((each) =>
    lstatSync(each, { throwIfNoEntry: false })?.isSymbolicLink(),
  );
  if (!link || depth > 40) return [];
  const target = readlinkSync(link);
  return [[link, target], ...linksOnTheWayTo(join(resolve(dirname(link), target), path.slice(link.length)), depth + 1)];
}

function existing(setting: "read" | "write", paths: readonly string[] = []): readonly string[] {
  const missing = paths.find((path) => !realPathOf(path));
  if (missing === undefined) return paths;
  throw new PosternError("upstream_failed", `its "${setting}" names ${missing}, which does not exist`);
}

/** The system's folders, its own program, `read`, `write` and its private folders. The home stays hidden in all of them. */
export function strictLayout(spec: LaunchSpec, home: string, own: PrivateFolders, scratch: string): Layout {
  const isLinux = process.platform === "linux";
  const system = isLinux
    ? [...LINUX_FOLDERS, ...readdirSync("/etc").flatMap((name) => (ETC_ENTRY.test(name) ? `/etc/${name}` : []))]
    : MACOS_FOLDERS;
  const trusted = Object.entries(spec.env).flatMap(([name, value]) => (TRUST_STORE.test(name) ? resolve(value) : []));
  const write = existing("write", spec.profile?.write);
  const read = [...system, ...trusted, ...ownProgramOf(spec), ...existing("read", spec.profile?.read)].filter((path) =>
    realPathOf(path),
  );
  const [readable, writable] = [read, write].map((paths) => outermost(paths.flatMap((path) => realPathOf(path) ?? [])));
  const given = [...placesAt("read", readable ?? []), ...placesAt("write", writable ?? [])];

  const protections = protectionsOf(spec, home);
  const program = protections.places.filter(
    ({ path, access }) =>
      access === "read" && (isWithin(path, home) || spec.profile?.program?.some((each) => realPathOf(each) === path)),
  );
  // A protection applies only where something would otherwise be shown: it must not itself show Postern's code.
  const applies = ({ path, access }: Place): boolean =>
    access === "hidden"
      ? placeOf(path, given) !== undefined || program.some((each) => isWithin(each.path, path))
      : placeOf(path, given)?.access === "write";
  const places = [
    ...given,
    ...[...protections.places, ...placesAt("hidden", PRIVATE_KEYS)].filter(applies),
    ...program,
  ];

  const links = [...read, ...write].flatMap((path) => linksOnTheWayTo(path)).filter(([link]) => !placeOf(link, places));
  const sharedMemory = join(scratch, "shm");
  mkdirSync(sharedMemory);
  return {
    isolated: true,
    network: "own",
    pinned: protections.pinned.filter((folder) => placeOf(dirname(folder), places)?.access === "write"),
    places: [
      own.home,
      own.temporary,
      ...(isLinux ? [{ path: "/dev/shm", source: sharedMemory, access: "write" } as const] : []),
      ...placesAt("device", DEVICES),
      ...places,
    ],
    links: { ...Object.fromEntries(links), ...STANDARD_STREAMS },
    files: { "/etc/hosts": "127.0.0.1 localhost\n::1 localhost\n" },
  };
}
