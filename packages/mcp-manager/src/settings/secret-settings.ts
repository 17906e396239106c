import { type AccountSettings, accountFields } from "@postern/mcp-wire";
import type { z } from "zod";
import { providersIn, type SandboxSettings } from "./sandbox-settings.js";

/** The settings for people's accounts, which a local server may have if it has `secrets`. */
export const LOCAL_ACCOUNT_FIELDS: readonly string[] = Object.keys(accountFields);

type LocalSettings = SandboxSettings & AccountSettings & { env?: Record<string, string> | undefined };

/** Checks that a local server's `secrets` fit its `env` and its accounts. */
export function checkSecretSettings(settings: LocalSettings, context: z.RefinementCtx): void {
  const { secrets = {}, env = {}, credentials } = settings;
  const fault = (path: string[], message: string): void => context.addIssue({ code: "custom", path, message });
  for (const variable of Object.keys(secrets))
    if (Object.hasOwn(env, variable)) fault(["secrets", variable], 'is also in "env". Remove it there');
  const count = providersIn(settings).length;
  if (credentials === "per-user") {
    if (count === 0) fault(["credentials"], 'does not go with "command", unless the server has "secrets"');
    if (count > 1) fault(["secrets"], 'must name one provider with credentials = "per-user": a person has one token');
    return;
  }
  for (const [field, value] of Object.entries(settings)) {
    const isGiven = LOCAL_ACCOUNT_FIELDS.includes(field) && Object.keys(value ?? {}).length > 0;
    if (isGiven && (field !== "credentials" || count === 0))
      fault([field], 'does not go with "command", unless the server has "secrets" and credentials = "per-user"');
  }
}
