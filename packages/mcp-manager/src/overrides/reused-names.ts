import { listed, PosternError, type ToolNames } from "@postern/core";
import type { ServerSettings } from "../settings/server-settings.js";
import type { UpstreamManager } from "../supervision/upstream-manager.js";

/** The rules, grants and settings that rely on `name` for a tool, given its other names and its server's settings. */
export type UsersOfName = (name: string, tool: ToolNames, settings: ServerSettings) => string[];

/** Why `taker` can't have `name`: another tool has had it, and would lose the rules and grants that go by it. */
export function reusedNameFault(
  taker: { server?: string; tool?: string; name: string },
  servers: Record<string, ServerSettings>,
  { overrides }: UpstreamManager,
  usersOf: UsersOfName,
): string | undefined {
  const { name } = taker;
  if (taker.server && taker.tool && overrides.givenNames(taker.server, {}).get(taker.tool)?.includes(name))
    return undefined;
  for (const [id, settings] of Object.entries(servers)) {
    for (const [tool, given] of overrides.givenNames(id, settings)) {
      if (!given.includes(name) || (id === taker.server && tool === taker.tool)) continue;
      const own = `mcp__${id}__${tool}`;
      const names = settings.prefix === undefined ? [own] : [own, settings.prefix + tool];
      const users = usersOf(name, { names, aliases: given.filter((each) => each !== name) }, settings);
      if (users.length > 0)
        return `"${name}" still stands for ${own} in ${listed(users)}. Write ${own} there first, or choose another name`;
    }
  }
  return undefined;
}

/** Throws if a `[tools]` table would pass a name to another tool while something relies on it. */
export function checkReusedNames(
  declared: Record<string, ServerSettings>,
  upstreams: UpstreamManager,
  usersOf: UsersOfName,
): void {
  const next = upstreams.settingsWith(declared);
  for (const [server, { overrides = {} }] of Object.entries(declared)) {
    for (const [tool, { name }] of Object.entries(overrides)) {
      const fault = name && reusedNameFault({ server, tool, name }, next, upstreams, usersOf);
      if (fault) throw new PosternError("invalid_config", `tools.${server}.overrides.${tool}.name: ${fault}.`);
    }
  }
}
