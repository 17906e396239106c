import { statSync } from "node:fs";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { PosternError } from "@postern/core";
import { Json, type JsonObject } from "@postern/mcp-wire";
import { withoutHomeRoots } from "./home-guard.js";
import type { ServerSettings } from "./server-settings.js";

/**
 * The answer to `roots/list` for a server that has `roots` in its settings. Throws if one is missing, since a server
 * that can use none of its roots may fall back on wider folders.
 */
export function configuredRoots({ roots, command }: ServerSettings): Json<JsonObject> | undefined {
  if (!roots?.length) return undefined;
  const missing = command && roots.find((path) => !statSync(path, { throwIfNoEntry: false })?.isDirectory());
  if (missing) throw new PosternError("upstream_failed", `its root "${missing}" is not a folder`);
  return Json.of({ roots: roots.map((path) => ({ uri: pathToFileURL(path).href, name: basename(path) })) });
}

/** What a server is told when a client answers `roots/list`. Some servers take roots as their permissions. */
export function permittedRoots(answer: Json<JsonObject>, settings: ServerSettings, home?: string): Json<JsonObject> {
  const isGuarded = home && settings.command && !settings.allow_home;
  return configuredRoots(settings) ?? (isGuarded ? withoutHomeRoots(answer, home) : answer);
}

/** Applies `permittedRoots` to the answers in a 2026 client's retry, which may go to the server as it is. */
export function withPermittedRoots(
  params: Json<JsonObject>,
  settings: ServerSettings,
  home?: string,
): Json<JsonObject> {
  const answers = params.get("inputResponses");
  if (!answers) return params;
  const changes = [...answers.members]
    .filter(([, answer]) => answer.get("roots"))
    .map(([key, answer]) => [key, permittedRoots(answer as Json<JsonObject>, settings, home)]);
  return changes.length > 0 ? params.with({ inputResponses: answers.with(Object.fromEntries(changes)) }) : params;
}
