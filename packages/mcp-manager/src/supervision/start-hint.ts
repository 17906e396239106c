import { listed, shellWord } from "@postern/core";
import type { Denials } from "../launchers/launcher.js";
import type { ServerSettings } from "../settings/server-settings.js";

/** Adds to the error of a local server that is slow or has failed to start what its sandbox may have to do with it. */
export function withStartHint(
  error: string,
  { id, settings, denials, isSlow }: { id: string; settings: ServerSettings; denials: Denials; isSlow: boolean },
): string {
  const { paths, hosts } = denials;
  const flag = (name: "read" | "hosts", added: Iterable<string>): string =>
    `--${name} ${shellWord([...(settings[name] ?? []), ...added].join(","))}`;
  const caps = (["max_memory", "max_processes"] as const).flatMap((cap) =>
    settings[cap] ? `${cap} = ${settings[cap]}` : [],
  );
  const hints = [
    paths && 'It runs under sandbox = "strict", and sees only its own program, "read" and "write"',
    paths?.length && `It can't see ${listed([...paths])}: add that to "read" (${flag("read", paths)}) or "write"`,
    hosts.size && `It was refused a connection to ${listed([...hosts])}: add that to "hosts" (${flag("hosts", hosts)})`,
    caps.length && `It may need more than ${caps.join(" or ")}`,
  ].filter(Boolean);
  if (!settings.command || (hints.length === 0 && !isSlow)) return error;
  return [error.replace(/\.$/, ""), ...hints, `For its output: postern servers logs ${id}`].join(". ");
}
