// mcp-proxy through its library, which costs less than its CLI: it can reply in plain JSON, and take the SDK's
// own stdio transport.
// Arguments: FOLDER PORT (URL | COMMAND [ARG…]), where FOLDER has mcp-proxy and the SDK installed.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type * as ClientSdk from "@modelcontextprotocol/client";
import type * as StdioSdk from "@modelcontextprotocol/client/stdio";
import type * as ServerSdk from "@modelcontextprotocol/server";
import { MODERN } from "../bench/eras.js";

interface McpProxy {
  proxyServer(options: object): Promise<void>;
  startHTTPServer(options: object): Promise<unknown>;
}

const IDENTITY = { name: "mcp-proxy", version: "1.0.0" };

const [folder = "", port, command = "", ...args] = process.argv.slice(2);

// The SDK must be the very copy that mcp-proxy imports, or its `instanceof` checks fail.
function load<Module>(file: string): Promise<Module> {
  return import(pathToFileURL(join(folder, "node_modules", file)).href);
}

const { proxyServer, startHTTPServer } = await load<McpProxy>("mcp-proxy/dist/index.mjs");
const { Client, StreamableHTTPClientTransport } = await load<typeof ClientSdk>(
  "@modelcontextprotocol/client/dist/index.mjs",
);
const { StdioClientTransport } = await load<typeof StdioSdk>("@modelcontextprotocol/client/dist/stdio.mjs");
const { Server } = await load<typeof ServerSdk>("@modelcontextprotocol/server/dist/index.mjs");

// Against the default of 2025, speaking 2026 to the upstream halves the cost of a long list.
const client = new Client(IDENTITY, { versionNegotiation: { mode: { pin: MODERN } } });
await client.connect(
  command.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(command))
    : new StdioClientTransport({ command, args }),
);

await startHTTPServer({
  host: "127.0.0.1",
  port: Number(port),
  enableJsonResponse: true,
  eventStore: false,
  sseEndpoint: null,
  async createServer(): Promise<ServerSdk.Server> {
    const serverCapabilities = client.getServerCapabilities();
    const server = new Server(IDENTITY, { capabilities: serverCapabilities });
    await proxyServer({ client, server, serverCapabilities });
    return server;
  },
});
