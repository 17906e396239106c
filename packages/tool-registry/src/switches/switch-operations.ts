import { OPERATOR, operationsOn, PosternError, suggest, switchReason, WORST_EFFECTS } from "@postern/core";
import { EMPTY_OBJECT } from "@postern/mcp-wire";
import { z } from "zod";
import { defaultPrefix } from "../catalogue/names.js";
import { answersTo, switchNameOf } from "../catalogue/tool.js";
import { type ShownTool, toolView, viewOf } from "../catalogue/tool-view.js";
import type { Registry } from "../registry.js";
import type { UpstreamServer } from "../sources/upstream-server.js";
import type { Switches } from "./switches.js";

export interface SwitchServices {
  registry: Registry;
  switches: Switches;
  /** Where an upstream's list of disabled tools is kept. */
  upstreams: {
    get(id: string): { source: "config" | "api"; upstream: UpstreamServer };
    update(
      id: string,
      change: (settings: UpstreamServer["settings"]) => { disabled_tools: string[] },
    ): Promise<unknown>;
  };
  toolkits: {
    isDeclared(name: string): boolean;
    change(name: string, changes: { is_active: boolean }): Promise<unknown>;
  };
}

const defineOperation = operationsOn<SwitchServices>();

const name = z.string().describe("The tool's name");

/** What is known of a tool that its server does not list at present. */
function unlistedTool(server: string, name: string, enabled: boolean): ShownTool {
  return {
    name,
    names: [name],
    server,
    ownName: name.slice(defaultPrefix(server).length),
    definition: EMPTY_OBJECT,
    effects: WORST_EFFECTS,
    trust: "external",
    dangerous: false,
    enabled,
  };
}

/** During an incident a tool's server may be down, so `mcp__ID__TOOL` is then taken on trust. */
async function findTool(name: string, { registry, switches }: SwitchServices): Promise<ShownTool> {
  const lookUp = (): ShownTool | undefined => {
    const { allTools } = registry.catalogue;
    return (
      registry.catalogue.tool(name) ??
      allTools.find((tool) => tool.name === name) ??
      allTools.find((tool) => answersTo(tool, name))
    );
  };
  const tool = lookUp() ?? (await registry.everything.currentView(OPERATOR).then(lookUp));
  if (tool) return tool;
  const { servers, allTools } = registry.catalogue;
  const server = servers.find(({ upstream }) => name.startsWith(defaultPrefix(upstream.id)));
  const isOff = switches.get("tool", name) !== undefined;
  if (server && (isOff || !server.listing.complete)) return unlistedTool(server.upstream.id, name, !isOff);
  throw new PosternError(
    "not_found",
    `There is no tool "${name}".${suggest(
      name,
      allTools.map((known) => known.name),
    )}`,
  );
}

const isInStoredToolkit = (tool: ShownTool, { toolkits }: SwitchServices): boolean =>
  tool.toolkit !== undefined && !toolkits.isDeclared(tool.name);

/** A tool that was added at run time has a setting of its own, which follows its switch. */
async function storeSetting(tool: ShownTool, enabled: boolean, services: SwitchServices): Promise<void> {
  const { server, ownName } = tool;
  if (isInStoredToolkit(tool, services)) await services.toolkits.change(tool.name, { is_active: enabled });
  if (!server || ownName === undefined || services.upstreams.get(server).source !== "api") return;
  await services.upstreams.update(server, ({ disabled_tools = [] }) => {
    const others = disabled_tools.filter((listed) => listed !== ownName && !answersTo(tool, listed));
    return { disabled_tools: enabled ? others : [...others, ownName] };
  });
}

function current(tool: ShownTool, enabled: boolean, { registry }: SwitchServices): ShownTool {
  const isSame = (other: ShownTool): boolean => switchNameOf(other) === switchNameOf(tool);
  return registry.catalogue.allTools.find(isSame) ?? { ...tool, enabled };
}

function whyDisabled({ server, held }: ShownTool, { upstreams }: SwitchServices): string {
  const inFile = "in postern.toml. Change it there, then run: postern reload";
  if (!server) return `it is disabled ${inFile}`;
  if (held) return `it is new or has changed, so its pin holds it. See: postern servers diff ${server}`;
  return upstreams.get(server).source === "config"
    ? `tools.${server}.disabled_tools matches it ${inFile}`
    : `a pattern in its server's disabled_tools matches it. See: postern servers show ${server}`;
}

const switching = { scope: "tools:write", output: toolView, live: true } as const;

export const switchOperations = [
  defineOperation({
    name: "tools.disable",
    description: "Switch a tool off, declared or not, so that nobody sees or calls it. Its calls are cancelled.",
    ...switching,
    input: z.strictObject({ name, reason: switchReason }),
    http: { method: "POST", path: "/api/v1/tools/{name}/disable" },
    cli: { arguments: ["name"], columns: ["name", "enabled"] },
    async handler({ name, reason }, services, { principal }) {
      const tool = await findTool(name, services);
      const target = { kind: "tool", name: switchNameOf(tool) } as const;
      // `tools update` can activate a toolkit's tool too, and the switch must not outlast that.
      const enforced = !isInStoredToolkit(tool, services);
      if (!enforced) await storeSetting(tool, false, services);
      await services.switches.turnOff(target, principal.name, reason, enforced);
      if (enforced) await storeSetting(tool, false, services);
      return viewOf(current(tool, false, services), services.registry);
    },
  }),
  defineOperation({
    name: "tools.enable",
    description: "Switch a tool on again.",
    ...switching,
    input: z.strictObject({ name }),
    http: { method: "POST", path: "/api/v1/tools/{name}/enable" },
    cli: { arguments: ["name"], columns: ["name", "enabled"] },
    async handler({ name }, services) {
      const tool = await findTool(name, services);
      await storeSetting(tool, true, services);
      await services.switches.turnOn({ kind: "tool", name: switchNameOf(tool) });
      const now = current(tool, true, services);
      if (now.enabled) return viewOf(now, services.registry);
      throw new PosternError("conflict", `"${name}" is still not enabled: ${whyDisabled(now, services)}`);
    },
  }),
] as const;
