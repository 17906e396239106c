import { isDeepStrictEqual } from "node:util";
import { hasScope, mayUseAgent, PosternError, type Principal, type Scope } from "@postern/core";
import type { JWTPayload } from "jose";
import { keepsAccess } from "./grants.js";
import type { Issuer } from "./issuer.js";
import type { LastClaims } from "./last-claims.js";
import { accessOf, type Claims, groupsOf, type OidcConfig, PERSON_PREFIX, principalOf } from "./oidc-config.js";

export interface OidcAuthenticatorOptions {
  lastClaims: LastClaims;
  /** The last token seen of a person has expired, or their access has changed. */
  onLapse(principal: Principal): void;
  /** A reload has taken some or all of a person's access away. */
  onEnded(principal: Principal): void;
}

/** A person whom the issuer has vouched for. */
export interface VerifiedIdentity {
  principal: Principal;
  claims: Claims;
  until: number;
}

/** A token's admission. `audience` is absent for a browser's sign-in. */
interface Admission extends VerifiedIdentity {
  audience?: string | undefined;
}

/** So that a signing key which the issuer has withdrawn stops working, a token is checked again this often. */
const RECHECK_MS = 300_000;
const MAX_TOKENS = 10_000;
/** Calls and agents' turns outlast the token that began them, so a reload looks at admissions for this much longer. */
const REMEMBER_MS = 86_400_000;

/** Whether the same claims name the same people under both. */
function sameIdentities(one: OidcConfig | undefined, other: OidcConfig | undefined): other is OidcConfig {
  return other !== undefined && one?.issuer === other.issuer && one.user_claim === other.user_claim;
}

/** A reload can take away the audience that `auth.oidc.audience` added, and the client at which browsers signed in. */
function keepsAudience(audience: string | undefined, before: OidcConfig | undefined, after: OidcConfig): boolean {
  if (audience === undefined) return before?.client_id === after.client_id;
  return audience !== before?.audience || audience === after.audience;
}

function admissionKey({ principal, claims, audience }: Admission, config: OidcConfig): string {
  return JSON.stringify([principal.id, audience, groupsOf(claims, config).map(({ claim, name }) => [claim, name])]);
}

/** The people whom `[auth.oidc]` admits. A token's signature is checked once, and after that costs a lookup. */
export class OidcAuthenticator {
  config: OidcConfig | undefined;
  readonly #options: OidcAuthenticatorOptions;
  readonly #tokens = new Map<string, Admission>();
  /** By id. One object serves all of a person's tokens, so that what is cached against it is kept. */
  readonly #present = new Map<string, VerifiedIdentity>();
  /** The latest for each person, audience and set of groups: a person's tokens need not all give the same. */
  readonly #admissions = new Map<string, Admission>();
  readonly #sweep: NodeJS.Timeout;
  #issuer: Promise<Issuer> | undefined;

  constructor(options: OidcAuthenticatorOptions) {
    this.#options = options;
    this.#sweep = setInterval(() => this.#lapse(), 1000).unref();
  }

