import { messageOf, PosternError, Serial } from "@postern/core";
import { type Invitation, LoginRequired } from "@postern/mcp-wire";
import type { Provider } from "../provider.js";
import type { ProviderSettings } from "../provider-settings.js";
import {
  type Authorizer,
  type Credentials,
  credentialsOf,
  formsOf,
  type ResponseHead,
  type Signable,
  signed,
} from "../signing.js";
import type { Grant } from "./account-store.js";
import { hasExpired } from "./grant-expiry.js";
import type { AccountTarget } from "./target.js";

/** What an account needs of the `Accounts` that it belongs to. */
export interface AccountHooks {
  /** Runs `change` under the account's lock, shared by all replicas, after loading the latest grant. */
  withLock<Result>(change: () => Promise<Result>): Promise<Result>;
  /** Calls `onStored` as soon as the grant is stored. */
  save(grant: Grant | undefined, onStored: () => void): Promise<void>;
  refresh(target: AccountTarget, grant: Grant): Promise<Grant | undefined>;
  invite(target: AccountTarget): Invitation;
  onGrantChanged(): void;
  /** A grant with no refresh token has been deleted, having expired. */
  onExpired(target: AccountTarget): Promise<void>;
  /** A token has been sent, in these encodings, and so must be scrubbed from now on. */
  onTokenUsed(grant: Grant, forms?: readonly string[]): void;
}

/** An account, as it adds its token to requests. */
interface AccountAuthorizer extends Authorizer {
  readonly user: string;
  /** For a request that did not go through `send`: refreshes a token that was refused. Never rejects. */
  noteResponse(value: string, status: number): Promise<void>;
}

const BEARER: ProviderSettings = { type: "bearer" };
const MAX_LOGINS = 3;
const LOGIN_WINDOW_MS = 600_000;

/** One person's account at one target or, for the user "", the login that all its callers share. */
export class Account {
  readonly user: string;
  grant: Grant | undefined;
  /** The `WWW-Authenticate` header of the last refusal. A new login clears it. */
  challenge: string | undefined;
  /** Whether the account's last login was begun and not finished. */
  loginAbandoned = false;
  /** Why the grant could not be refreshed at the last try. It is kept, since a later try may work. */
  refreshFailure: string | undefined;
  readonly #hooks: AccountHooks;
  /** Serialises changes, as a refresh token may be single-use. Each new grant is stored before it is used. */
  readonly #changes = new Serial();
  #refreshing: Promise<Grant | undefined> | undefined;
  /** A grant that got 401 just after a refresh, so that refreshing it again is no use. */
  #refusedAfterRefresh: Grant | undefined;
  /** The grant with which the last request got 401. */
  #refused: Grant | undefined;
  #loggedInAt: number[] = [];

  constructor(user: string, hooks: AccountHooks) {
    this.user = user;
    this.#hooks = hooks;
  }

