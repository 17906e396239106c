export { BROWSER_SCHEMA, type BrowserSession, BrowserSessions } from "./browser-sessions.js";
export { type Grants, grantsOf } from "./grants.js";
export { KEY_SCHEMA, type KeyTables } from "./key-table.js";
export { type Access, type Ending, type IssuedKey, type Key, Keyring, type Rejection } from "./keyring.js";
export { CLAIMS_SCHEMA, LastClaims } from "./last-claims.js";
export { type OidcConfig, oidcSchema } from "./oidc-config.js";
export { People, type PeopleOptions, type Vouched } from "./people.js";
export { RateLimiter } from "./rate-limiter.js";
