import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Json, JsonObject } from "@postern/mcp-wire";
import { chooseLauncher } from "../launchers/choose-launcher.js";
import type { Launchers } from "../launchers/launcher.js";
import type { ServerSettings } from "./server-settings.js";

interface HomeContext {
  home?: string | undefined;
  launchers?: Launchers | undefined;
}

/** Whether text, read as a path or a file URL, is the home or a folder above it. */
function containsHome(text: string, home: string, cwd = "."): boolean {
  try {
    const path = text.startsWith("file:") ? fileURLToPath(text) : text.replace(/^~(?=\/|$)/, homedir());
    return text !== "" && join(realpathSync(home), sep).startsWith(join(realpathSync(resolve(cwd, path)), sep));
  } catch {
    return false; // It names nothing on this machine.
  }
}

/** Postern's home, if a server must be kept from it by what it is given, because no sandbox hides it. */
export function unhiddenHome(
  { command, allow_home, sandbox }: ServerSettings,
  { home, launchers }: HomeContext,
): string | undefined {
  return command && !allow_home && !chooseLauncher(launchers, sandbox).hidesHome ? home : undefined;
}

/** The reason to refuse a server that is given a folder containing Postern's home, which holds every secret. */
export function homeExposure(settings: ServerSettings, context: HomeContext): string | undefined {
  const { args = [], env = {}, roots = [], cwd } = settings;
  const home = unhiddenHome(settings, context);
  if (!home) return undefined;
  const given: [field: string, value: string][] = [
    ...args.map((arg, index): [string, string] => [`args[${index}]`, arg]),
    ...roots.map((root, index): [string, string] => [`roots[${index}]`, root]),
    // Every child gets HOME, and uses it to find its own files.
    ...Object.entries(env).flatMap(([name, value]): [string, string][] =>
      name === "HOME" ? [] : [[`env.${name}`, value]],
    ),
  ];
  const exposes = (value: string): boolean =>
    [value, ...(value.includes("://") ? [] : value.split(/[=,:;]/))].some((part) => containsHome(part, home, cwd));
  const field = cwd && containsHome(cwd, home) ? "cwd" : given.find(([, value]) => exposes(value))?.[0];
  return (
    field &&
    `${field} is a folder that contains Postern's home, with its keys and secrets. Give a narrower folder, use a sandbox, or set allow_home = true.`
  );
}

/** A client's roots, less any that would hand a local server the home. */
export function withoutHomeRoots(result: Json<JsonObject>, home: string): Json<JsonObject> {
  const roots = result.get("roots")?.items ?? [];
  return result.with({ roots: roots.filter((root) => !containsHome(String(root.get("uri")?.value), home)) });
}
