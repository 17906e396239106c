export { Scrubber, type Secrets } from "./scrubber.js";
export { Vault, type VaultOptions } from "./vault.js";
