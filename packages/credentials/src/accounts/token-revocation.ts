import {
  discoverAuthorizationServerMetadata,
  type OAuthClientInformationMixed,
  selectClientAuthMethod,
} from "@modelcontextprotocol/client";
import type { Issuance } from "./account-store.js";
import type { AddressGuard } from "./address-guard.js";
import { failure, requireSecure } from "./discovery.js";

type Metadata = Issuance["metadata"];

interface RevocationMetadata {
  revocation_endpoint?: string;
  revocation_endpoint_auth_methods_supported?: string[];
}

/** The SDK drops these fields from OpenID Connect metadata, so there they are read from the document itself. */
async function revocationMetadataOf(metadata: Metadata, guard: AddressGuard): Promise<RevocationMetadata> {
  if ("revocation_endpoint" in metadata) return metadata as RevocationMetadata;
  let last: Response | undefined;
  const fetchFn: AddressGuard["fetch"] = async (url, init) => {
    last = await guard.fetch(url, init);
    return last.clone();
  };
  const found = await discoverAuthorizationServerMetadata(metadata.issuer, { fetchFn });
  return found && last ? ((await last.json()) as RevocationMetadata) : {};
}

function requestFor(
  fields: Record<string, string>,
  client: OAuthClientInformationMixed,
  methods: string[],
): RequestInit {
  const { client_id, client_secret = "" } = client;
  const method = selectClientAuthMethod(client, methods);
  const headers = new Headers({ "content-type": "application/x-www-form-urlencoded" });
  const body = new URLSearchParams(fields);
  if (method === "client_secret_basic") headers.set("authorization", `Basic ${btoa(`${client_id}:${client_secret}`)}`);
  else body.set("client_id", client_id);
  if (method === "client_secret_post") body.set("client_secret", client_secret);
  return { method: "POST", headers, body };
}

/** Revokes tokens at the issuer that gave them (RFC 7009). Tries each, and throws unless all were revoked. */
export async function revokeTokens(
  tokens: { refresh_token: string | undefined; access_token: string },
  { metadata, client }: Pick<Issuance, "metadata" | "client">,
  guard: AddressGuard,
): Promise<void> {
  const { revocation_endpoint: endpoint, revocation_endpoint_auth_methods_supported: ownMethods } =
    await revocationMetadataOf(metadata, guard);
  if (!endpoint) throw failure("it has no revocation endpoint");
  requireSecure(endpoint);
  const methods = ownMethods ?? metadata.token_endpoint_auth_methods_supported ?? [];
  const refusals: string[] = [];
  for (const [token_type_hint, token] of Object.entries(tokens)) {
    if (!token) continue;
    const response = await guard.fetch(endpoint, requestFor({ token, token_type_hint }, client, methods));
    if (response.ok) continue;
    const kind = token_type_hint.replace("_", " ");
    refusals.push(
      (await response.text()).includes("unsupported_token_type")
        ? `it can't revoke the ${kind}, which works until it expires`
        : `it answered HTTP ${response.status} for the ${kind}`,
    );
  }
  if (refusals.length > 0) throw failure(refusals.join(", and "));
}
