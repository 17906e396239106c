import { type Layout, outerFirst, type Place } from "../layout.js";
import { ancestorsOf } from "../paths.js";
import type { Mechanism } from "./mechanism.js";

const quoted = (path: string): string => `"${path.replace(/["\\]/g, "\\$&")}"`;

function rulesFor({ path, access }: Place): string[] {
  const below = `(subpath ${quoted(path)})`;
  if (access === "hidden")
    return [`(deny file-read* file-write* ${below})`, `(deny network-outbound (remote unix-socket ${below}))`];
  // Resolving a path looks at each folder on the way to it.
  const onTheWay = ancestorsOf(path).map((folder) => `(allow file-read-metadata (literal ${quoted(folder)}))`);
  return [...onTheWay, `(allow file-read* ${below})`, `(${access === "read" ? "deny" : "allow"} file-write* ${below})`];
}

/** A layout in Seatbelt's profile language, in which the last matching rule wins. */
export function profileOf({ isolated, places, pinned, network, loopbackPorts = [] }: Layout): string {
  return [
    "(version 1)",
    "(allow default)",
    "(deny process-info* signal)",
    "(allow process-info* signal (target same-sandbox))",
    '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
    ...(isolated
      ? [
          "(deny file-read* file-write* appleevent-send lsopen)",
          "(allow file-read-metadata (vnode-type SYMLINK))",
          '(allow file-read* (literal "/"))',
        ]
      : []),
    ...(network === "own" ? ["(deny network*)"] : []),
    ...loopbackPorts.map((port) => `(allow network-outbound (remote tcp "localhost:${port}"))`),
    ...new Set(outerFirst(places).flatMap(rulesFor)),
    ...pinned.map((folder) => `(deny file-write-unlink (literal ${quoted(folder)}))`),
  ].join("\n");
}

/** macOS's own sandbox. */
export const seatbelt: Mechanism = {
  name: "seatbelt",
  platform: "darwin",
  isolates: true,
  hasSupervisor: false,
  wrap: (command, { layout }) => ["/usr/bin/sandbox-exec", "-p", profileOf(layout), ...command],
};
