import { mkdirSync, readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { PosternError } from "@postern/core";
import type { LaunchSpec } from "@postern/mcp-manager/launchers";
import { type Layout, type Place, placeOf } from "./layout.js";
import { ownProgramOf } from "./own-program.js";
import { isWithin, linksOnTheWayTo, outermost, realPathOf } from "./paths.js";
import { ownersEntryOf } from "./protected-paths.js";
import { packageFiles, placesAt, programInHome, protectionsOf, rootProtections } from "./standard-layout.js";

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
const PRIVATE_HOME = "/home/sandbox";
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
export function privateFoldersOf(home: string, scratch: string): PrivateFolders {
  const placed = (source: string, path: string): Place => {
    mkdirSync(source, { recursive: true, mode: 0o700 });
    return process.platform === "linux" ? { path, source, access: "write" } : { path: source, access: "write" };
  };
  return {
    home: placed(home, PRIVATE_HOME),
    temporary: placed(join(scratch, "tmp"), "/tmp"),
  };
}

/** The absolute paths among a command's arguments, as in `--config=PATH`, that exist and that `read` could show it. */
export function unseenArguments({ args }: LaunchSpec, { places }: Layout): string[] {
  const paths = args.flatMap((arg) => /^(?:-[\w-]+=)?(\/.+)$/.exec(arg)?.[1] ?? []);
  return paths.filter((path) => {
    const real = realPathOf(path);
    const place = real ? placeOf(real, places) : undefined;
    return real && (!place || (place.source && place.path !== real));
  });
}

/** Throws for a path of `read` or `write` that names nothing, is protected, or could have been pointed elsewhere. */
function checkGiven(
  setting: "read" | "write",
  paths: readonly string[],
  home: string,
  protections: readonly Place[],
  isRedirected: (path: string) => boolean,
): void {
  const faultOf = (path: string): string | undefined => {
    const real = realPathOf(path);
    if (!real) return "does not exist";
    if (isRedirected(path)) return "leads through a link that it can change. Give the real path";
    if (isWithin(PRIVATE_HOME, real))
      return `would cover its private folder, ${PRIVATE_HOME}. Name the folders inside it`;
    const access = placeOf(real, protections)?.access;
    if (access === "read" && setting === "write") return "is code that Postern runs. Give another folder";
    if (access === "hidden" && !ownersEntryOf(real, home))
      return "is part of Postern's home. Give another path, or set allow_home = true";
    return undefined;
  };
  for (const path of paths) {
    const fault = faultOf(path);
    if (fault) throw new PosternError("upstream_failed", `its "${setting}" names ${path}, which ${fault}`);
  }
}

/** The system's folders, its own program, `read`, `write` and its private folders. The home stays hidden in all of them. */
export function strictLayout(spec: LaunchSpec, home: string, own: PrivateFolders, scratch: string): Layout {
  const isLinux = process.platform === "linux";
  const system = isLinux
    ? [...LINUX_FOLDERS, ...readdirSync("/etc").flatMap((name) => (ETC_ENTRY.test(name) ? `/etc/${name}` : []))]
    : MACOS_FOLDERS;
  const trusted = Object.entries(spec.env).flatMap(([name, value]) =>
    TRUST_STORE.test(name) && value ? resolve(value) : [],
  );
  const [wanted = [], write = []] = [spec.profile?.read, spec.profile?.write].map((paths) =>
    paths?.map((path) => resolve(path)),
  );
  const realPaths = (paths: string[]): string[] => outermost(paths.flatMap((path) => realPathOf(path) ?? []));
  const writable = realPaths(write);
  // By putting a link in a folder that it writes to, the process would choose what it is shown at its next start.
  const isWritable = (path: string): boolean => writable.some((folder) => isWithin(path, folder));
  const isRedirected = (path: string): boolean => linksOnTheWayTo(path).some(([link]) => isWritable(dirname(link)));
  const protections = protectionsOf(spec, home);
  const guarded = [...protections.places, ...placesAt("read", spec.profile?.allowHome ? [] : packageFiles(home))];
  checkGiven("write", write, home, guarded, isRedirected);
  checkGiven("read", wanted, home, guarded, isRedirected);
  const inferred = [...trusted, ...ownProgramOf(spec, isRedirected)].filter((path) => {
    const real = realPathOf(path);
    return real && !isWithin(home, real) && !isRedirected(path);
  });
  const inHome = programInHome(spec, home);
  const read = [...system, ...new Set(inferred), ...wanted];
  const given = [...placesAt("read", realPaths(read)), ...placesAt("write", writable)];

  const program = placesAt("read", inHome).filter(({ path }) => !writable.includes(path));
  // A protection applies only where something would otherwise be shown: it must not itself show Postern's code.
  const applies = ({ path, access }: Place): boolean =>
    access === "hidden"
      ? placeOf(path, given) !== undefined || program.some((each) => isWithin(each.path, path))
      : placeOf(path, given)?.access === "write" && !inHome.includes(path);
  const places = [
    ...given,
    ...[...protections.places, ...rootProtections(), ...placesAt("hidden", PRIVATE_KEYS)].filter(applies),
    ...program,
  ];

  const links = [...read, ...write, ...inHome]
    .flatMap(linksOnTheWayTo)
    .filter(([link]) => (placeOf(link, places)?.access ?? "hidden") === "hidden");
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
