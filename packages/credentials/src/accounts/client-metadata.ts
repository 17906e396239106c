import type { OAuthClientMetadata } from "@modelcontextprotocol/client";

/** What Postern says of itself as an OAuth client, in a registration or in its metadata document. */
export function clientMetadataFor(callbackUrl: string): OAuthClientMetadata {
  return {
    client_name: "Postern",
    redirect_uris: [callbackUrl],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
  };
}
