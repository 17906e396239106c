import type { IncomingHttpHeaders } from "node:http";
import type { Socket } from "node:net";
import { buildConnector, Client } from "undici";
import { messageOf, PosternError } from "../errors.js";
import { hostOf, type ProxyServer, portOf } from "./proxy-settings.js";

const DEFAULT_CONNECT_TIMEOUT_MS = 10_000;
/** The errors of Squid and of RFC 9209 which mean that the proxy made no connection to the server. */
const NEVER_CONNECTED =
  /^(?:ERR_(?:CONNECT|DNS)_FAIL|dns_\w+|destination_\w+|connection_(?:refused|timeout)|http_request_denied)$/;

function refusalText({ url }: ProxyServer, target: URL, status: number, detail?: string): string {
  const remedy =
    status === 407
      ? `check the user and password in ${target.protocol === "https:" ? "HTTPS" : "HTTP"}_PROXY`
      : "if that host needs no proxy, add it to NO_PROXY";
  return `the proxy ${url.host} answered HTTP ${status}${detail ? ` (${detail})` : ""} for ${target.host}; ${remedy}`;
}

/** The error for a response to an http:// request, if the proxy produced that response and not the server. */
export function proxyRefusal(
  proxy: ProxyServer,
  target: URL,
  status: number,
  headers: IncomingHttpHeaders,
): PosternError | undefined {
  if (status < 400) return undefined;
  const detail =
    /^ERR_\w+/.exec(String(headers["x-squid-error"]))?.[0] ??
    /;\s*error=(\w+)/.exec(String(headers["proxy-status"]))?.[1];
  if (status !== 407 && !detail) return undefined;
  const unsent = status === 407 || NEVER_CONNECTED.test(detail ?? "");
  const code = unsent ? "unavailable" : status < 500 ? "upstream_failed" : "outcome_unknown";
  return new PosternError(code, refusalText(proxy, target, status, detail));
}

function open(url: URL, timeout: number, httpSocket?: Socket): Promise<Socket> {
  const address = { hostname: hostOf(url), host: url.host, protocol: url.protocol, port: url.port, httpSocket };
  return new Promise((resolve, reject) =>
    buildConnector({ timeout })(address, (error, socket) => (error ? reject(error) : resolve(socket))),
  );
}

const failed = (what: string) => (error: unknown) => {
  throw new PosternError("unavailable", `${what}: ${messageOf(error)}`);
};

const openProxy = ({ url }: ProxyServer, timeout: number): Promise<Socket> =>
  open(url, timeout).catch(failed(`the proxy ${url.host} can't be reached`));

/** Opens a CONNECT tunnel to the host and port of `target`. Rejects with `unavailable`. */
export async function tunnelThrough(
  proxy: ProxyServer,
  target: URL,
  timeout: number = DEFAULT_CONNECT_TIMEOUT_MS,
): Promise<Socket> {
  const toProxy = await openProxy(proxy, timeout);
  const authority = `${target.hostname}:${portOf(target)}`;
  const client = new Client(proxy.url, {
    connect: (_, done) => queueMicrotask(() => done(null, toProxy)),
    headersTimeout: timeout,
  });
  try {
    const { statusCode, socket } = await client
      .connect({ path: authority, headers: { host: authority, ...proxy.headers } })
      .catch(failed(`the proxy ${proxy.url.host} opened no tunnel to ${authority}`));
    if (statusCode >= 300) throw new PosternError("unavailable", refusalText(proxy, target, statusCode));
    return socket as Socket;
  } catch (error) {
    toProxy.on("error", () => {}).destroy();
    throw error;
  } finally {
    void client.destroy();
  }
}

/**
 * Opens a socket for requests to `target`. For https it is TLS inside a CONNECT tunnel. For http it goes to the proxy
 * itself, since most proxies tunnel only to port 443. Rejects with `unavailable`, as no request has been sent.
 */
export async function connectThrough(
  proxy: ProxyServer,
  target: URL,
  timeout: number = DEFAULT_CONNECT_TIMEOUT_MS,
): Promise<Socket> {
  if (target.protocol !== "https:") return openProxy(proxy, timeout);
  const tunnel = await tunnelThrough(proxy, target, timeout);
  return open(target, timeout, tunnel).catch((error: unknown) => {
    tunnel.on("error", () => {}).destroy();
    return failed(`TLS with ${target.hostname}:${portOf(target)} through the proxy ${proxy.url.host} failed`)(error);
  });
}
