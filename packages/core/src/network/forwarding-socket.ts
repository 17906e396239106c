import { createServer, request as forward } from "node:http";
import type { Socket } from "node:net";
import { duplexPair, pipeline } from "node:stream";
import { proxyAgent } from "./proxy-agent.js";
import type { ProxyServer } from "./proxy-settings.js";

/**
 * Stands for a connection to an http:// origin, and gives the requests that are written to it to a proxy to forward,
 * since most proxies tunnel only to port 443. It is destroyed with the error of a request that fails.
 */
export function forwardingSocket(proxy: ProxyServer, target: URL): Socket {
  const [near, far] = duplexPair();
  const agent = proxyAgent(proxy, target);
  const fail = (error?: Error | null): void => void (error && near.destroy(error));
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    const { method, url: path = "", headers } = request;
    // The agent puts the origin before the path, which must not be able to extend it.
    if (!path.startsWith("/")) return void response.writeHead(400).end();
    const onward = forward({ agent, method, path, headers: { ...headers, host: target.host } }, (answer) => {
      if (onward.destroyed || near.destroyed) return;
      response.writeHead(answer.statusCode ?? 502, answer.rawHeaders).flushHeaders();
      pipeline(answer, response, fail);
    });
    response.on("close", () => onward.destroy());
    request.pipe(onward.on("error", fail));
  });
  server.emit("connection", far);
  far.on("close", () => near.push(null));
  near.on("close", () => far.destroy());
  const ignored = ["setTimeout", "setNoDelay", "setKeepAlive", "ref", "unref"].map((name) => [name, () => near]);
  return Object.assign(near, Object.fromEntries(ignored));
}
