import type { JsonObject } from "@postern/mcp-wire";
import { leftOut, letters, member } from "./keys.js";

const KEYS = new Map([
  ["clientid", "oauth_client_id"],
  ["clientsecret", "oauth_client_secret"],
  ["issuer", "oauth_issuer"],
  ["clientmetadataurl", "client_metadata_url"],
]);
const DISCOVERED = ["authorizationurl", "tokenurl", "registrationurl", "oauthresource"];
/** Ignored keys: Postern has its own callback URL, and logs in whenever a server requires it. */
const UNNEEDED = ["callbackport", "callbackurl", "redirecturi", "enabled"];
/** RFC 8414 puts this before an issuer's path, and OpenID Connect after it. */
const WELL_KNOWN = /\/\.well-known\/(?:oauth-authorization-server|openid-configuration)/;

/** Our account settings for a client's OAuth settings. */
export function accountSettingsFrom(oauth: JsonObject, notes: string[]): JsonObject {
  const settings: JsonObject = {};
  if (member(oauth, "enabled") === false) return settings;
  for (const [key, value] of Object.entries(oauth).filter(([, value]) => value !== null && value !== "")) {
    const name = letters(key);
    const ours = KEYS.get(name);
    if (ours) settings[ours] = value;
    else if (name === "scopes" || name === "scope") {
      const scopes = [value].flat().join(" ").match(/\S+/g);
      if (scopes) settings.oauth_scopes = scopes;
    } else if (name === "authservermetadataurl" && WELL_KNOWN.test(String(value)))
      settings.oauth_issuer = String(value).replace(WELL_KNOWN, "");
    else if (DISCOVERED.includes(name)) notes.push(`"${key}" was left out: it is read from the server's metadata`);
    else if (!UNNEEDED.includes(name)) notes.push(leftOut(key));
  }
  if (settings.oauth_client_id)
    notes.push("before you log in, add the gateway's /api/v1/oauth/callback to the redirect URIs of its OAuth client");
  return settings;
}
