import { duplicateReporter, PosternError, type ReportFault, suggest } from "@postern/core";
import type { HostPattern } from "@postern/core/network";
import { looksRandom } from "@postern/mcp-wire";
import { z } from "zod";
import { checkProcessUse } from "./process-use.js";
import type { Provider } from "./provider.js";
import {
  checkProviderHost,
  type ProviderSettings,
  providerFields,
  providerName,
  providerSettings,
} from "./provider-settings.js";

const declaredProvider = z.strictObject({
  name: providerName.describe("What tools and servers call it"),
  ...providerFields,
  value: providerFields.value.describe("The secret, as a reference to an environment variable"),
});

/** The `[[credential_providers]]` tables. */
export const declaredProviders = z.array(declaredProvider).default([]);

export type DeclaredProvider = z.output<typeof declaredProvider>;

export function checkDeclaredProviders(declared: readonly DeclaredProvider[], fault: ReportFault): void {
  const unique = duplicateReporter(fault);
  for (const [at, { name, ...settings }] of declared.entries()) {
    unique(["credential_providers", at, "name"], name);
    for (const { path, message } of providerSettings.safeParse(settings).error?.issues ?? [])
      fault(["credential_providers", at, ...path.map(String)], message);
  }
}

function settingsOf(
  providers: ReadonlyMap<string, ProviderSettings>,
  name: string,
  shown = `"${name}"`,
): ProviderSettings {
  const provider = providers.get(name);
  if (provider) return provider;
  const advice = suggest(name, [...providers.keys()]);
  throw new PosternError("invalid_input", `There is no credential provider ${shown}.${advice}`);
}

/** Throws unless `providers` has the named one, and it can serve a process that may connect to `hosts`. */
export function checkSecretUse(
  providers: ReadonlyMap<string, ProviderSettings>,
  name: string,
  hosts: readonly HostPattern[],
): void {
  // The name is not repeated, since it may be the secret itself, given by mistake.
  checkProcessUse(name, settingsOf(providers, name, "of that name"), hosts);
}

/** Throws unless `providers` has the named one, and its secret may go to `url`, if that is given. */
export function checkProviderUse(providers: ReadonlyMap<string, ProviderSettings>, name: string, url?: string): void {
  const provider = settingsOf(providers, name);
  const address = url === undefined ? null : URL.parse(url);
  // Where variables may be unset, as in CI, a host may still be a reference.
  if (address && ![address.host, ...(provider.hosts ?? [])].some((host) => host.includes("${")))
    checkProviderHost(name, provider, address);
}

/** A provider as `postern.toml` declares it, with its secrets passed through `secret`. */
export function exportProvider({ name, settings }: Provider, secret: (text: string) => unknown): object {
  const { value, session_token, username } = settings;
  return {
    name,
    ...settings,
    value: value && secret(value),
    session_token: session_token && secret(session_token),
    // Some APIs take their key as the user.
    username: username && looksRandom(username) ? secret(username) : username,
  };
}
