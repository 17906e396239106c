import type { Principal } from "@postern/core";
import type { Accounts, AccountTarget, Authorizer, Providers } from "@postern/credentials";
import type { ServerSettings } from "./server-settings.js";

/** What a connection authenticates with: a person's account, else what the settings give, else the shared login. */
export function authorizerFor(
  { url, headers = {}, credential_provider_name: credential }: ServerSettings,
  target: AccountTarget,
  { providers, accounts }: { providers: Providers; accounts: Accounts },
  person: Principal | undefined,
): (() => Authorizer) | undefined {
  if (!url) return undefined;
  if (person)
    return () => accounts.of(target, person).authorizer(target, credential ? providers.get(credential) : undefined);
  if (credential) return () => providers.get(credential);
  if (new URL(url).username || Object.keys(headers).some((name) => /^authorization$/i.test(name))) return undefined;
  const shared = accounts.shared(target).authorizer(target);
  return () => shared;
}
