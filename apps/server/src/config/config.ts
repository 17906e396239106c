import { isDeepStrictEqual } from "node:util";
import { coreLimits } from "@postern/core";
import { type Conventions, fileSchemaOf } from "@postern/home";
import { z } from "zod";
import { CONFIG_FIELDS, LIMIT_FIELDS, MODULES } from "../modules/index.js";

/** The schema of `postern.toml`, joined from what the modules declare. */
export const configSchema = z
  .strictObject({ ...CONFIG_FIELDS, limits: z.strictObject({ ...coreLimits, ...LIMIT_FIELDS }).prefault({}) })
  .superRefine(
    (config, context) => {
      for (const module of MODULES) module.checkConfig?.(config as never, context);
    },
    { when: ({ issues }) => issues.length === 0 },
  );

export type Config = z.output<typeof configSchema>;

/** What `postern.toml` may hold, as an object. */
export type ConfigInput = z.input<typeof configSchema>;

/** A JSON Schema of `postern.toml`, for editors. */
export const configJsonSchema = (): Record<string, unknown> => fileSchemaOf(configSchema, "postern.toml");

/** By table, the defaults that its schema lacks, because it shares its fields with an operation that updates. */
const IMPLIED_DEFAULTS = {
  "tools.*": {
    args: [],
    env: {},
    headers: {},
    credentials: "shared",
    enabled: true,
    disabled_tools: [],
    dangerous_tools: [],
    pin: "hold",
    allow_home: false,
    roots: [],
    validate: true,
    overrides: {},
  },
  "toolkits.*": { description: "", credentials: "shared", tools: [] },
  "toolkits.*.tools.*": { description: "", allowed_roles: [], dangerous: false, is_active: true },
  "virtual_servers.*": { description: "", toolkits: [], servers: [], tools: [], discovery: "list" },
  "schedules.*": { session_mode: "isolated", tags: [], enabled: true },
};

export const CONVENTIONS: Conventions = {
  impliedDefaults: Object.fromEntries(
    Object.entries(IMPLIED_DEFAULTS).flatMap(([table, defaults]) =>
      Object.entries(defaults).map(([key, value]) => [`${table}.${key}`, value]),
    ),
  ),
  keepsOrder(place, thing) {
    // Only a server that chooses its own names can clash with another, and then the first wins.
    if (place === "tools") return "prefix" in thing;
    return place === "classify" || place === "llm.providers";
  },
};

/** The names of the changed settings that need a restart, because a reload can't apply them. */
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
