import { secretTestFor } from "@postern/mcp-wire";
import { z } from "zod";
import { settingFields } from "../settings/server-settings.js";
import type { Server } from "../supervision/upstream-manager.js";

const shown = z.string().nullable();
const entries = z.record(z.string(), shown).optional();

export const settingsView = z
  .object({
    id: z.string(),
    name: z.string(),
    source: z.enum(["config", "api"]),
    ...settingFields,
    command: shown.optional(),
    args: z.array(shown).optional(),
    env: entries,
    cwd: shown.optional(),
    url: shown.optional(),
    headers: entries,
    oauth_issuer: shown.optional(),
    client_metadata_url: shown.optional(),
    oauth_client_secret: z.null().optional(),
    secret_values: z.array(z.null()).optional(),
  })
  .describe("The settings that it has. Null stands for a value that is, or may hold, a secret");

/** `fromVariables` are the values that postern.toml takes from the environment, which count as secrets. */
export function settingsViewOf(
  { name, source, upstream, settings }: Server,
  fromVariables: readonly string[],
): z.output<typeof settingsView> {
  const { overrides, oauth_client_secret, secret_values, args, env, headers, ...others } = settings;
  const isSecret = secretTestFor({ ...settings, secret_values: [...(secret_values ?? []), ...fromVariables] });
  const show = (value: string): string | null =>
    isSecret(value) || upstream.secrets.all.text(value) !== value ? null : value;
  const showAll = (values: Record<string, string | undefined>): Record<string, string | null> =>
    Object.fromEntries(
      Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : [[key, show(value)]])),
    );
  const { command, cwd, url, oauth_issuer, client_metadata_url } = others;
  return {
    id: upstream.id,
    name,
    source,
    ...others,
    ...showAll({ command, cwd, url, oauth_issuer, client_metadata_url }),
    args: args?.map(show),
    env: env && showAll(env),
    headers: headers && showAll(headers),
    oauth_client_secret: oauth_client_secret === undefined ? undefined : null,
    secret_values: secret_values?.map(() => null),
  };
}
