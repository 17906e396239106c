// The SDK's stock server in front of its stock client, with no checks of its own. Arguments: PORT UPSTREAM_URL ERA
import { randomUUID } from "node:crypto";
import { serve } from "@hono/node-server";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createMcpHandler, Server, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { MODERN } from "../bench/eras.js";

type Handler = (request: Request, options: { parsedBody: unknown }) => Promise<Response>;

const IDENTITY = { name: "sdk-proxy", version: "1.0.0" };

const [port, upstreamUrl = "", era] = process.argv.slice(2);
const client = new Client(IDENTITY, { versionNegotiation: { mode: era === MODERN ? { pin: MODERN } : "legacy" } });
await client.connect(new StreamableHTTPClientTransport(new URL(upstreamUrl)));

function proxyServer(): Server {
  const server = new Server(IDENTITY, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => client.request({ method: "tools/list" }));
  server.setRequestHandler("tools/call", ({ params }) =>
    client.request({ method: "tools/call", params: { name: params.name, arguments: params.arguments } }),
  );
  return server;
}

// One lasting session is the SDK's cheapest way to serve 2025; `createMcpHandler` would build a server for each call.
async function sessionHandler(): Promise<Handler> {
  const options = { sessionIdGenerator: randomUUID, enableJsonResponse: true };
  const transport = new WebStandardStreamableHTTPServerTransport(options);
  await proxyServer().connect(transport);
  return transport.handleRequest.bind(transport);
}

const handle: Handler = era === MODERN ? createMcpHandler(proxyServer).fetch : await sessionHandler();

serve({
  hostname: "127.0.0.1",
  port: Number(port),
  fetch: async (request) => handle(request, { parsedBody: await request.json() }),
});
