import { PosternError } from "@postern/core";
import { coversHost, type HostPattern, parseHostPattern } from "@postern/core/network";
import type { ProviderSettings } from "./provider-settings.js";

export function hostPatternsOf({ hosts = [] }: ProviderSettings): HostPattern[] {
  return hosts.flatMap((text) => parseHostPattern(text) ?? []);
}

function overlap(a: HostPattern, b: HostPattern): boolean {
  const sharePort = a.port === undefined || b.port === undefined || a.port === b.port;
  return sharePort && (coversHost(a, b.host) || coversHost(b, a.host));
}

/** Throws unless a provider can serve the `secrets` of a sandboxed process that may connect to `allowed`. */
export function checkProcessUse(name: string, settings: ProviderSettings, allowed: readonly HostPattern[]): void {
  const refuse = (why: string): never => {
    throw new PosternError("invalid_input", `The credential "${name}" can't be used in "secrets": ${why}.`);
  };
  const { type, hosts = [] } = settings;
  if (type === "aws_sigv4") refuse('an AWS key is never sent, but signs requests inside the process. Give it in "env"');
  if (hosts.length === 0) refuse("it has no hosts. Give it those that its secret may be sent to");
  // Where variables may be unset, as in CI, a host may still be a reference.
  if (hosts.some((host) => host.includes("${"))) return;
  if (!hostPatternsOf(settings).some((own) => allowed.some((other) => overlap(own, other))))
    refuse(`the process may connect to none of its hosts. Add ${hosts.join(" or ")} to the process's "hosts"`);
}
