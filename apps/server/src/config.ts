import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { agentsConfigFields, checkAgentsConfig } from "@postern/agents";
import { approvalsSchema } from "@postern/approvals";
import { tracesSchema } from "@postern/audit";
import { mapStrings, messageOf, PosternError, parseInput, parseToml, timeout, word } from "@postern/core";
import { serversSchema } from "@postern/mcp-manager";
import { oidcSchema } from "@postern/scopes";
import { classifySchema } from "@postern/tool-registry";
import { z } from "zod";
import { address } from "./address.js";
import { limitsSchema } from "./limits.js";

export const configSchema = z
  .strictObject({
    disabled_tools: z.array(z.string()).default([]).describe("In-process tools that nobody may see or call"),
    api: z
      .strictObject({
        listen: address.prefault("127.0.0.1:8080").describe("Where to serve. A change needs a restart"),
        external_url: z
          .url({ protocol: /^https?$/, error: "expected an http:// or https:// URL" })
          .transform((url) => url.replace(/\/+$/, ""))
          .optional()
          .describe("The address that clients use, behind a proxy"),
        allowed_hosts: z.array(z.string()).default([]).describe("Further names that `Host` and `Origin` may have"),
        mcp_server: z
          .strictObject({
            enabled: z.boolean().default(false).describe("Serve the management tools at /api/v1/mcp"),
            transport: word(["streamable", "sse"])
              .default("streamable")
              .describe("Streamable HTTP, or the older HTTP+SSE"),
            session_timeout: timeout.prefault("30m").describe("How long an unused session lasts"),
            chat_timeout: timeout.prefault("2m").describe("How long chat waits for a reply"),
            stateless: z.boolean().default(false).describe("Keep no sessions"),
          })
          .prefault({}),
      })
      .prefault({}),
    database: z
      .strictObject({
        url: z
          .url({ protocol: /^postgres(ql)?$/, error: "expected a postgres:// URL" })
          .optional()
          .describe(
            "A PostgreSQL database, which replicas can share; by default SQLite in the home. A change needs a restart",
          ),
      })
      .prefault({}),
    auth: z.strictObject({ oidc: oidcSchema.optional() }).prefault({}),
    traces: tracesSchema.optional(),
    limits: limitsSchema.prefault({}),
    tools: serversSchema.default({}),
    ...agentsConfigFields,
    classify: classifySchema.default([]),
    approvals: approvalsSchema.prefault({}),
  })
  .superRefine(checkAgentsConfig, { when: ({ issues }) => issues.length === 0 });

export type Config = z.output<typeof configSchema>;

/** What `postern.toml` may hold, as an object. */
export type ConfigInput = z.input<typeof configSchema>;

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
export function readConfig(file: string, forgiving = false): Config {
  const expanded = mapStrings(parseToml(readText(file), file, "invalid_config"), (text, path) => {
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
  return parseInput(configSchema, expanded, file, "invalid_config");
}

/** The settings that differ, of those that a reload can't apply. */
export function settingsForRestart(running: Config, next: Config): string[] {
  const fixed = ({ api, database, traces }: Config): Record<string, unknown> => ({
    "api.listen": api.listen,
    "database.url": database.url,
    traces,
  });
  return Object.entries(fixed(next)).flatMap(([name, value]) =>
    isDeepStrictEqual(value, fixed(running)[name]) ? [] : [name],
  );
}
