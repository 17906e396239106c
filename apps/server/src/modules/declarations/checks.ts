import { checkDeclaredSchedules, declaredSchedules, type SchedulesConfig } from "@postern/agents";
import { PosternError, type ReportFault, reportRefusal } from "@postern/core";
import {
  checkDeclaredProviders,
  checkProviderUse,
  checkSecretUse,
  declaredProviders,
  type Provider,
} from "@postern/credentials";
import type { ServerSettings } from "@postern/mcp-manager";
import { profileOf } from "@postern/mcp-manager/launchers";
import {
  checkDeclaredToolkits,
  checkDeclaredVirtualServers,
  declaredToolkits,
  declaredVirtualServers,
  type functionsSchema,
  slugOfDeclared,
  type ToolkitSurroundings,
} from "@postern/toolkits";
import { z } from "zod";
import { checkOverrideKeys } from "./tool-settings.js";

/** The top-level keys in `postern.toml`. */
export const fields = {
  credential_providers: declaredProviders,
  toolkits: declaredToolkits,
  virtual_servers: declaredVirtualServers,
  schedules: declaredSchedules,
};

type Declarations = z.output<z.ZodObject<typeof fields>> &
  SchedulesConfig & { tools: Record<string, ServerSettings>; functions: z.output<typeof functionsSchema> };

/** What was made at run time and stays beside the declarations, which may refer to it. */
export interface Stored extends Omit<ToolkitSurroundings, "providers"> {
  providers: readonly Provider[];
  servers: readonly string[];
}

const NOTHING_STORED: Stored = {
  providers: [],
  servers: [],
  stored: [],
  validSchemas: new Set(),
  sourceOfTool: () => undefined,
};

export async function checkDeclarations(config: Declarations, existing: Stored, fault: ReportFault): Promise<void> {
  const providers = new Map([
    ...existing.providers.map(({ name, settings }) => [name, settings] as const),
    ...config.credential_providers.map((declared) => [declared.name, declared] as const),
  ]);
  const toolkits = [
    ...config.toolkits.flatMap((declared) => [slugOfDeclared(declared), declared.name]),
    ...existing.stored.map(({ toolkit }) => toolkit.slug),
  ];
  const servers = [...Object.keys(config.tools), ...existing.servers];
  const renamedBy = new Map(
    Object.entries(config.tools).flatMap(([id, { overrides = {} }]) =>
      Object.values(overrides).map(({ name }) => [name, `the server "${id}"`]),
    ),
  );
  const sourceOfTool = (name: string): string | undefined => renamedBy.get(name) ?? existing.sourceOfTool(name);
  checkDeclaredProviders(config.credential_providers, fault);
  await checkDeclaredToolkits(config.toolkits, { ...existing, providers, sourceOfTool }, fault);
  checkDeclaredVirtualServers(config.virtual_servers, { toolkits: [...new Set(toolkits)], servers }, fault);
  checkDeclaredSchedules(config, fault);
}

/** As an empty gateway would. That still loads a server whose credential does not fit, but can never connect to it. */
export async function checkFile(config: Declarations, fault: ReportFault): Promise<void> {
  await checkDeclarations(config, NOTHING_STORED, fault);
  checkOverrideKeys(config.tools, fault);
  const providers = new Map(config.credential_providers.map((declared) => [declared.name, declared]));
  for (const [id, { url, credential_provider_name: name, enabled }] of Object.entries(config.tools)) {
    if (name && enabled !== false)
      reportRefusal(fault, ["tools", id, "credential_provider_name"], () => checkProviderUse(providers, name, url));
  }
  for (const table of ["tools", "functions"] as const)
    for (const [id, settings] of Object.entries<ServerSettings>(config[table])) {
      if (settings.enabled === false) continue;
      const { secrets = {}, hosts = [] } = profileOf(settings);
      for (const [variable, name] of Object.entries(secrets))
        reportRefusal(fault, [table, id, "secrets", variable], () => checkSecretUse(providers, name, hosts));
    }
}

export async function faultsOf(check: (fault: ReportFault) => unknown): Promise<string[]> {
  const faults: string[] = [];
  await check((path, message) => faults.push(`${z.core.toDotPath(path)}: ${message}`));
  return faults;
}

export async function refuseFaults(check: (fault: ReportFault) => unknown): Promise<void> {
  const faults = await faultsOf(check);
  if (faults.length > 0) throw new PosternError("invalid_config", `postern.toml: ${faults.slice(0, 5).join("; ")}`);
}
