import { messageOf, PosternError, Serial } from "@postern/core";
import { type Invitation, LoginRequired } from "@postern/mcp-wire";
import type { Provider } from "../provider.js";
import type { ProviderSettings } from "../provider-settings.js";
import {
  type Answered,
  type Authorizer,
  type Credentials,
  credentialsOf,
  formsOf,
  type Signable,
  signed,
} from "../signing.js";
import type { Grant } from "./account-store.js";
import type { AccountTarget } from "./target.js";
import { UsedTokens } from "./used-tokens.js";

export interface AccountHooks {
  /** Runs a change while no other replica makes one, with the grant up to date. */
  alone<Result>(change: () => Promise<Result>): Promise<Result>;
  /** Calls `hold` as soon as the grant is stored. */
  save(grant: Grant | undefined, hold: () => void): Promise<void>;
  refresh(target: AccountTarget, grant: Grant): Promise<Grant | undefined>;
  invite(target: AccountTarget): Invitation;
  /** What is to be scrubbed has changed. */
  onSecret(): void;
}

const BEARER: ProviderSettings = { type: "bearer" };
const MAX_LOGINS = 3;
const LOGIN_WINDOW_MS = 600_000;

/** One person's account at one target or, for the user "", the login that all its callers share. */
export class Account {
  readonly user: string;
  grant: Grant | undefined;
  /** The `WWW-Authenticate` with which it was last refused, since it last changed. */
  challenge: string | undefined;
  /** Its last login was begun and not finished. */
  loginAbandoned = false;
  readonly used: UsedTokens;
  readonly #hooks: AccountHooks;
  /** A refresh token may work only once, so changes take turns, and each is stored before it is used. */
  readonly #changes = new Serial();
  #refreshing: Promise<Grant | undefined> | undefined;
  /** Refused although it had just been refreshed, so refreshing again is no use. */
  #hopeless: Grant | undefined;
  #loggedInAt: number[] = [];

  constructor(user: string, hooks: AccountHooks) {
    this.user = user;
    this.#hooks = hooks;
    this.used = new UsedTokens(hooks.onSecret);
  }

