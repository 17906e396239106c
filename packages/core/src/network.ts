export { childEnvironment, inheritedProxies } from "./network/child-environment.js";
