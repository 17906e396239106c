import { isDeepStrictEqual } from "node:util";
import { PosternError, type Principal } from "@postern/core";
import type { JWTPayload } from "jose";
import type { Issuer } from "./issuer.js";
import { type OidcConfig, PERSON_PREFIX, principalOf } from "./oidc-config.js";

export interface PeopleOptions {
  /** The last token seen of a person has expired, or the next gave them something else. */
  onLapse(principal: Principal): void;
  /** The configuration that admitted a person is gone. */
  onEnded(principal: Principal): void;
}

/** A person whom the issuer has vouched for. */
export interface Vouched {
  principal: Principal;
  until: number;
}

/** So that a signing key which the issuer has withdrawn stops working, a token is checked again this often. */
const RECHECK_MS = 300_000;
const MOST_TOKENS = 10_000;

/** The people whom `[auth.oidc]` admits. A token's signature is checked once, and after that costs a lookup. */
export class People {
  config: OidcConfig | undefined;
  readonly #options: PeopleOptions;
  readonly #tokens = new Map<string, Vouched & { audience: string }>();
  /** By id. One object serves all of a person's tokens, so that what is cached against it is kept. */
  readonly #present = new Map<string, Vouched>();
  readonly #sweep: NodeJS.Timeout;
  #issuer: Promise<Issuer> | undefined;

  constructor(options: PeopleOptions) {
    this.#options = options;
    this.#sweep = setInterval(() => this.#lapse(), 1000).unref();
  }

  configure(config: OidcConfig | undefined): void {
    if (isDeepStrictEqual(config, this.config)) return;
    this.config = config;
    this.#issuer = undefined;
    this.#tokens.clear();
    for (const { principal } of this.#present.values()) this.#options.onEnded(principal);
    this.#present.clear();
  }

  /** The issuer does not say who has left, so what a person began goes on for as long as there is an issuer. */
  isLive(principalId: string): boolean {
    return this.config !== undefined && principalId.startsWith(PERSON_PREFIX);
  }

  /** `audiences` begins with the gateway's own, and may add that of the endpoint that was called. */
  authenticate(token: string, audiences: string[]): Principal | Promise<Principal> {
    const known = this.#tokens.get(token);
    const holds = known && known.until > Date.now() && audiences.includes(known.audience);
    // Someone who has lapsed is admitted anew, so that they will lapse again.
    return holds && this.#present.has(known.principal.id) ? known.principal : this.#verify(token, audiences);
  }

  /** Begins a browser's sign-in at the issuer. */
  async signIn(
    callbackUrl: string,
    state: string,
  ): Promise<{ url: string; finish(query: URLSearchParams): Promise<Vouched> }> {
    const { config } = this;
    if (!config?.client_id) throw new PosternError("not_found", "Signing in from a browser needs auth.oidc.client_id.");
    const { url, finish } = await (await this.#load(config)).signIn(callbackUrl, state);
    return { url, finish: async (query) => this.#admit(await finish(query), config) };
  }

  close(): void {
    clearInterval(this.#sweep);
  }

  /** jose is loaded on first use. */
  #load(config: OidcConfig): Promise<Issuer> {
    this.#issuer ??= import("./issuer.js").then(({ Issuer }) => new Issuer(config));
    return this.#issuer;
  }

  async #verify(token: string, audiences: string[]): Promise<Principal> {
    const config = this.config as OidcConfig;
    const claims = await (await this.#load(config)).verify(token, audiences);
    const { principal, until } = this.#admit(claims, config);
    const audience = audiences.find((each) => [claims.aud].flat().includes(each)) as string;
    const [oldest = ""] = this.#tokens.keys();
    if (this.#tokens.size >= MOST_TOKENS) this.#tokens.delete(oldest);
    this.#tokens.set(token, { principal, audience, until: Math.min(until, Date.now() + RECHECK_MS) });
    return principal;
  }

  #admit(claims: JWTPayload, config: OidcConfig): Vouched {
    if (config !== this.config) throw new PosternError("unavailable", "auth.oidc has just been changed. Try again.");
    const fresh = principalOf(claims, config);
    if (!fresh) throw new PosternError("unauthenticated", `the token has no "${config.user_claim}" claim`);
    if (fresh.scopes.length === 0)
      throw new PosternError("forbidden", `"${fresh.user}" is in none of the groups in auth.oidc.groups.`);
    const until = Number(claims.exp) * 1000;
    const before = this.#present.get(fresh.id);
    const same = before && isDeepStrictEqual(before.principal, fresh) ? before : undefined;
    if (before && !same) this.#options.onLapse(before.principal);
    const principal = same?.principal ?? fresh;
    this.#present.set(fresh.id, { principal, until: Math.max(until, same?.until ?? 0) });
    return { principal, until };
  }

  #lapse(): void {
    for (const [id, { principal, until }] of this.#present) {
      if (until > Date.now()) continue;
      this.#present.delete(id);
      this.#options.onLapse(principal);
    }
  }
}
