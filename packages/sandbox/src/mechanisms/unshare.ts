import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "@postern/core";
import { type Mount, mountOf, mountTable } from "../mount-table.js";
import { isWithin, systemProgram } from "../paths.js";
import { isRoot } from "../standard-layout.js";
import { type BindMount, bindMountsOf } from "./bind-mounts.js";
import { dropCapabilities, isPrivileged, KERNEL_SETTINGS } from "./capabilities.js";
import { initScript } from "./init-script.js";
import type { Mechanism } from "./mechanism.js";

/** The flags of a mount that a user namespace may not clear. */
const lockedFlags = (mount: Mount | undefined): string[] =>
  mount?.options.filter((flag) => /^no(?:suid|dev|exec)$/.test(flag)) ?? [];

/** The mounts as an fstab under `root`, so that one run of `mount` makes them all. */
function fstabOf(mounts: readonly BindMount[], root: string): string {
  const host = mountTable();
  const field = (text: string): string =>
    text.replace(/[ \t\n\r\\#]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`);
  const line = (source: string, target: string, type: string, options: string[]): string =>
    `${field(source)} ${field(join(root, target))} ${type} ${options}\n`;
  const bind = ({ source, target, access }: BindMount): string[] => {
    if (access !== "read") return [line(source, target, "none", ["rbind"])];
    // `ro` does not reach the mounts below a folder, so each of those is bound again.
    const below = host.map(({ path }) => path).filter((path) => isWithin(path, source));
    return [...new Set([source, ...below])].map((path) =>
      line(path, target + path.slice(source.length), "none", ["rbind", "ro", ...lockedFlags(mountOf(path, host))]),
    );
  };
  const settings = isRoot()
    ? KERNEL_SETTINGS.filter(existsSync).map((path) =>
        line(join(root, path), path, "none", ["bind", "ro", "nosuid", "nodev", "noexec"]),
      )
    : [];
  return [...mounts.flatMap(bind), line("proc", "/proc", "proc", ["nosuid", "nodev", "noexec"]), ...settings].join("");
}

/** Namespaces, made with util-linux, which almost every Linux has. */
export const unshare: Mechanism = {
  name: "unshare",
  platform: "linux",
  isolates: true,
  hasSupervisor: true,
  wrap(command, confinement) {
    const { layout, cwd, scratch } = confinement;
    const [root, fstab] = [join(scratch, "root"), join(scratch, "fstab")];
    mkdirSync(root);
    writeFileSync(fstab, fstabOf(bindMountsOf(confinement), root));
    const run = (name: string, ...args: string[]): string => [systemProgram(name), ...args].map(shellWord).join(" ");
    // Left as root of the namespace that made the mounts, the process could unmount what hides the home.
    const unprivileged = isRoot()
      ? run("setpriv", ...dropCapabilities(layout), "--")
      : run("unshare", "--user", `--map-user=${process.geteuid?.()}`, `--map-group=${process.getegid?.()}`, "--");
    const setUp = [
      run("mount", "--all", "--no-mtab", "--no-canonicalize", "--fstab", fstab),
      `cd ${shellWord(root)}`,
      run("pivot_root", ".", "."),
      run("umount", "--no-mtab", "--no-canonicalize", "--lazy", "."),
      `cd ${shellWord(cwd)}`,
    ].join(" && ");
    return [
      systemProgram("setpriv"),
      ...["--no-new-privs", "--pdeathsig", "KILL", "--", systemProgram("unshare")],
      ...(isPrivileged() ? [] : ["--user", "--map-root-user"]),
      ...["--mount", "--propagation=slave", "--pid", "--fork", "--kill-child"],
      ...(layout.isolated ? ["--ipc"] : []),
      ...(layout.network === "own" ? ["--net"] : []),
      ...["--", systemProgram("sh"), "-c", `${setUp} || exit; ${initScript(unprivileged)}`, "sandbox"],
      ...command,
    ];
  },
};
