export { childEnvironment, inheritedProxies } from "./network/child-environment.js";
export { outboundFetch, proxyAgentFor } from "./network/outbound.js";
export { hostOf, isProxied } from "./network/proxy-settings.js";
