import type { ToolOverride } from "@postern/mcp-wire";

/** A tool, by its server and that server's name for it, or else by its name alone. */
export interface NameHolder {
  server?: string;
  tool: string;
}

export interface NameFault extends Required<NameHolder> {
  fault: string;
}

/** The overrides whose names can't be used. `holdersOf` gives the tools that have a name of their own. */
export function nameFaults(
  servers: Record<string, { overrides?: Record<string, ToolOverride> | undefined }>,
  holdersOf: (name: string) => NameHolder[] = () => [],
): NameFault[] {
  const renamed = new Map<string, NameHolder[]>();
  const wanted = Object.entries(servers).flatMap(([server, { overrides = {} }]) =>
    Object.entries(overrides).flatMap(([tool, { name }]) => (name ? [{ server, tool, name }] : [])),
  );
  for (const each of wanted) renamed.set(each.name, [...(renamed.get(each.name) ?? []), each]);

  return wanted.flatMap(({ server, tool, name }) => {
    if (name.startsWith("mcp__") && !name.startsWith(`mcp__${server}__`))
      return [
        { server, tool, fault: `"${name}" is reserved: only mcp__${server}__ may begin a name of this server's` },
      ];
    const other = [...holdersOf(name), ...(renamed.get(name) ?? [])].find(
      (holder) => holder.server !== server || holder.tool !== tool,
    );
    if (!other) return [];
    const holder = other.server ? `the tool "${other.tool}" of "${other.server}"` : "another tool";
    return [{ server, tool, fault: `"${name}" is also the name of ${holder}. Choose another` }];
  });
}
