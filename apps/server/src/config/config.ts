import { isDeepStrictEqual } from "node:util";
import { coreLimits } from "@postern/core";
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
