import { systemProgram } from "../paths.js";
import { isRoot } from "../standard-layout.js";
import { bindMountsOf } from "./bind-mounts.js";
import { isPrivileged, keptCapabilities } from "./capabilities.js";
import { initScript } from "./init-script.js";
import type { Mechanism } from "./mechanism.js";

const BIND = { read: "--ro-bind", write: "--bind", device: "--dev-bind" };

/** Namespaces, made by `bwrap`. When the gateway or the confined process ends, so does everything inside. */
export const bubblewrap: Mechanism = {
  name: "bubblewrap",
  platform: "linux",
  isolates: true,
  hasSupervisor: true,
  wrap(command, confinement) {
    const { layout, cwd } = confinement;
    return [
      systemProgram("bwrap"),
      "--die-with-parent",
      ...["--unshare-pid", "--as-pid-1"],
      ...(isRoot() && !isPrivileged() ? ["--unshare-user"] : []),
      ...(layout.isolated ? ["--unshare-ipc"] : []),
      ...(layout.network === "own" ? ["--unshare-net"] : []),
      ...(isRoot() ? ["--cap-drop", "ALL"] : []),
      ...keptCapabilities(layout).flatMap((name) => ["--cap-add", `CAP_${name.toUpperCase()}`]),
      ...bindMountsOf(confinement).flatMap(({ source, target, access }) => [BIND[access], source, target]),
      ...["--proc", "/proc", "--chdir", cwd, "--"],
      ...[systemProgram("sh"), "-c", initScript(), "sandbox"],
      ...command,
    ];
  },
};