  /** Whoever loses access is ended. Whoever gains some only has their streams end, and nobody else notices. */
  configure(config: OidcConfig | undefined): void {
    const before = this.config;
    if (isDeepStrictEqual(config, before)) return;
    this.config = config;
    if (!isDeepStrictEqual({ ...config, groups: [] }, { ...before, groups: [] })) this.#issuer = undefined;
    this.#tokens.clear();

    const admissions = [...this.#admissions.values()];
    this.#admissions.clear();
    const [narrowed, changed] = [new Map<string, Principal>(), new Map<string, Principal>()];
    for (const admission of admissions) {
      const { principal, claims, audience } = admission;
      const stands = sameIdentities(before, config) && keepsAudience(audience, before, config);
      const now = stands ? principalOf(claims, config) : undefined;
      if (!now || !keepsAccess(principal, now)) narrowed.set(principal.id, principal);
      if (!isDeepStrictEqual(principal, now)) changed.set(principal.id, principal);
      if (now?.scopes.length) this.#remember({ ...admission, principal: now }, config as OidcConfig);
    }
    for (const [id, principal] of changed) {
      this.#present.delete(id);
      this.#options[narrowed.has(id) ? "onEnded" : "onLapse"](principal);
    }
  }

  /** Whether the id can be a person's. For what that person may still do, see `permits`. */
  isLive(principalId: string): boolean {
    return this.config !== undefined && principalId.startsWith(PERSON_PREFIX);
  }

  /** Whether the present groups, applied to a person's newest token, give them that scope for that agent. */
  permits(principalId: string, scope: Scope, agent: string): boolean {
    const principal = this.#lastKnown(principalId);
    return principal !== undefined && hasScope(principal, scope) && mayUseAgent(principal, agent);
  }

  /** `audiences` begins with the gateway's own ones, and may add that of the endpoint that was called. */
  authenticate(token: string, audiences: string[]): Principal | Promise<Principal> {
    const known = this.#tokens.get(token);
    const holds = known && known.until > Date.now() && audiences.includes(known.audience as string);
    // Someone who has lapsed is admitted anew, so that they will lapse again.
    return holds && this.#present.has(known.principal.id) ? known.principal : this.#verify(token, audiences);
  }

  /** Begins a browser's sign-in at the issuer. */
  async signIn(
    callbackUrl: string,
    state: string,
  ): Promise<{ url: string; finish(query: URLSearchParams): Promise<VerifiedIdentity> }> {
    const { config } = this;
    if (!config?.client_id) throw new PosternError("not_found", "Signing in from a browser needs auth.oidc.client_id.");
    const { url, finish } = await (await this.#load(config)).signIn(callbackUrl, state);
    return { url, finish: async (query) => this.#admit(await this.#recorded(finish(query), config), config) };
  }

  /** What a browser's earlier sign-in gives under the present groups. Undefined if that is nothing. */
  resume(claims: Claims, until: number): Principal | undefined {
    const { config } = this;
    const principal = config && principalOf(claims, config);
    if (!principal?.scopes.length) return undefined;
    return this.#remember({ principal, claims, until }, config as OidcConfig);
  }

  close(): void {
    clearInterval(this.#sweep);
  }

  #lastKnown(id: string): Principal | undefined {
    const { config } = this;
    if (!config || !this.isLive(id)) return undefined;
    const claims = this.#options.lastClaims.of(id);
    if (claims) {
      const principal = claims.iss === config.issuer ? principalOf(claims, config) : undefined;
      return principal?.id === id ? principal : undefined;
    }
    // With no token on record only their name is known, so they may be in any group that it does not rule out.
    const possible = config.groups.filter(
      ({ claim, name }) => claim !== config.user_claim || PERSON_PREFIX + name === id,
    );
    return { id, name: id, ...accessOf(possible) };
  }

  /** Comes before admission, since a token that is refused for having no group is news too. */
  async #recorded(verifying: Promise<JWTPayload>, config: OidcConfig): Promise<JWTPayload> {
    const claims = await verifying;
    const id = principalOf(claims, config)?.id;
    if (id) await this.#options.lastClaims.record(id, claims);
    return claims;
  }

  /** jose is loaded on first use. */
  #load(config: OidcConfig): Promise<Issuer> {
    this.#issuer ??= import("./issuer.js").then(({ Issuer }) => new Issuer(config));
    return this.#issuer;
  }

  async #verify(token: string, audiences: string[]): Promise<Principal> {
    const config = this.config as OidcConfig;
    const claims = await this.#recorded((await this.#load(config)).verify(token, audiences), config);
    // The configured audience counts last, since a reload can take only that one away.
    const audience = audiences.find((each) => each !== config.audience && [claims.aud].flat().includes(each));
    const { principal, until } = this.#admit(claims, config, audience ?? config.audience);
    const [oldest = ""] = this.#tokens.keys();
    if (this.#tokens.size >= MAX_TOKENS) this.#tokens.delete(oldest);
    this.#tokens.set(token, {
      principal,
      claims,
      audience: audience ?? config.audience,
      until: Math.min(until, Date.now() + RECHECK_MS),
    });
    return principal;
  }

  #admit(claims: JWTPayload, verifiedUnder: OidcConfig, audience?: string): VerifiedIdentity {
    const { config } = this;
    if (!sameIdentities(verifiedUnder, config) || !keepsAudience(audience, verifiedUnder, config))
      throw new PosternError("unavailable", "auth.oidc has just been changed. Try again.");
    const fresh = principalOf(claims, config);
    if (!fresh) throw new PosternError("unauthenticated", `the token has no "${config.user_claim}" claim`);
    if (fresh.scopes.length === 0)
      throw new PosternError("forbidden", `"${fresh.user}" is in none of the groups in auth.oidc.groups.`);
    const until = Number(claims.exp) * 1000;
    const before = this.#present.get(fresh.id);
    const same = before && isDeepStrictEqual(before.principal, fresh) ? before : undefined;
    if (before && !same) this.#options.onLapse(before.principal);
    const principal = same?.principal ?? fresh;
    this.#present.set(fresh.id, { principal, claims, until: Math.max(until, same?.until ?? 0) });
    this.#remember({ principal, claims, until, audience }, config);
    return { principal, claims, until };
  }

  /** Gives the principal that was remembered before, if it is the same, so that what is cached against it is kept. */
  #remember(admission: Admission, config: OidcConfig): Principal {
    const key = admissionKey(admission, config);
    const known = this.#admissions.get(key);
    const principal =
      isDeepStrictEqual(known?.principal, admission.principal) && known ? known.principal : admission.principal;
    this.#admissions.set(key, { ...admission, principal, until: Math.max(admission.until, known?.until ?? 0) });
    return principal;
  }

  #lapse(): void {
    for (const [key, { until }] of this.#admissions) if (until + REMEMBER_MS < Date.now()) this.#admissions.delete(key);
    for (const [id, { principal, until }] of this.#present) {
      if (until > Date.now()) continue;
      this.#present.delete(id);
      this.#options.onLapse(principal);
    }
  }
}
