import type { Invocation } from "@postern/core";
import { type ServerServices, settingFields } from "@postern/mcp-manager/operations";
import { z } from "zod";
import type { InstalledPackages } from "./installed-packages.js";

export interface InstallerServices extends ServerServices {
  packages: InstalledPackages;
  mcpRegistryUrl(): string;
  /** What `servers.diff` gives. `isShown` says whether that counts as the caller's review. */
  toolChanges(id: string, call: Invocation, isShown: boolean): Promise<Upgrade["changes"]>;
}

/** A value that a server asks for. An error for missing ones lists them in `data.variables`. */
export interface Variable {
  name: string;
  description: string;
  required: boolean;
  secret: boolean;
  default: string | undefined;
  choices: string[];
}

const variables = z
  .record(z.string(), z.string())
  .default({})
  .describe("Values for the variables that the server declares. On a command line, --var for short");
const command = settingFields.command.describe("Which of the package's programs to run, if it has several");

export const installInput = z
  .strictObject({
    source: z
      .string()
      .optional()
      .describe("An npm package, pypi:NAME or a name in the MCP Registry, with @VERSION or not; or a server.json"),
    server_json: z.string().optional().describe("A server.json, in place of a source"),
    name: z.string().trim().min(1).max(100).optional().describe("Its name; by default one made from the source"),
    variables,
    defaults: z.boolean().default(true).describe("Take the defaults of optional variables, and do not ask for them"),
    remote: z.boolean().default(false).describe("Use the server's remote address, though it has a package too"),
    ...settingFields,
    command,
    idle_timeout: settingFields.idle_timeout.describe('Stop it when unused for this long: by default "10m"; or "off"'),
  })
  .omit({ transport: true, url: true, package: true, registry_name: true });

export const upgradeInput = z.strictObject({
  id: z.string().describe("The server's id"),
  version: z.string().optional().describe("By default the latest"),
  variables,
  command,
  install_scripts: settingFields.install_scripts,
});

export const upgradeView = z.object({
  id: z.string(),
  from: z.string(),
  to: z.string(),
  changes: z
    .array(z.object({ tool: z.string(), change: z.string(), held: z.boolean(), diff: z.string(), digest: z.string() }))
    .describe("As servers.diff gives them. None is accepted"),
  removed: z.array(z.string()).describe("The tools that it no longer has"),
  warnings: z.array(z.string()),
});

export type InstallInput = z.output<typeof installInput>;
export type UpgradeInput = z.output<typeof upgradeInput>;
export type Upgrade = z.output<typeof upgradeView>;
