export { type Grants, grantsOf } from "@postern/core";
export { BROWSER_SCHEMA, type ConsoleSession, ConsoleSessions } from "./browser-sessions.js";
export { KEY_SCHEMA, type KeyTables } from "./key-table.js";
export { type Access, type Ending, type IssuedKey, type Key, Keyring, type Rejection } from "./keyring.js";
export { CLAIMS_SCHEMA, LastClaims } from "./last-claims.js";
export { signInLimits } from "./limits.js";
export { type OidcConfig, oidcSchema } from "./oidc-config.js";
export { OidcAuthenticator, type OidcAuthenticatorOptions, type VerifiedIdentity } from "./people.js";
export { RateLimiter } from "./rate-limiter.js";
