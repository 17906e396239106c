import { readFileSync } from "node:fs";
import { mapStrings, messageOf, PosternError, parseInput, parseToml } from "@postern/core";
import { z } from "zod";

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

/**
 * Reads a configuration file, which need not exist. Where nothing will be connected, `forgiving` lets a variable be
 * unset: an administrator's shell need not hold the gateway's secrets, but for its database's.
 */
export function readConfigFile(file: string, forgiving: boolean): unknown {
  return mapStrings(parseToml(readText(file), file, "invalid_config"), (text, path) => {
    let unset: string | undefined;
    const value = text.replace(/\$(\$)?\{(\w+)\}/g, (reference, escaped, name) => {
      if (!escaped && process.env[name] === undefined) unset ??= name;
      return escaped ? reference.slice(1) : (process.env[name] ?? reference);
    });
    if (unset === undefined) return value;
    if (!forgiving || path[0] === "database") {
      throw new PosternError(
        "invalid_config",
        `${file}: ${path.join(".")}: the environment variable ${unset} is not set.`,
      );
    }
    if (/url$|endpoint|webhook|issuer/.test(String(path.at(-1)))) return "https://unset.invalid";
    return path[0] === "api" || path[0] === "limits" ? undefined : value.padEnd(16);
  });
}

export function databaseUrlIn(file: string): string | undefined {
  return parseInput(z.object({ database: databaseSchema }), readConfigFile(file, true), file, "invalid_config").database
    .url;
}
