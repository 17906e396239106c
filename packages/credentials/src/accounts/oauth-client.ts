import {
  computeScopeUnion,
  exchangeAuthorization,
  isStrictScopeSuperset,
  type OAuthClientInformationMixed,
  OAuthError,
  type OAuthTokens,
  refreshAuthorization,
  registerClient,
  resolveClientMetadata,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from "@modelcontextprotocol/client";
import { messageOf } from "@postern/core";
import { Scrubber } from "@postern/mcp-wire";
import type { AccountStore, Grant, Issuance } from "./account-store.js";
import { AddressGuard, type Resolver } from "./address-guard.js";
import { clientMetadataFor } from "./client-metadata.js";
import { discover, failure, sameUrl } from "./discovery.js";
import type { AccountTarget } from "./target.js";
import { revokeTokens } from "./token-revocation.js";

export interface OAuthClientOptions {
  stored: AccountStore;
  resolver?: Resolver | undefined;
  callbackUrl(): string;
}

/** A login that has begun. `finish` takes the query with which the browser came back. */
export interface PendingLogin {
  url: string;
  finish(query: URLSearchParams): Promise<Grant>;
}

/** What a new login needs to know of an account's earlier use. */
export interface LoginHistory {
  /** The server's last `WWW-Authenticate`. */
  challenge: string | undefined;
  /** The scopes that the account already has, which the new login must request again. */
  heldScope: string | undefined;
  registerAgain: boolean;
}

const AUTH_METHODS = ["client_secret_basic", "client_secret_post", "none"];

const hasErrorCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof OAuthError && codes.includes(error.code);

function grantOf(
  tokens: OAuthTokens,
  before: Pick<Grant, "issuance" | "scope" | "connectedAt">,
  askedAt: number,
): Grant {
  const lifetimeMs = (tokens.expires_in ?? 0) * 1000;
  return {
    ...before,
    token: tokens.access_token,
    refreshToken: tokens.refresh_token,
    renewAt: lifetimeMs > 0 ? askedAt + lifetimeMs - Math.min(60_000, lifetimeMs / 10) : undefined,
    scope: tokens.scope ?? before.scope,
  };
}

/** The client that a grant was given to. Its secret may have been changed in the settings since. */
function clientFor({ client, metadata }: Issuance, { settings }: AccountTarget): OAuthClientInformationMixed {
  const { oauth_client_id, oauth_client_secret, oauth_issuer = metadata.issuer } = settings;
  const isConfigured = client.client_id === oauth_client_id && sameUrl(oauth_issuer, metadata.issuer);
  return isConfigured ? { ...client, client_secret: oauth_client_secret } : client;
}

/** Runs the authorization code flow with the MCP SDK, adding the checks that the SDK leaves to its caller. */
export class OAuthClient {
  readonly #options: OAuthClientOptions;

  constructor(options: OAuthClientOptions) {
    this.#options = options;
  }

  /** Begins a login. Metadata is discovered again each time. */
  async begin(target: AccountTarget, history: LoginHistory, state: string): Promise<PendingLogin> {
    const callbackUrl = this.#options.callbackUrl();
    const guard = this.#guardFor(target);
    const { metadata, resource, challenge, offered } = await discover(target, history.challenge, guard);
    const configured = target.settings.oauth_scopes?.join(" ");
    const asked =
      challenge.error === "insufficient_scope"
        ? computeScopeUnion(configured, challenge.scope)
        : (configured ?? challenge.scope ?? offered);
    const wanted = computeScopeUnion(history.heldScope, asked);
    const scope =
      wanted && metadata.scopes_supported?.includes("offline_access")
        ? computeScopeUnion(wanted, "offline_access")
        : wanted;
    const client = await this.#clientAt(target, metadata, scope, guard, history.registerAgain);
    const shared = { metadata, clientInformation: client, resource };
    const { authorizationUrl, codeVerifier } = await startAuthorization(metadata.issuer, {
      ...shared,
      redirectUrl: callbackUrl,
      scope,
      state,
    });
    await guard.check(authorizationUrl);

    const finish = async (query: URLSearchParams): Promise<Grant> => {
      const iss = query.get("iss") ?? undefined;
      const issParameterSupported = metadata.authorization_response_iss_parameter_supported === true;
      // Checked first, because an error response from another issuer is as untrustworthy as a code (RFC 9207).
      validateAuthorizationResponseIssuer({ iss, expectedIssuer: metadata.issuer, issParameterSupported });
      const authorizationCode = query.get("code");
      if (!authorizationCode)
        throw failure(
          `the issuer answered ${query.get("error") ?? "with no code"}. ${query.get("error_description") ?? ""}`,
        );
      const askedAt = Date.now();
      const request = {
        ...shared,
        authorizationCode,
        iss,
        codeVerifier,
        redirectUri: callbackUrl,
        fetchFn: guard.fetch,
      };
      const tokens = await exchangeAuthorization(metadata.issuer, request).catch((error) =>
        this.#refused(error, target, metadata.issuer, [client.client_secret]),
      );
      return grantOf(
        tokens,
        { issuance: { metadata, client, resource, wentPublic: guard.wentPublic }, scope, connectedAt: askedAt },
        askedAt,
      );
    };
    return { url: authorizationUrl.href, finish };
  }

  /** Refreshes a grant. Undefined if the issuer has refused it for good; rejects if a later try may work. */
  async refresh(target: AccountTarget, grant: Grant): Promise<Grant | undefined> {
    const { issuance, refreshToken } = grant;
    if (!issuance || !refreshToken) return undefined;
    const { metadata, resource, wentPublic } = issuance;
    const { oauth_client_id, oauth_issuer } = target.settings;
    // `oauth_issuer` has changed, so the configured client secret is another issuer's and must not go to this one.
    if (oauth_issuer && !sameUrl(oauth_issuer, metadata.issuer)) return undefined;
    const client = clientFor(issuance, target);
    const askedAt = Date.now();
    const request = {
      metadata,
      clientInformation: client,
      refreshToken,
      resource,
      fetchFn: this.#guardFor(target, wentPublic).fetch,
    };
    return refreshAuthorization(metadata.issuer, request).then(
      (tokens) => grantOf(tokens, grant, askedAt),
      async (error) => {
        const refusal = this.#refused(error, target, metadata.issuer, [client.client_secret, refreshToken]);
        const unknownClient =
          hasErrorCode(error, "invalid_client", "unauthorized_client") && client.client_id !== oauth_client_id;
        return hasErrorCode(error, "invalid_grant") || unknownClient ? refusal.catch(() => undefined) : refusal;
      },
    );
  }

  /** Revokes a grant's tokens at their issuer. Gives a warning if any may still work. */
  async revoke(target: AccountTarget, { token, refreshToken }: Grant, issuance: Issuance): Promise<string | undefined> {
    const { metadata, wentPublic } = issuance;
    const tokens = { refresh_token: refreshToken, access_token: token };
    try {
      await revokeTokens(tokens, { metadata, client: clientFor(issuance, target) }, this.#guardFor(target, wentPublic));
      return undefined;
    } catch (error) {
      return `The tokens were deleted here, but not all were revoked at ${metadata.issuer}: ${messageOf(error).slice(0, 500)}.`;
    }
  }

  #guardFor({ url, settings }: AccountTarget, wentPublic?: boolean): AddressGuard {
    return new AddressGuard([url, settings.oauth_issuer], this.#options.resolver, wentPublic);
  }

  /** The client to log in as: the configured one, else the client ID metadata document, else a dynamic registration. */
  async #clientAt(
    { key, settings }: AccountTarget,
    metadata: Issuance["metadata"],
    scope: string | undefined,
    guard: AddressGuard,
    registerAgain: boolean,
  ): Promise<OAuthClientInformationMixed> {
    const { stored } = this.#options;
    const {
      oauth_client_id: client_id,
      oauth_client_secret: client_secret,
      oauth_issuer,
      client_metadata_url,
    } = settings;
    const { issuer } = metadata;
    const callbackUrl = this.#options.callbackUrl();
    const known = await stored.registrations(key);
    if (client_id) {
      const [registeredAt] = [...known].find(([, { client }]) => client.client_id === client_id) ?? [];
      if (registeredAt === undefined)
        await stored.saveRegistration(key, issuer, { client: { client_id }, callbackUrl, scope });
      else if (registeredAt !== issuer && !oauth_issuer)
        throw failure(
          `it now names the issuer ${issuer}, but its client is registered at ${registeredAt}. If that is right, set oauth_issuer`,
        );
      return { client_id, client_secret };
    }
    if (client_metadata_url && metadata.client_id_metadata_document_supported)
      return { client_id: client_metadata_url };

    const last = registerAgain ? undefined : known.get(issuer);
    const expired = (last?.client.client_secret_expires_at || Number.POSITIVE_INFINITY) * 1000 < Date.now();
    if (
      last?.callbackUrl === callbackUrl &&
      !expired &&
      !isStrictScopeSuperset(computeScopeUnion(last.scope, scope), last.scope)
    )
      return last.client;
    if (!metadata.registration_endpoint)
      throw failure(
        `its issuer takes no new clients. Register one with the redirect URI ${callbackUrl}, and set oauth_client_id`,
      );
    const token_endpoint_auth_method = AUTH_METHODS.find((method) =>
      metadata.token_endpoint_auth_methods_supported?.includes(method),
    );
    const clientMetadata = resolveClientMetadata({
      clientMetadata: { ...clientMetadataFor(callbackUrl), token_endpoint_auth_method },
      redirectUrl: callbackUrl,
    });
    const client = await registerClient(issuer, { metadata, clientMetadata, scope, fetchFn: guard.fetch });
    await stored.saveRegistration(key, issuer, { client, callbackUrl, scope });
    return client;
  }

  /** Rethrows a token error, scrubbed of what was sent. Drops a registration that the issuer has forgotten. */
  async #refused(
    error: unknown,
    { key, settings }: AccountTarget,
    issuer: string,
    sent: (string | undefined)[],
  ): Promise<never> {
    if (hasErrorCode(error, "invalid_client", "unauthorized_client") && !settings.oauth_client_id)
      await this.#options.stored.saveRegistration(key, issuer, undefined);
    throw failure(new Scrubber(sent.map((secret) => secret ?? "")).text(messageOf(error)).slice(0, 500));
  }
}
