export { type Grants, grantsOf, matcherFor } from "./grants.js";
export { type Access, type IssuedKey, type Key, Keyring, type Rejection } from "./keyring.js";
export { RateLimiter } from "./rate-limiter.js";