  /** Why the grant did not work when it was last used. */
  get failure(): string | undefined {
    const { grant } = this;
    const isRefused = grant && (grant.standing === "refused" || grant === this.#refused);
    return this.refreshFailure ?? (isRefused ? "its token was refused, so it has to be connected again" : undefined);
  }

  /** Resolves with the grant that was replaced. */
  replace(grant: Grant | undefined): Promise<Grant | undefined> {
    return this.#change(async () => {
      const before = this.grant;
      await this.#store(grant);
      this.#resetLoginState();
      return before;
    });
  }

  /** Applies a grant read from the database. True if the account was connected or revoked, not just refreshed. */
  applyStored(grant: Grant | undefined): boolean {
    const before = this.grant;
    if (JSON.stringify(grant) !== JSON.stringify(before)) this.#setGrant(grant);
    if (grant?.connectedAt === before?.connectedAt) return false;
    this.#resetLoginState();
    return true;
  }

  /** Deletes the grant if it has expired with no refresh token. True if it did. */
  dropExpired(target: AccountTarget): Promise<boolean> {
    return this.#change(async () => {
      if (!hasExpired(this.grant)) return false;
      await this.#store(undefined);
      await this.#hooks.onExpired(target);
      return true;
    });
  }

  idle(): Promise<void> {
    return this.#changes.run(() => {});
  }

  /** Throws if a person has not connected. A shared login passes: it is requested only after the server refuses. */
  check(target: AccountTarget): void {
    if (this.user && !this.grant) throw this.#loginRequired(target, "has no account of yours");
  }

  /** Sends the token as a bearer token or, given `provider`, the way that provider does and only to its hosts. */
  authorizer(target: AccountTarget, provider?: Provider): AccountAuthorizer {
    const style =
      provider && ["header", "query", "basic"].includes(provider.settings.type) ? provider.settings : BEARER;
    // MCP requires an OAuth token to be sent as a bearer token.
    const credentialsFor = (grant: Grant): Credentials =>
      this.#credentialsOf(grant, grant.issuance && target.url ? BEARER : style);
    return {
      user: this.user,
      noteResponse: async (value, status) => {
        const { grant } = this;
        if (grant?.token !== value) return;
        if (!grant.issuance) await this.#noteResponse(grant, status);
        else if (status < 300) this.#refusedAfterRefresh = undefined;
        else if (status === 401 && grant.refreshToken && grant !== this.#refusedAfterRefresh)
          // The new token counts as refused until it is accepted, so that refusals can't cause endless refreshes.
          this.#refusedAfterRefresh = await this.#refresh(target, grant).catch(() => undefined);
      },
      credentials: async () => credentialsFor((await this.#current(target)) as Grant),
      send: async (request, send) => {
        provider?.checkHost(request.url);
        return this.#send(target, credentialsFor, request, send);
      },
    };
  }

  async #send<Response extends ResponseHead>(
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
    if (response.status === 401 && grant?.refreshToken && grant !== this.#refusedAfterRefresh) {
      const renewed = await this.#refresh(target, grant);
      if (renewed) response = await sendWith(renewed);
      if (response.status === 401) this.#refusedAfterRefresh = renewed;
    }
    if (grant && !grant.issuance) await this.#noteResponse(grant, response.status);
    this.#refused = response.status === 401 && grant?.connectedAt === this.grant?.connectedAt ? this.grant : undefined;
    if (response.status !== 401 && response.status !== 403) return response;

    const challenge = response.headers?.["www-authenticate"]?.toString();
    const lacksScope = /error="?insufficient_scope/.test(challenge ?? "");
    // A 401 without a Bearer challenge, when there is no account, asks for some other kind of credential.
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
    // Mark a personal token as sent before sending it, so that every replica scrubs it by the time it can be echoed.
    if (this.grant && !this.grant.issuance && !this.grant.standing) await this.#setStanding(this.grant, "sent");
    if (hasExpired(this.grant)) await this.dropExpired(target);
    const { grant } = this;
    const current =
      grant?.refreshToken && Date.now() >= (grant.renewAt ?? Number.POSITIVE_INFINITY)
        ? await this.#refresh(target, grant)
        : grant;
    if (!current) this.check(target);
    return current;
  }

  /** Records whether a personal token was accepted. A database error is ignored, so that the response is not lost. */
  #noteResponse(grant: Grant, status: number): Promise<void> | undefined {
    const standing = status === 401 ? "refused" : status < 300 ? "sent" : grant.standing;
    if (standing === grant.standing) return undefined;
    this.#hooks.onTokenUsed({ ...grant, standing });
    return this.#setStanding(grant, standing).catch(() => {});
  }

  #setStanding({ token }: Grant, standing: Grant["standing"]): Promise<void> {
    return this.#change(async () => {
      if (this.grant?.token === token && this.grant.standing !== standing)
        await this.#store({ ...this.grant, standing });
    });
  }

  #refresh(target: AccountTarget, stale: Grant): Promise<Grant | undefined> {
    // A late 401 for an older token must not trigger a refresh of the newer one.
    if (this.grant !== stale) return Promise.resolve(this.grant);
    this.#refreshing ??= this.#change(async () => {
      if (this.grant === stale) await this.#store(await this.#hooks.refresh(target, stale));
      return this.grant;
    })
      .catch((error) => {
        this.refreshFailure = `its token can't be refreshed: ${messageOf(error)}`;
        throw new PosternError("unavailable", this.refreshFailure);
      })
      .finally(() => {
        this.#refreshing = undefined;
      });
    return this.#refreshing;
  }

  #change<Result>(change: () => Promise<Result>): Promise<Result> {
    return this.#changes.run(() => this.#hooks.withLock(change));
  }

  #resetLoginState(): void {
    this.challenge = undefined;
    this.loginAbandoned = false;
    this.#loggedInAt = this.grant?.issuance ? [...this.#loggedInAt, Date.now()].slice(-MAX_LOGINS) : [];
  }

  #store(grant: Grant | undefined): Promise<void> {
    return this.#hooks.save(grant, () => this.#setGrant(grant));
  }

  #setGrant(grant: Grant | undefined): void {
    this.grant = grant;
    this.refreshFailure = undefined;
    this.#hooks.onGrantChanged();
    if (grant?.issuance || grant?.standing) this.#hooks.onTokenUsed(grant);
  }

  #credentialsOf(grant: Grant, style: ProviderSettings): Credentials {
    const credentials = credentialsOf(style, grant.token);
    this.#hooks.onTokenUsed(grant, formsOf(credentials));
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
