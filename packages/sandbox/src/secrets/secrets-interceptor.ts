import type { Interceptor } from "../network/interception.js";
import type { SecretProviders } from "./process-secrets.js";
import type { SecretProxy } from "./secret-proxy.js";

/** Serves the `secrets` of strict processes. The proxy is loaded, and its authority made, for the first that has any. */
export function secretsInterceptor(providers: SecretProviders): Interceptor {
  let proxy: Promise<SecretProxy> | undefined;
  return async (spec, addFile) => {
    if (Object.keys(spec.profile?.secrets ?? {}).length === 0) return undefined;
    proxy ??= import("./secret-proxy.js").then(({ SecretProxy }) => new SecretProxy(providers));
    return (await proxy).intercept(spec, addFile);
  };
}
