import { PosternError } from "@postern/core";
import { type Endpoint, type Exchange, refuse, type TransportKind } from "@postern/mcp-endpoint";
import { parseInTurns, requestRules } from "@postern/mcp-wire";
import type { RequestAuthenticator } from "../auth/request-authenticator.js";
import type { Services } from "../services.js";

type Needs = Pick<Services, "config" | "limits" | "logger" | "endpoints">;

type Handler = (exchange: Exchange) => Promise<void>;

/** Gives the handler for a path at which MCP is served, and undefined for any other. */
export function createMcpRouter(
  services: Needs,
  authenticator: RequestAuthenticator,
): (path: string) => Handler | undefined {
  const { endpoints, limits, logger } = services;
  const serve =
    (kind: TransportKind, endpointOf: () => Endpoint): Handler =>
    async (exchange) => {
      try {
        authenticator.checkHostAndOrigin(exchange);
        const [principal, body] = await authenticator.admit(exchange, "mcp", (onGrowth) =>
          exchange.body(limits.message_size, onGrowth).then((bytes) => parseInTurns(bytes, requestRules(limits))),
        );
        await endpointOf().handle(exchange, principal, body, kind);
      } catch (thrown) {
        const error = PosternError.reported(thrown, logger);
        refuse(exchange, error, error.code === "unauthenticated" ? authenticator.challenge(exchange) : undefined);
      }
    };
  const main = serve("streamable", () => endpoints.main);
  /** Looked up again after the body arrives, since a reload may have replaced or disabled the endpoint. */
  const management = (): Endpoint => {
    const endpoint = endpoints.management();
    if (endpoint) return endpoint;
    throw new PosternError("not_found", "The management endpoint has just been disabled.");
  };
  return (path) => {
    if (path === "/mcp" || path === "/mcp/") return main;
    if (path === "/sse") return serve("sse", () => endpoints.main);
    if (path === "/api/v1/mcp" || path === "/api/v1/mcp/") {
      // A disabled management endpoint gets the same 404 as any unknown path.
      return endpoints.management() && serve(services.config.api.mcp_server.transport, management);
    }
    const [, name, kind] = /^\/servers\/([\w-]+)\/(mcp|sse)\/?$/.exec(path) ?? [];
    return name ? serve(kind === "sse" ? "sse" : "streamable", () => endpoints.virtual(name)) : undefined;
  };
}
