import { PosternError } from "@postern/core";
import { type Exchange, refuse, type TransportKind } from "@postern/mcp-endpoint";
import { CHALLENGE, type Door } from "./door.js";
import type { Services } from "./services.js";

type Handler = (exchange: Exchange) => Promise<void>;

/** Gives the handler for a path at which MCP is served, and undefined for any other. */
export function createMcpRouter(services: Services, door: Door): (path: string) => Handler | undefined {
  const { endpoints, limits, logger } = services;
  const serve =
    (kind: TransportKind, virtualServer?: string): Handler =>
    async (exchange) => {
      try {
        door.checkSite(exchange);
        const [principal, text] = await door.admit(exchange, "mcp", () => exchange.text(limits.message_size));
        const endpoint = virtualServer ? endpoints.virtual(virtualServer) : endpoints.main;
        await endpoint.handle(exchange, principal, text, kind);
      } catch (thrown) {
        const error = PosternError.from(thrown);
        if (error !== thrown) logger.error({ err: thrown }, "A request failed unexpectedly");
        refuse(exchange, error, error.code === "unauthenticated" ? CHALLENGE : undefined);
      }
    };
  const routes = new Map([
    ["/mcp", serve("streamable")],
    ["/mcp/", serve("streamable")],
    ["/sse", serve("sse")],
  ]);
  return (path) => {
    const [, name, kind] = (path.startsWith("/servers/") && /^\/servers\/([\w-]+)\/(mcp|sse)\/?$/.exec(path)) || [];
    return name ? serve(kind === "sse" ? "sse" : "streamable", name) : routes.get(path);
  };
}
