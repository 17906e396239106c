// What postern.toml says of single tools, set against the switches and the running catalogue.
import { isNegation, type ReportFault, toolMatcher } from "@postern/core";
import type { ServerSettings } from "@postern/mcp-manager";
import type { Registry, Switch } from "@postern/tool-registry";

interface ToolSettings {
  tools: Record<string, ServerSettings>;
  disabled_tools: readonly string[];
  toolkits: readonly { tools: readonly { name: string; is_active?: boolean | undefined }[] }[];
}

/** Whether the file disables a switch's server or tool by name, as an export writes it. */
export function isOffIn(config: ToolSettings, { kind, name }: Pick<Switch, "kind" | "name">): boolean {
  if (kind === "server") return config.tools[name]?.enabled === false;
  const [, server, ownName] = /^mcp__(.+?)__(.+)$/s.exec(name) ?? [];
  if (server) return config.tools[server]?.disabled_tools?.some((each) => each === ownName || each === name) === true;
  const isInactive = config.toolkits.some(({ tools }) =>
    tools.some((tool) => tool.name === name && tool.is_active === false),
  );
  return isInactive || config.disabled_tools.includes(name);
}

/** Reports the overrides that go by a tool's full name, as the CLI's do, and so apply to nothing. */
export function checkOverrideKeys(servers: ToolSettings["tools"], fault: ReportFault): void {
  for (const [id, { overrides = {} }] of Object.entries(servers)) {
    const prefix = `mcp__${id}__`;
    for (const key of Object.keys(overrides).filter((each) => each.startsWith(prefix)))
      fault(["tools", id, "overrides", key], `Use the server's own name for the tool, "${key.slice(prefix.length)}".`);
  }
}

/** The names in a file that match no tool, as far as is known from the servers that have listed theirs. */
export function warnOfStrayNames(config: ToolSettings, { catalogue }: Registry, warn: (message: string) => void): void {
  const inProcess = catalogue.ownTools.filter(({ toolkit }) => !toolkit);
  for (const pattern of config.disabled_tools.filter((each) => !isNegation(each)))
    if (!inProcess.some(toolMatcher([pattern]))) warn(`disabled_tools: "${pattern}" matches no in-process tool.`);
  for (const [id, settings] of Object.entries(config.tools)) {
    const server = catalogue.servers.find(({ upstream }) => upstream.id === id);
    if (!server?.listing.complete) {
      checkOverrideKeys({ [id]: settings }, (path, message) => warn(`${path.join(".")}: ${message}`));
      continue;
    }
    const unlisted = Object.keys(settings.overrides ?? {}).filter((tool) => !server.listing.tools.has(tool));
    const problems = [
      ...server.strayPatterns(settings),
      ...unlisted.flatMap((tool) => catalogue.problemsOfOverride(id, tool)),
    ];
    for (const problem of problems) warn(`tools.${id}: ${server.upstream.secrets.all.text(problem)}`);
  }
}
