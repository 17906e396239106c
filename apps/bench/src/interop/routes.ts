import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { SERVER_ID, startGateway } from "./gateway.js";
import type { StrictProfile } from "./real-server.js";
import type { Route } from "./session.js";

/** How a server is reached, in the words of `postern.toml`. */
export type Upstream =
  | ({ command: string; args: string[]; env: Record<string, string>; cwd?: string; sandbox?: "strict" } & StrictProfile)
  | { url: string };

export const prefixed = (name: string): string => `mcp__${SERVER_ID}__${name}`;
export const marked = (uri: string): string =>
  uri.startsWith("ui://") ? uri.replace("ui://", `ui://mcp.${SERVER_ID}/`) : `mcp.${SERVER_ID}+${uri}`;

function directTransport(upstream: Upstream): Transport {
  if (!("url" in upstream)) return new StdioClientTransport({ ...upstream, stderr: "ignore" });
  const url = new URL(upstream.url);
  return url.pathname === "/sse" ? new SSEClientTransport(url) : (new StreamableHTTPClientTransport(url) as Transport);
}

export async function directRoute(upstream: Upstream): Promise<Route> {
  return {
    transport: async () => directTransport(upstream),
    name: (name) => name,
    uri: (uri) => uri,
    close: async () => {},
  };
}

export async function gatewayRoute(upstream: Upstream, settings: string[]): Promise<Route> {
  const gateway = await startGateway(upstream, settings);
  let callers = 0;
  return {
    async transport() {
      const headers = { authorization: `Bearer ${await gateway.createKey(`caller-${++callers}`)}` };
      return new StreamableHTTPClientTransport(new URL("/mcp", gateway.url), { requestInit: { headers } }) as Transport;
    },
    name: prefixed,
    uri: marked,
    close: gateway.stop,
  };
}
