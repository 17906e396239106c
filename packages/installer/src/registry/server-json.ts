// The parts of the MCP Registry's server.json that installing needs, as in its schemas from 2025-09-16 on.
import { z } from "zod";

/** Some publishers write `null` for what they leave out. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema.nullish().transform((value) => value ?? undefined);
const list = <Schema extends z.ZodType>(schema: Schema) =>
  z
    .array(schema)
    .nullish()
    .transform((items) => items ?? []);
const text = optional(z.string());

const input = z.object({
  description: text,
  format: text,
  isRequired: optional(z.boolean()),
  isSecret: optional(z.boolean()),
  value: text,
  default: text,
  choices: list(z.string()),
});
const variables = optional(z.record(z.string(), input));
const namedInput = input.extend({ name: z.string(), variables });
const argument = input.extend({ type: z.enum(["named", "positional"]), name: text, valueHint: text, variables });

const packageEntry = z.object({
  registryType: z.string(),
  registryBaseUrl: text,
  identifier: z.string(),
  version: text,
  fileSha256: text,
  transport: z.object({ type: z.string() }),
  runtimeArguments: list(argument),
  packageArguments: list(argument),
  environmentVariables: list(namedInput),
});

const remoteEntry = z.object({ type: z.string(), url: z.string(), headers: list(namedInput), variables });

export const serverJson = z.object({ name: z.string(), packages: list(packageEntry), remotes: list(remoteEntry) });

export type ServerJson = z.output<typeof serverJson>;
export type PackageEntry = z.output<typeof packageEntry>;
export type RemoteEntry = z.output<typeof remoteEntry>;
export type Argument = z.output<typeof argument>;
export type Input = Partial<z.output<typeof input>> & { variables?: z.output<typeof variables> };
