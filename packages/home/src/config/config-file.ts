import { parseInput } from "@postern/core";
import { z } from "zod";
import { type ConfigDocument, readDocument, valuesOf } from "./config-document.js";
import { parseAroundUnset, UnsetVariableError, unsetIn } from "./unset-variables.js";

/** The `[database]` table. */
export const databaseSchema = z
  .strictObject({
    url: z
      .url({ protocol: /^postgres(ql)?$/, error: "expected a postgres:// URL" })
      .optional()
      .describe(
        "A PostgreSQL database, which replicas can share; by default SQLite in the home. A change needs a restart",
      ),
  })
  .prefault({});

/**
 * Parses a configuration. `offline` is for work on a stopped gateway's state: variables may then be unset, as in an
 * administrator's shell, except for those in `[database]`.
 */
export function parseDocument<Schema extends z.ZodObject>(
  schema: Schema,
  document: ConfigDocument,
  offline: boolean,
): z.output<Schema> {
  const { subject, settings } = document;
  const unset = unsetIn(document);
  const [needed, ...others] = unset.filter(({ path }) => !offline || path[0] === "database");
  if (needed) throw new UnsetVariableError(needed, others);
  if (unset.length === 0) return parseInput(schema, valuesOf(settings), subject, "invalid_config");
  const { config, faults } = parseAroundUnset(schema, document, unset);
  const reporter = z.unknown().superRefine((_, context) => {
    for (const { path, message } of faults) context.addIssue({ code: "custom", path, message });
  });
  parseInput(reporter, settings, subject, "invalid_config");
  return config;
}

/** Parses `postern.toml`, which need not exist, with `${NAME}` read from the environment. */
export function readConfigFile<Schema extends z.ZodObject>(
  schema: Schema,
  file: string,
  offline: boolean,
): z.output<Schema> {
  return parseDocument(schema, readDocument(file), offline);
}

export function databaseUrlIn(file: string): string | undefined {
  return readConfigFile(z.looseObject({ database: databaseSchema }), file, true).database.url;
}
