// What installing and upgrading a server have in common.
import { setTimeout as sleep } from "node:timers/promises";
import { Cancellation, type Invocation, listed, PosternError } from "@postern/core";
import type { Upstream } from "@postern/mcp-manager";
import type { HeldPackage } from "./installed-packages.js";
import { PACKAGE_MANAGERS } from "./package-managers/index.js";

export interface Progress {
  report(line: string): void;
  cancellation: Cancellation;
}

export function progressOf({ emit, cancellation = new Cancellation() }: Invocation): Progress {
  return { report: (message) => emit?.({ type: "progress", message }), cancellation };
}

export function programsOf({ pinned, folder }: HeldPackage): string[] {
  return [...PACKAGE_MANAGERS[pinned.type].contents(pinned.name, folder).programs.keys()];
}

/** A note if the package or a dependency has an install script that was not run. */
export function skippedScripts({ pinned, folder }: HeldPackage, haveRun: boolean | undefined): string[] {
  const names = haveRun ? [] : PACKAGE_MANAGERS[pinned.type].scripted(folder);
  if (names.length === 0) return [];
  return [
    `The install scripts of ${listed(names)} were not run. If it needs them, allow install scripts. On a command line, use --install-scripts.`,
  ];
}

/** Waits for a server's first start, however slow. If that fails, throws `failure` with the cause and `notes`. */
export async function awaitFirstStart(
  upstream: Upstream,
  { cancellation }: Progress,
  failure: string,
  notes: readonly string[],
): Promise<void> {
  await cancellation.race(Promise.resolve(upstream.starting));
  const isSlow = ({ state, error }: Upstream["status"]): boolean => state === "connecting" && error !== undefined;
  while (isSlow(upstream.status)) await cancellation.race(sleep(100));
  const { state, error = "it was stopped before it had answered" } = upstream.status;
  if (state !== "error" && state !== "connecting") return;
  const printed = upstream.log.last(15).flatMap(({ text }) => (text.startsWith("Down") ? [] : `  ${text}`));
  throw new PosternError("upstream_failed", [`${failure}: ${error}`, ...printed, ...notes].join("\n"));
}
