import { PosternError, type Principal } from "@postern/core";
import { type HostPattern, inheritedProxies } from "@postern/core/network";
import { type Scrubber, type Secrets, secretsOf } from "@postern/mcp-wire";
import type { SecretSource } from "../launchers/launcher.js";
import { profileOf, providersIn } from "../settings/sandbox-settings.js";
import type { ServerSettings } from "../settings/server-settings.js";
import type { Authorizer } from "../transports/http-client.js";

/** A server, as the place where OAuth accounts are held. */
export interface AccountTarget {
  /** Accounts are stored under this. It changes with the server's URL, so that no token goes to another address. */
  readonly key: string;
  readonly name: string;
  readonly url?: string | undefined;
  readonly settings: ServerSettings;
}

interface Provider extends Authorizer, SecretSource {
  /** Throws if the provider's credential must not be sent to this URL. */
  checkHost(url: URL): void;
  /** Throws if it can't serve the `secrets` of a process that may connect to these hosts. */
  checkForProcess(hosts: readonly HostPattern[]): void;
}

interface Account {
  /** Throws `LoginRequired` if it has not been connected. */
  check(target: AccountTarget): void;
  authorizer(target: AccountTarget, provider?: Provider): Authorizer & SecretSource;
}

/** The port to stored credentials: named providers, and OAuth accounts. `@postern/credentials` implements both. */
export interface CredentialStores {
  readonly providers: {
    /** Throws, with `code`, if no provider has this name. */
    get(name: string, code?: "invalid_input"): Provider;
    scrubberOf(name: string | undefined): (() => Scrubber) | undefined;
    scrubberOfEach(names: () => readonly string[]): () => Scrubber;
  };
  readonly accounts: {
    shared(target: AccountTarget): Account;
    of(target: AccountTarget, person: Principal): Account;
    secretsAt(target: AccountTarget, settings: ServerSettings, injected?: () => Scrubber): Secrets;
    forget(target: AccountTarget): Promise<unknown>;
  };
}

/** What to scrub from a server's output: the secrets in its settings, and those that it is sent or inherits. */
export function secretsAt(target: AccountTarget, stores: CredentialStores | undefined): Secrets {
  const { settings } = target;
  if (!settings.url) {
    const local = { ...settings, env: { ...inheritedProxies(), ...settings.env } };
    const names = providersIn(settings);
    if (!stores || names.length === 0) return secretsOf(local);
    return stores.accounts.secretsAt(
      target,
      local,
      stores.providers.scrubberOfEach(() => names),
    );
  }
  if (!stores) return secretsOf(settings);
  return stores.accounts.secretsAt(target, settings, stores.providers.scrubberOf(settings.credential_provider_name));
}

/** Throws if the settings name a provider that does not exist, or that can't be used with this server. */
export function checkProviders(settings: ServerSettings, stores: CredentialStores | undefined): void {
  const { url, credential_provider_name: name, secrets = {} } = settings;
  if (url && name) stores?.providers.get(name, "invalid_input").checkHost(new URL(url));
  for (const [variable, each] of Object.entries(secrets))
    if (stores) providerInSecrets(variable, each, stores).checkForProcess(profileOf(settings).hosts ?? []);
}

/** The error does not repeat `name`, which may be the secret itself, given by mistake. */
function providerInSecrets(variable: string, name: string, { providers }: CredentialStores): Provider {
  try {
    return providers.get(name);
  } catch {
    throw new PosternError(
      "invalid_input",
      `secrets.${variable}: there is no credential provider of that name. Give a provider's name, not the secret. See: postern credentials list`,
    );
  }
}

/** What a connection authenticates with: a person's account, else what the settings give, else the shared login. */
export function authorizerFor(
  target: AccountTarget,
  stores: CredentialStores | undefined,
  person: Principal | undefined,
): (() => Authorizer & SecretSource) | undefined {
  const { url, headers = {}, credential_provider_name: provider, credentials } = target.settings;
  if (!stores && (provider || credentials === "per-user"))
    throw new PosternError("invalid_config", 'it needs stored credentials, and the manager was given no "credentials"');
  if (!stores) return undefined;
  const { providers, accounts } = stores;
  if (person)
    return () => accounts.of(target, person).authorizer(target, provider ? providers.get(provider) : undefined);
  if (!url) return undefined;
  if (provider) return () => providers.get(provider);
  if (new URL(url).username || Object.keys(headers).some((name) => /^authorization$/i.test(name))) return undefined;
  const shared = accounts.shared(target).authorizer(target);
  return () => shared;
}