  replace(grant: Grant | undefined): Promise<void> {
    return this.#change(async () => {
      await this.#store(grant);
      this.#startAfresh();
    });
  }

  /** Takes the grant as it is stored. Says whether the account was connected or revoked, and not only refreshed. */
  adopt(grant: Grant | undefined): boolean {
    const before = this.grant;
    if (JSON.stringify(grant) !== JSON.stringify(before)) this.#hold(grant);
    if (grant?.connectedAt === before?.connectedAt) return false;
    this.#startAfresh();
    return true;
  }

  idle(): Promise<void> {
    return this.#changes.run(() => {});
  }

  /** Throws for a person who has not connected. A shared login is asked for only once the server wants one. */
  check(target: AccountTarget): void {
    if (this.user && !this.grant) throw this.#loginRequired(target, "has no account of yours");
  }

  /** The token goes as a bearer token, or in the place of `like`'s own secret, and only to that provider's hosts. */
  authorizer(target: AccountTarget, like?: Provider): Authorizer {
    const style = like && ["header", "query", "basic"].includes(like.settings.type) ? like.settings : BEARER;
    // MCP has an OAuth token sent in one way only.
    const credentialsFor = (grant: Grant): Credentials =>
      this.#credentialsOf(grant, grant.issuance && target.url ? BEARER : style);
    return {
      credentials: async () => credentialsFor((await this.#current(target)) as Grant),
      send: async (request, send) => {
        like?.checkHost(request.url);
        return this.#send(target, credentialsFor, request, send);
      },
    };
  }

  async #send<Response extends Answered>(
    target: AccountTarget,
    credentialsFor: (grant: Grant) => Credentials,
    request: Signable,
    send: (signed: Signable) => Promise<Response>,
  ): Promise<Response> {
    const sendWith = async (grant: Grant | undefined): Promise<Response> =>
      send(grant ? await signed(request, credentialsFor(grant)) : request);
    const grant = await this.#current(target);
    let response = await sendWith(grant);
    // A request that was refused with 401 was not carried out, so it can go again.
    if (response.status === 401 && grant?.refreshToken && grant !== this.#hopeless) {
      const renewed = await this.#refresh(target, grant);
      if (renewed) response = await sendWith(renewed);
      if (response.status === 401) this.#hopeless = renewed;
    }
    if (grant && !grant.issuance) await this.#answered(grant, response.status);
    if (response.status !== 401 && response.status !== 403) return response;

    const challenge = response.headers?.["www-authenticate"]?.toString();
    const lacksScope = /error="?insufficient_scope/.test(challenge ?? "");
    // With no account and no word of bearer tokens, it wants credentials of some other kind.
    if (!lacksScope && (response.status === 403 || (!grant && !/^bearer\b/i.test(challenge ?? "")))) return response;
    if (challenge) this.challenge = challenge;
    if (this.#loggedInAt.filter((at) => Date.now() - at < LOGIN_WINDOW_MS).length === MAX_LOGINS)
      throw new PosternError(
        "upstream_failed",
        `it still answers HTTP ${response.status} after ${MAX_LOGINS} logins, so no more are asked for`,
      );
    throw this.#loginRequired(
      target,
      lacksScope ? "needs more scopes" : grant ? "no longer takes its token" : "answered HTTP 401",
    );
  }

  async #current(target: AccountTarget): Promise<Grant | undefined> {
    // Stored first, so that every replica scrubs it by the time that it can be echoed.
    if (this.grant && !this.grant.issuance && !this.grant.standing) await this.#setStanding(this.grant, "sent");
    const { grant } = this;
    const current =
      grant?.refreshToken && Date.now() >= (grant.renewAt ?? Number.POSITIVE_INFINITY)
        ? await this.#refresh(target, grant)
        : grant;
    if (!current) this.check(target);
    return current;
  }

  /** The request has been made, so its answer must not be lost for want of the database. */
  #answered(grant: Grant, status: number): Promise<void> | undefined {
    const standing = status === 401 ? "refused" : status < 300 ? "sent" : grant.standing;
    if (standing === grant.standing) return undefined;
    this.used.note({ ...grant, standing });
    return this.#setStanding(grant, standing).catch(() => {});
  }

  #setStanding({ token }: Grant, standing: Grant["standing"]): Promise<void> {
    return this.#change(async () => {
      if (this.grant?.token === token && this.grant.standing !== standing)
        await this.#store({ ...this.grant, standing });
    });
  }

  #refresh(target: AccountTarget, stale: Grant): Promise<Grant | undefined> {
    // A late refusal of an older token must not stand in for the refresh of a newer one.
    if (this.grant !== stale) return Promise.resolve(this.grant);
    this.#refreshing ??= this.#change(async () => {
      if (this.grant === stale) await this.#store(await this.#hooks.refresh(target, stale));
      return this.grant;
    })
      .catch((error) =>
        Promise.reject(new PosternError("unavailable", `its token can't be refreshed: ${messageOf(error)}`)),
      )
      .finally(() => {
        this.#refreshing = undefined;
      });
    return this.#refreshing;
  }

  #change<Result>(change: () => Promise<Result>): Promise<Result> {
    return this.#changes.run(() => this.#hooks.alone(change));
  }

  #startAfresh(): void {
    this.challenge = undefined;
    this.loginAbandoned = false;
    this.#loggedInAt = this.grant?.issuance ? [...this.#loggedInAt, Date.now()].slice(-MAX_LOGINS) : [];
  }

  #store(grant: Grant | undefined): Promise<void> {
    return this.#hooks.save(grant, () => this.#hold(grant));
  }

  #hold(grant: Grant | undefined): void {
    this.grant = grant;
    if (grant?.issuance || grant?.standing) this.used.note(grant);
  }

  #credentialsOf(grant: Grant, style: ProviderSettings): Credentials {
    const credentials = credentialsOf(style, grant.token);
    this.used.note(grant, formsOf(credentials));
    return credentials;
  }

  #loginRequired(target: AccountTarget, why: string): LoginRequired {
    const { name } = target;
    if (!this.user)
      return new LoginRequired(
        `"${name}" ${why}, and needs a login. An administrator runs: postern servers login ${name}`,
      );
    const invitation = this.#hooks.invite(target);
    return new LoginRequired(`"${name}" ${why}. Connect at ${invitation.url} and then call again.`, invitation);
  }
}
