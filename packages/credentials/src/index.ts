export type { Credentials, Provider, Signable } from "./provider.js";
export { headerName, providerName } from "./provider-settings.js";
export { Providers, type ProvidersOptions } from "./providers.js";
export { Scrubber, type Secrets } from "./scrubber.js";
export { secretsOf } from "./secrets-in-settings.js";
export { Vault, type VaultOptions } from "./vault.js";
