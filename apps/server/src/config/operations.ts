import { operationsOn } from "@postern/core";
import { z } from "zod";
import type { Reloaded } from "../module.js";

const changeView = z.object({
  change: z.enum(["added", "removed", "changed"]),
  thing: z.string().describe("Such as tools.github or limits"),
  field: z.string().optional().describe("The setting of a changed thing"),
  from: z.unknown().optional(),
  to: z.unknown().optional(),
  secret: z.literal(true).optional().describe("A secret or a variable's value changed, so neither value is given"),
  restart: z.literal(true).optional().describe("It takes effect at the next start"),
});

const exportView = z.object({
  toml: z.string(),
  variables: z
    .array(z.object({ name: z.string(), setting: z.string(), generated: z.boolean() }))
    .describe("The variables that the text reads. A generated one stands for a secret that was stored or written out"),
  warnings: z.array(z.string()),
});

export type Exported = z.output<typeof exportView>;

const defineOperation = operationsOn<{
  replicas: { reloadAll(options: { dryRun: boolean }): Promise<Reloaded> };
  configuration: { export(): Promise<Exported> };
}>();

export const configOperations = [
  defineOperation({
    name: "reload",
    description: "Apply postern.toml as it now is, on every replica, restarting only what changed.",
    scope: "admin",
    input: z.strictObject({
      dry_run: z.boolean().default(false).describe("Check the file and show what would change, but change nothing"),
    }),
    output: z.object({
      status: z.enum(["reloaded", "checked"]),
      changes: z.array(changeView),
      warnings: z.array(z.string()),
    }),
    http: { method: "POST", path: "/api/v1/reload" },
    live: true,
    handler: async ({ dry_run: dryRun }, { replicas }) => ({
      status: dryRun ? ("checked" as const) : ("reloaded" as const),
      ...(await replicas.reloadAll({ dryRun })),
    }),
  }),
  defineOperation({
    name: "export",
    description: "Print the running set-up as a postern.toml, with a variable in place of each secret.",
    scope: "admin",
    input: z.strictObject({}),
    output: exportView,
    http: { method: "GET", path: "/api/v1/export" },
    handler: (_, { configuration }) => configuration.export(),
  }),
] as const;
