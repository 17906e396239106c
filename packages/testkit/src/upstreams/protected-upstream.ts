import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { type AuthInfo, createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { createRemoteJWKSet, jwtVerify } from "jose";
import type { JsonObject } from "../json.js";
import { serveForTest } from "../loopback.js";
import { said } from "./raw-upstream.js";

/** Not a well-known path, so that only its challenge leads there. */
const METADATA_PATH = "/about";

interface ProtectedUpstream {
  url: string;
  issuer: { url: string };
  /** The resource that its metadata names, if not `url`. */
  resource?: string;
  personal: Record<string, string>;
  writeScope: string;
  refuse?(token: string): boolean;
  calls: { sub: string; token: string }[];
  requests: { url: string; headers: Record<string, string>; body: string }[];
}

function serverFor({ clientId: sub, token }: AuthInfo) {
  const server = new McpServer({ name: "protected", version: "1.0.0" });
  server.registerTool("whoami", {}, () => said(sub));
  server.registerTool("write", {}, () => said(`${sub} wrote`));
  server.registerTool("echo", {}, () => said(`You sent ${token}`));
  server.registerPrompt("greet", {}, () => ({ messages: [{ role: "user", content: { type: "text", text: sub } }] }));
  server.registerResource("own", `note://${sub}`, {}, ({ href }) => ({ contents: [{ uri: href, text: sub }] }));
  return server;
}

/**
 * An MCP server of both eras that takes its issuer's tokens, and the `personal` ones (token to name). Its tool "write"
 * needs the scope `writeScope`. `calls` has who made each tool call, and `refuse(token)` may turn a good token away.
 */
export async function protectedUpstream(
  issuer: { url: string },
  options: Partial<ProtectedUpstream> = {},
): Promise<ProtectedUpstream> {
  const upstream: ProtectedUpstream = {
    url: "",
    issuer,
    personal: {},
    writeScope: "write",
    calls: [],
    requests: [],
    ...options,
  };
  const mcp = createMcpHandler(({ authInfo }) => serverFor(authInfo as AuthInfo), { legacy: "stateless" });
  const keySets = new Map();

  async function claimsOf(token: string): Promise<JsonObject | undefined> {
    if (upstream.refuse?.(token)) return undefined;
    if (upstream.personal[token]) return { sub: upstream.personal[token], scope: "read write" };
    const { url } = upstream.issuer;
    if (!keySets.has(url)) keySets.set(url, createRemoteJWKSet(new URL("/jwks", url)));
    const verifying = jwtVerify(token, keySets.get(url), { issuer: url, audience: upstream.url });
    return (await verifying.catch(() => undefined))?.payload;
  }

  function challenge(status: number, details: string) {
    const header = `Bearer ${details}, resource_metadata="${new URL(METADATA_PATH, upstream.url)}"`;
    return new Response(null, { status, headers: { "www-authenticate": header } });
  }

  async function route(request: Request) {
    const { pathname } = new URL(request.url);
    const body = await request.clone().text();
    upstream.requests.push({ url: request.url, headers: Object.fromEntries(request.headers), body });
    if (pathname === METADATA_PATH)
      return Response.json({
        resource: upstream.resource ?? upstream.url,
        authorization_servers: [upstream.issuer.url],
      });
    if (pathname !== "/mcp") return new Response(null, { status: 404 });
    const token = request.headers.get("authorization")?.slice("Bearer ".length) ?? "";
    const claims = await claimsOf(token);
    if (!claims) return challenge(401, 'scope="read"');
    const { method, params } = JSON.parse(body || "{}");
    if (params?.name === "write" && !claims.scope.split(" ").includes(upstream.writeScope))
      return challenge(403, 'error="insufficient_scope", scope="write"');
    if (method === "tools/call") upstream.calls.push({ sub: claims.sub, token });
    return mcp.fetch(request, { authInfo: { clientId: claims.sub, token, scopes: [] } });
  }

  const server = createServer(getRequestListener(route, { overrideGlobalObjects: false }));
  upstream.url = `${await serveForTest(server)}/mcp`;
  return upstream;
}
