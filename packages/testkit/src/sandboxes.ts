import { type SpawnSyncOptions, spawnSync } from "node:child_process";

/** 0 if the kernel has no Landlock, or there is no Perl to ask it with. */
export function landlockVersion(): number {
  if (process.platform !== "linux") return 0;
  const { stdout } = spawnSync("perl", ["-e", "print syscall(444, 0, 0, 1)"], { encoding: "utf8" });
  return Math.max(0, Number(stdout));
}

/**
 * The Linux mechanisms that this machine offers a user, by default the current one. The sandbox is not asked, so that a
 * fault in it fails its tests instead of leaving them out.
 */
export function mechanismsHere(user: Pick<SpawnSyncOptions, "uid" | "gid"> = {}): string[] {
  const works = (command: string, args: string): boolean =>
    spawnSync(command, args.split(" "), { ...user, cwd: "/" }).status === 0;
  const offered = {
    bubblewrap: works("bwrap", "--unshare-all --dev-bind / / --proc /proc true"),
    unshare: works("unshare", "--map-root-user --pid --fork --mount-proc true"),
    landlock: landlockVersion() > 0,
  };
  return Object.entries(offered).flatMap(([name, isOffered]) => (isOffered ? name : []));
}

/** Those of the current user's mechanisms that offer all of `strict`. Under each, its network is made by `unshare`. */
export function strictMechanismsHere(): string[] {
  const offered = mechanismsHere();
  return offered.includes("unshare") ? offered.filter((name) => name !== "landlock") : [];
}
