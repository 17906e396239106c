import { readFileSync } from "node:fs";
import { mapStrings, messageOf, PosternError, parseInput, parseToml } from "@postern/core";
import { z } from "zod";
import { parseAroundUnset, type UnsetSetting, UnsetVariableError } from "./unset-variables.js";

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

function readText(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return "";
    throw new PosternError("invalid_config", `${file} can't be read: ${messageOf(error)}`);
  }
}

/** Reads a configuration file, which need not exist. A string that names an unset variable is left as written. */
function readExpanded(file: string): { document: Record<string, unknown>; unset: UnsetSetting[] } {
  const unset: UnsetSetting[] = [];
  const document = mapStrings(parseToml(readText(file), file, "invalid_config"), (text, path) => {
    let variable: string | undefined;
    const value = text.replace(/\$(\$)?\{(\w+)\}/g, (reference, escaped, name) => {
      if (!escaped && process.env[name] === undefined) variable ??= name;
      return escaped ? reference.slice(1) : (process.env[name] ?? reference);
    });
    if (variable === undefined) return value;
    unset.push({ file, path, variable, text });
    return text;
  });
  return { document: document as Record<string, unknown>, unset };
}

/**
 * Parses `postern.toml`, with `${NAME}` read from the environment. `offline` is for work on a stopped gateway's state:
 * variables may then be unset, as in an administrator's shell, except for those in `[database]`.
 */
export function readConfigFile<Schema extends z.ZodObject>(
  schema: Schema,
  file: string,
  offline: boolean,
): z.output<Schema> {
  const { document, unset } = readExpanded(file);
  const needed = unset.find(({ path }) => !offline || path[0] === "database");
  if (needed) throw new UnsetVariableError(needed);
  if (unset.length === 0) return parseInput(schema, document, file, "invalid_config");
  return parseAroundUnset(schema, document, unset, file);
}

export function databaseUrlIn(file: string): string | undefined {
  return readConfigFile(z.looseObject({ database: databaseSchema }), file, true).database.url;
}
