import { textual } from "@postern/core";

export interface Address {
  host: string;
  port: number;
}

function parseAddress(text: string): Address | undefined {
  const [, ipv6, plain, port] = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]*)):)?(\d{1,5})$/i.exec(text.trim()) ?? [];
  return Number(port) <= 65_535 ? { host: ipv6 || plain || "127.0.0.1", port: Number(port) } : undefined;
}

export const address = textual(parseAddress, 'a host and port such as "127.0.0.1:8080"');

export function isWildcard(host: string): boolean {
  return host === "0.0.0.0" || host === "::";
}

export function bracketed(host: string): string {
  return host.includes(":") ? `[${host}]` : host;
}

/** A URL by which this machine can reach the address. */
export function urlOf({ host, port }: Address): string {
  return `http://${isWildcard(host) ? "127.0.0.1" : bracketed(host)}:${port}`;
}
