import { hash, randomBytes } from "node:crypto";
import { clientAuthorization, messageOf, PosternError, timeoutSignal } from "@postern/core";
import { outboundFetch } from "@postern/core/network";
import { createRemoteJWKSet, customFetch, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from "jose";
import type { OidcConfig } from "./oidc-config.js";

interface Discovered {
  keys: JWTVerifyGetKey;
  authorization_endpoint: string;
  token_endpoint: string;
}

const TIMEOUT_MS = 10_000;
const CLOCK_TOLERANCE_S = 5;
/** However many requests come, an issuer that is down, or lacks a key, is asked at most this often. */
const COOLDOWN_MS = 2000;

async function fetchJson(url: string, init?: RequestInit): Promise<Record<string, string>> {
  const response = await outboundFetch(url, { ...init, redirect: "error", signal: timeoutSignal(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`${url} answered HTTP ${response.status}`);
  return Object(await response.json());
}

/** An OpenID Connect client: verifies tokens against the issuer's rotating keys, and runs the PKCE code flow. */
export class Issuer {
  readonly #config: OidcConfig;
  #discovered: Promise<Discovered> | undefined;

  constructor(config: OidcConfig) {
    this.#config = config;
  }

  /** Throws `unauthenticated` for a bad token, and `unavailable` if the issuer's keys can't be fetched. */
  async verify(token: string, audience: string | string[]): Promise<JWTPayload> {
    const { issuer } = this.#config;
    try {
      const options = { issuer, audience, requiredClaims: ["exp", "sub"], clockTolerance: CLOCK_TOLERANCE_S };
      const keyFor: JWTVerifyGetKey = async (header, signed) => (await this.#discover()).keys(header, signed);
      return (await jwtVerify(token, keyFor, options)).payload;
    } catch (error) {
      const isBadToken = error instanceof errors.JOSEError && !/TIMEOUT|GENERIC|JWKS_INVALID/.test(error.code);
      if (isBadToken) throw new PosternError("unauthenticated", error.message);
      throw new PosternError(
        "unavailable",
        `The issuer's keys can't be read: ${messageOf((error as Error).cause ?? error)}`,
        { retryAfterSeconds: 2 },
      );
    }
  }

  /** Begins a browser's sign-in. `finish` takes the callback's query, and returns the ID token's claims. */
  async signIn(
    redirect_uri: string,
    state: string,
  ): Promise<{ url: string; finish(query: URLSearchParams): Promise<JWTPayload> }> {
    const { issuer, client_id = "", client_secret, scopes_supported = [] } = this.#config;
    const failed = (error: unknown): never => {
      throw new PosternError(
        "upstream_failed",
        `Signing in at ${issuer} failed: ${messageOf((error as Error).cause ?? error)}`,
      );
    };
    const { authorization_endpoint, token_endpoint } = await this.#discover().catch(failed);
    const [code_verifier = "", nonce = ""] = [32, 16].map((size) => randomBytes(size).toString("base64url"));
    const url = new URL(authorization_endpoint);
    const request = {
      response_type: "code",
      scope: [...new Set(["openid", ...scopes_supported])].join(" "),
      code_challenge: hash("sha256", code_verifier, "base64url"),
      code_challenge_method: "S256",
      client_id,
      redirect_uri,
      state,
      nonce,
    };
    for (const [name, value] of Object.entries(request)) url.searchParams.set(name, value);

    const finish = async (query: URLSearchParams): Promise<JWTPayload> => {
      const code = query.get("code");
      if ((query.get("iss") ?? issuer) !== issuer) throw new Error("the answer came from another issuer");
      if (!code) throw new Error(`it answered ${query.get("error") ?? "with no code"}`);
      const basic = client_secret && clientAuthorization(client_id, client_secret);
      const body = new URLSearchParams({
        grant_type: "authorization_code",
        code,
        code_verifier,
        redirect_uri,
        ...(!basic && { client_id }),
      });
      const { id_token = "" } = await fetchJson(token_endpoint, {
        method: "POST",
        body,
        headers: basic ? { authorization: basic } : {},
      });
      const claims = await this.verify(id_token, client_id);
      if (claims.nonce !== nonce) throw new Error("its ID token is for another sign-in");
      return claims;
    };
    return { url: url.href, finish: (query) => finish(query).catch(failed) };
  }

  #discover(): Promise<Discovered> {
    const { issuer } = this.#config;
    this.#discovered ??= fetchJson(`${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`)
      .then(({ issuer: named, jwks_uri = "", authorization_endpoint = "", token_endpoint = "" }) => {
        if (named !== issuer) throw new Error(`it calls itself "${named}", so set auth.oidc.issuer to that`);
        const keys = createRemoteJWKSet(new URL(jwks_uri), {
          cooldownDuration: COOLDOWN_MS,
          timeoutDuration: TIMEOUT_MS,
          [customFetch]: outboundFetch,
        });
        return { keys, authorization_endpoint, token_endpoint };
      })
      .catch((error: unknown) => {
        setTimeout(() => (this.#discovered = undefined), COOLDOWN_MS).unref();
        throw error;
      });
    return this.#discovered;
  }
}
