import { Agent, type ClientRequest } from "node:http";
import type { Duplex } from "node:stream";
import { connectThrough, proxyRefusal } from "./proxy-connection.js";
import { type ProxyServer, portOf } from "./proxy-settings.js";

/** A method of Node's Agent that its type declarations omit. */
interface AgentInternals {
  addRequest(request: ClientRequest, options: object): void;
}

/** An agent that sends `node:http` or `node:https` requests for one origin through a proxy. */
export function proxyAgent(proxy: ProxyServer, target: URL): Agent {
  const agent = new Agent() as Agent & AgentInternals;
  const addRequest = agent.addRequest.bind(agent);
  return Object.assign(agent, {
    protocol: target.protocol,
    defaultPort: Number(portOf(new URL(`${target.protocol}//${target.hostname}`))),
    createConnection(_: object, done: (error: Error | null, socket?: Duplex) => void): void {
      connectThrough(proxy, target).then((socket) => done(null, socket), done);
    },
    addRequest(request: ClientRequest, options: object): void {
      if (target.protocol === "http:") {
        request.path = target.origin + request.path;
        for (const [name, value] of Object.entries(proxy.headers)) request.setHeader(name, value);
        request.prependOnceListener("response", (response) => {
          const refusal = proxyRefusal(proxy, target, response.statusCode ?? 0, response.headers);
          if (!refusal) return;
          response.resume();
          request.emit("error", refusal);
        });
      }
      addRequest(request, options);
    },
  });
}
