import { PosternError } from "@postern/core";
import type { ServerSettings } from "../settings/server-settings.js";
import type { UpstreamManager } from "../supervision/upstream-manager.js";
import { type NameHolder, nameFaults } from "./name-faults.js";

/** Throws if a `[tools]` table would newly give a tool a name that another has in the running catalogue. */
export function checkDeclaredNames(
  declared: Record<string, ServerSettings>,
  upstreams: UpstreamManager,
  catalogue: { holdersOf(name: string): NameHolder[] },
): void {
  const next = upstreams.settingsWith(declared);
  // A start is not refused for what a server listed in an earlier run. That clash is reported instead.
  const keepsNames = (id: string): boolean =>
    upstreams.started && Object.hasOwn(next, id) && next[id]?.prefix === upstreams.get(id).settings.prefix;
  const holdersOf = (name: string): NameHolder[] =>
    catalogue.holdersOf(name).filter(({ server }) => !server || keepsNames(server));
  for (const { server, tool, fault } of nameFaults(next, holdersOf)) {
    const name = declared[server]?.overrides?.[tool]?.name;
    if (name && upstreams.overrides.givenNames(server, {}).get(tool)?.at(-1) !== name)
      throw new PosternError("invalid_config", `tools.${server}.overrides.${tool}.name: ${fault}.`);
  }
}
