import {
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
  type OAuthProtectedResourceMetadata,
} from "@modelcontextprotocol/client";
import { PosternError } from "@postern/core";
import type { Issuance } from "./account-store.js";
import type { AddressGuard } from "./address-guard.js";
import type { AccountTarget } from "./target.js";

type Challenge = ReturnType<typeof extractWWWAuthenticateParams>;

export interface Discovered extends Pick<Issuance, "metadata" | "resource"> {
  challenge: Challenge;
  /** The scopes in the server's metadata. */
  offered: string | undefined;
}

const SECURE = /^https:|^http:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?\//;

export const sameUrl = (a: string, b: string): boolean => a.replace(/\/$/, "") === b.replace(/\/$/, "");

export const failure = (message: string): PosternError => new PosternError("upstream_failed", message);

export function requireSecure(address: string | undefined): void {
  if (address && !SECURE.test(new URL(address).href)) throw failure(`its issuer's address ${address} is not https`);
}

/** Parses `WWW-Authenticate`, which may be the only pointer to the metadata. Without `header`, pings to get it. */
async function challengeOf(url: URL, header: string | undefined, guard: AddressGuard): Promise<Challenge> {
  if (header) return extractWWWAuthenticateParams(new Response(null, { headers: { "www-authenticate": header } }));
  const ping = {
    method: "POST",
    headers: { accept: "application/json, text/event-stream", "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }),
  };
  return guard.fetch(url, ping).then(extractWWWAuthenticateParams, () => ({}));
}

/** The server's protected resource metadata. Undefined if it has none, as before MCP 2025-06-18. */
async function resourceMetadataOf(
  url: URL,
  { resourceMetadataUrl }: Challenge,
  guard: AddressGuard,
): Promise<OAuthProtectedResourceMetadata | undefined> {
  const found = await discoverOAuthProtectedResourceMetadata(url, { resourceMetadataUrl }, guard.fetch).catch(
    (error: unknown) => (error instanceof TypeError ? Promise.reject(error) : undefined),
  );
  if (guard.refusal) throw guard.refusal;
  if (found && !checkResourceAllowed({ requestedResource: url, configuredResource: found.resource }))
    throw failure(`its metadata is that of another resource, ${found.resource}`);
  return found;
}

/** Finds a target's issuer, and refuses one that can't be used safely. `header` is the server's last challenge. */
export async function discover(
  target: AccountTarget,
  header: string | undefined,
  guard: AddressGuard,
): Promise<Discovered> {
  const { oauth_issuer } = target.settings;
  // Keep only the origin and path: the rest of the URL may hold a secret that the issuer must not see.
  const given = target.url ? new URL(target.url) : undefined;
  const url = given && new URL(given.origin + given.pathname);
  if (url) await guard.check(url);
  const challenge = url ? await challengeOf(url, header, guard) : {};
  const resourceMetadata = url && (await resourceMetadataOf(url, challenge, guard));

  const named = resourceMetadata?.authorization_servers ?? [];
  if (oauth_issuer && named.length > 0 && !named.some((issuer) => sameUrl(issuer, oauth_issuer)))
    throw failure(`it names the issuer ${named[0]}, which is not its oauth_issuer`);
  const issuer = oauth_issuer ?? named[0] ?? (url && `${url.origin}/`);
  const metadata = issuer && (await discoverAuthorizationServerMetadata(issuer, { fetchFn: guard.fetch }));
  if (!metadata) throw failure("it publishes no OAuth metadata, so it needs a token or other credentials instead");
  if (!metadata.code_challenge_methods_supported?.includes("S256"))
    throw failure(`its issuer ${metadata.issuer} does not advertise PKCE with S256`);
  const { authorization_endpoint, token_endpoint, registration_endpoint } = metadata;
  for (const address of [issuer, authorization_endpoint, token_endpoint, registration_endpoint]) requireSecure(address);

  const resource = resourceMetadata?.resource ?? (url?.pathname === "/" ? url.origin : url?.href);
  return { metadata, resource, challenge, offered: resourceMetadata?.scopes_supported?.join(" ") };
}
