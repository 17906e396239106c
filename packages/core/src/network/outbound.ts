import type { Agent } from "node:http";
import type { Socket } from "node:net";
import { type ProxyServer, proxyFor } from "./proxy-settings.js";

// undici is large, so the modules that import it are loaded only when a request needs a proxy.

/** `fetch`, through the environment's proxy if any. It follows no redirect, since requests hold credentials. */
export async function outboundFetch(address: string | URL, init: RequestInit = {}): Promise<Response> {
  const url = new URL(address);
  const request = { ...init, redirect: init.redirect === "error" ? "error" : "manual" } as const;
  if (!proxyFor(url)) return fetch(url, request);
  const [undici, { poolFor }] = await Promise.all([import("undici"), import("./pool.js")]);
  const dispatcher = poolFor(url);
  try {
    return (await undici.fetch(url, { ...request, dispatcher } as never)) as unknown as Response;
  } finally {
    // This waits for the response's body to end.
    dispatcher.close().catch(() => {});
  }
}

/** The agent for a request of `node:http` or `node:https` to a URL that `isProxied`. */
export async function proxyAgentFor(url: URL): Promise<Agent> {
  return (await import("./proxy-agent.js")).proxyAgent(proxyFor(url) as ProxyServer, url);
}

/** A plain connection to the host and port of a URL that `isProxied`. For http:// it carries only HTTP. */
export async function connectByProxy(url: URL): Promise<Socket> {
  const proxy = proxyFor(url) as ProxyServer;
  if (url.protocol === "http:") return (await import("./forwarding-socket.js")).forwardingSocket(proxy, url);
  const tunnel = await (await import("./proxy-connection.js")).tunnelThrough(proxy, url);
  return Object.assign(tunnel, { allowHalfOpen: true });
}
