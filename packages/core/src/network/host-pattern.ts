import { isIP } from "node:net";
import { hostOf } from "./proxy-settings.js";

/** An entry of a list of hosts. */
export interface HostPattern {
  /** As `canonicalHost` gives it. A wildcard begins with `*.` */
  readonly host: string;
  /** Undefined for every port. */
  readonly port?: number | undefined;
}

const NAME = /^(?=.{1,253}$)(?:[\w-]{1,63}\.)*[\w-]{1,63}$/;

/**
 * The one spelling of a host name or IP address, or undefined if it is neither. 127.0.0.1 and ::1 are "localhost",
 * since a program that is given one of the three may connect to another.
 */
export function canonicalHost(text: string): string | undefined {
  const url =
    isIP(text) === 6 ? URL.parse(`http://[${text}]`) : /[\s/\\?#@:%]/.test(text) ? null : URL.parse(`http://${text}`);
  const host = url ? hostOf(url).replace(/\.$/, "") : "";
  if (host === "127.0.0.1" || host === "::1") return "localhost";
  return isIP(host) || NAME.test(host) ? host : undefined;
}

/** Reads `name`, `*.name` or an IP address, each with an optional `:port`. Undefined if it is none of those. */
export function parseHostPattern(text: string): HostPattern | undefined {
  const [, given = text, digits] = /^\[(.+:.*)\](?::(\d+))?$/.exec(text) ?? /^([^:]+):(\d+)$/.exec(text) ?? [];
  const wildcard = given.startsWith("*.") ? "*." : "";
  const host = canonicalHost(given.slice(wildcard.length));
  const port = digits === undefined ? undefined : Number(digits);
  if (!host || (wildcard && (isIP(host) || host === "localhost"))) return undefined;
  return port === undefined || (port >= 1 && port <= 65_535) ? { host: wildcard + host, port } : undefined;
}

/** `host:port`, with an IPv6 address in brackets. */
export function formatHostPattern({ host, port }: HostPattern): string {
  return port === undefined ? host : `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
}

/** Whether a pattern covers a canonical host, on some port. A wildcard covers the names below its own, at any depth. */
export function coversHost({ host: pattern }: HostPattern, host: string): boolean {
  return pattern.startsWith("*.") ? host.endsWith(pattern.slice(1)) : host === pattern;
}
