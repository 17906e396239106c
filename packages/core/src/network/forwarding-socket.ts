import { once } from "node:events";
import { createServer, request as forward, type IncomingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { duplexPair } from "node:stream";
import { pipeline } from "node:stream/promises";
import { proxyAgent } from "./proxy-agent.js";
import type { ProxyServer } from "./proxy-settings.js";
import { RequestQueue } from "./request-queue.js";

/**
 * Stands for a connection to an http:// origin, and gives the requests that are written to it to a proxy to forward,
 * since most proxies tunnel only to port 443. It is destroyed with the error of a request that fails.
 */
export function forwardingSocket(proxy: ProxyServer, target: URL): Socket {
  const [near, far] = duplexPair();
  const agent = proxyAgent(proxy, target);
  const fail = (error: Error): void => void near.destroy(error);
  const relay = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { method, url: path = "" } = request;
    // The agent puts the origin before the path, which must not be able to extend it.
    if (!path.startsWith("/")) return void response.writeHead(400).end();
    // Node has answered `expect`, and with it would send the head before the agent has addressed it.
    const { expect, ...headers } = request.headers;
    const onward = forward({ agent, method, path, headers: { ...headers, host: target.host } }).on("error", fail);
    response.on("close", () => onward.destroy());
    const [answer] = (await once(request.pipe(onward), "response")) as [IncomingMessage];
    response.writeHead(answer.statusCode ?? 502, answer.rawHeaders).flushHeaders();
    await pipeline(answer, response);
  };
  const queue = new RequestQueue(near);
  const server = createServer({ requestTimeout: 0 }, (request, response) =>
    queue.add(request, () => relay(request, response)),
  );
  server.emit("connection", far);
  far.on("close", () => near.push(null));
  near.on("close", () => far.destroy());
  const ignored = ["setTimeout", "setNoDelay", "setKeepAlive", "ref", "unref"].map((name) => [name, () => near]);
  return Object.assign(near, Object.fromEntries(ignored));
}
