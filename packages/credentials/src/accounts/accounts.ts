import { randomUUID } from "node:crypto";
import { type Auditor, hasScope, messageOf, PosternError, type Principal, suggest } from "@postern/core";
import type { Resolver } from "@postern/core/network";
import { type BackendSettings, type Invitation, LoginRequired, type Scrubber, type Secrets } from "@postern/mcp-wire";
import { type Store, type TableWatcher, Tickets } from "@postern/store";
import type { Limits } from "../limits.js";
import type { Vault } from "../vault.js";
import { Account } from "./account.js";
import { AccountStore, type Grant } from "./account-store.js";
import { ExpiryWatch, hasExpired } from "./grant-expiry.js";
import type { OAuthClient } from "./oauth-client.js";
import { type AccountTarget, formerTarget } from "./target.js";
import { UsedTokens } from "./used-tokens.js";

export interface AccountsOptions {
  store: Store;
  vault: Vault;
  audit: Auditor;
  limits: Limits;
  resolver?: Resolver | undefined;
  /** The upstreams and toolkits at which accounts can be held at present. */
  targets(): AccountTarget[];
  /** Whether a principal is granted anything of a target. */
  isGranted(target: AccountTarget, principal: Principal): boolean;
  /** Where an issuer sends a browser back to. */
  callbackUrl(): string;
  /** The page at which a ticket is used. */
  linkFor(ticket: string): string;
  /** Called when an account is connected or revoked, but not when its token is refreshed. */
  onChange(target: AccountTarget, user: string): unknown;
}

/** Whose account, at which target: what a connection link stands for. */
export interface Ticket {
  target: AccountTarget;
  user: string;
}

/** The accounts at one target, by user, and the tokens that they have sent there. */
interface TargetAccounts {
  accounts: Map<string, Account>;
  tokens: UsedTokens;
}

const hasGrants = ({ accounts }: TargetAccounts): boolean => [...accounts.values()].some(({ grant }) => grant);

/** The accounts that people, and the gateway itself, hold at upstreams and toolkits. */
export class Accounts {
  readonly links: Tickets<Ticket>;
  readonly #options: AccountsOptions;
  readonly #stored: AccountStore;
  readonly #watcher: TableWatcher;
  readonly #byTarget = new Map<string, TargetAccounts>();
  readonly #invited = new WeakMap<Account, Pick<Invitation, "id" | "connected"> & { ticket: string; settle(): void }>();
  readonly #expiries = new ExpiryWatch<Account>();
  #isOpen = false;

  static async open(options: AccountsOptions): Promise<Accounts> {
    const accounts = new Accounts(options, await AccountStore.open(options.store, options.vault));
    await accounts.#watcher.reload();
    accounts.#isOpen = true;
    return accounts;
  }

  private constructor(options: AccountsOptions, stored: AccountStore) {
    this.#options = options;
    this.#stored = stored;
    this.links = new Tickets(options.limits, options.store.peers);
    this.#watcher = options.store.watch(["accounts"], (users) => this.#syncGrants(users));
  }

  /** Finds a target by name. Reports it as not found if `principal` has neither tools nor an account there. */
  target(name: string, principal?: Principal): AccountTarget {
    return this.#find(name, this.#options.targets(), principal);
  }

  /** Like `target`, but also finds a target that was removed and still has accounts. */
  targetOrFormer(name: string, principal?: Principal): AccountTarget {
    return this.#find(name, [...this.#options.targets(), ...this.#former()], principal);
  }

  /** The targets at which a principal may connect a person's own account. */
  personalTargets(principal: Principal): AccountTarget[] {
    return this.#options
      .targets()
      .filter((target) => target.settings.credentials === "per-user" && this.#isVisibleTo(principal, target));
  }

  /** The gateway's own login at a target, which all of its callers share. */
  shared({ key }: AccountTarget): Account {
    return this.#account(key, "");
  }

  /** The account of the person behind a principal, connected or not. */
  of({ key, name }: AccountTarget, principal: Principal): Account {
    if (principal.user) return this.#account(key, principal.user);
    throw new LoginRequired(
      `"${name}" is used with each person's own account, and "${principal.name}" is no person's. Use a key that stands for a person. On a command line, make one with --user.`,
    );
  }

  /** The connected accounts. One is not `inUse` if its target was removed, or its address has changed. */
  list(): { target: AccountTarget; user: string; grant: Grant; inUse: boolean; error: string | undefined }[] {
    const at = (targets: AccountTarget[], inUse: boolean): ReturnType<Accounts["list"]> =>
      targets.flatMap((target) =>
        [...this.#accountsAt(target.key).accounts.values()].flatMap(({ user, grant, failure: error }) =>
          grant && !hasExpired(grant) ? [{ target, user, grant, inUse, error }] : [],
        ),
      );
    return [...at(this.#options.targets(), true), ...at(this.#former(), false)];
  }

  /** For logs: scrubs all the tokens that have gone to a target. */
  scrubberOf({ key }: AccountTarget): () => Scrubber {
    return this.#accountsAt(key).tokens.forLogs;
  }

  /** Like `secretsOf`, with the tokens that have gone to a target. */
  secretsAt({ key }: AccountTarget, settings: BackendSettings, injected?: () => Scrubber): Secrets {
    return this.#accountsAt(key).tokens.secrets(settings, injected);
  }

  /** The link at which a person connects. It stays the same until it is used or expires. */
  invite(target: AccountTarget, user: string): Invitation {
    const account = this.#account(target.key, user);
    let invited = this.#invited.get(account);
    if (!invited) {
      let settle = (): void => {};
      const connected = new Promise<void>((resolve) => (settle = resolve));
      invited = { id: randomUUID(), ticket: "", connected, settle };
      this.#invited.set(account, invited);
    }
    if (!this.links.peek(invited.ticket)) invited.ticket = this.links.issue({ target, user });
    return {
      id: invited.id,
      url: this.#options.linkFor(invited.ticket),
      connected: invited.connected,
      waitMs: this.#options.limits.approval_wait,
    };
  }

  /** Begins an OAuth login, whose `finish` stores the account. */
  async login(
    { target, user }: Ticket,
    state: string,
  ): Promise<{ url: string; finish(query: URLSearchParams): Promise<void> }> {
    const account = this.#account(target.key, user);
    const failed = async (error: unknown): Promise<never> => {
      const cause = messageOf(error).slice(0, 1000);
      await this.#record("connect", { target, user }, cause);
      throw new PosternError("upstream_failed", `Can't log in to "${target.name}": ${cause}`);
    };
    const { challenge, grant, loginAbandoned } = account;
    // Register again after an abandoned login: an issuer that has forgotten our client tells only the browser.
    const history = { challenge, held: grant, registerAgain: loginAbandoned };
    const login = await (await this.#oauth()).begin(target, history, state).catch(failed);
    account.loginAbandoned = true;
    return {
      url: login.url,
      finish: async (query) => void (await this.#replace({ target, user }, await login.finish(query).catch(failed))),
    };
  }

  /** Stores a personal token. */
  connect(ticket: Ticket, token: string): Promise<unknown> {
    if (/^[ -~]{1,16384}$/.test(token.trim()))
      return this.#replace(ticket, { token: token.trim(), connectedAt: Date.now() });
    throw new PosternError("invalid_input", "A token is one line of ASCII text.");
  }

  /** Deletes a user's account at the target of that name, and any at its former addresses. Gives warnings. */
  async revoke({ target: { name }, user }: Ticket): Promise<string[]> {
    const held = this.list().filter((each) => each.target.name === name && each.user === user);
    if (held.length === 0)
      throw new PosternError("not_found", `"${name}" has no ${user ? `account of "${user}"` : "login"}.`);
    const deleted: [AccountTarget, Grant | undefined][] = [];
    for (const { target, inUse } of held) {
      deleted.push([target, await this.#replace({ target, user }, undefined)]);
      if (!inUse && !hasGrants(this.#accountsAt(target.key))) await this.#stored.forgetClients(target.key);
    }
    return (await Promise.all(deleted.map(([target, grant]) => this.#revokeAtIssuer({ target, user }, grant)))).flat();
  }

  /** Deletes all that is held at a target that has been removed. */
  async forget(target: AccountTarget): Promise<void> {
    const held = [...this.#accountsAt(target.key).accounts.values()].filter(({ grant }) => grant);
    const deleted = await Promise.all(held.map((account) => account.replace(undefined)));
    await this.#stored.forget(target.key);
    await Promise.all(held.map(({ user }, at) => this.#revokeAtIssuer({ target, user }, deleted[at])));
  }

  /** Waits for refreshes in flight: each has spent its old refresh token, and must store the new one. */
  async close(): Promise<void> {
    this.#expiries.stop();
    await Promise.all(
      [...this.#byTarget.values()].flatMap(({ accounts }) => [...accounts.values()].map((account) => account.idle())),
    );
  }

  /** Resolves with the grant that was replaced. */
  async #replace({ target, user }: Ticket, grant: Grant | undefined): Promise<Grant | undefined> {
    if (grant && !this.#options.targets().some(({ key }) => key === target.key))
      throw new PosternError("not_found", `"${target.name}" has been changed or removed meanwhile.`);
    const account = this.#account(target.key, user);
    const before = await account.replace(grant);
    await this.#record(grant ? "connect" : "disconnect", { target, user });
    await this.#changed(target, account);
    return before;
  }

  /** Undefined if the issuer has refused the grant for good. The audit log then has the reason. */
  async #refresh(ticket: Ticket, grant: Grant): Promise<Grant | undefined> {
    const outcome = await (await this.#oauth()).refresh(ticket.target, grant);
    if (!("ended" in outcome)) return outcome;
    await this.#record("disconnect", ticket, `the refresh step failed: ${outcome.ended}`);
    return undefined;
  }

  /** Ends an expired login that nobody is using, so that its server shows that it needs another. */
  async #expire(key: string, user: string): Promise<void> {
    const target = this.#options.targets().find((each) => each.key === key);
    const wasDropped = await this.#account(key, user).dropExpired(target ?? formerTarget(key));
    if (wasDropped && target && !user) await this.#options.onChange(target, user);
  }

  /** Revokes a deleted OAuth grant. A failure is audited, and returned as a warning. */
  async #revokeAtIssuer(ticket: Ticket, grant: Grant | undefined): Promise<string[]> {
    const warning = grant?.issuance && (await (await this.#oauth()).revoke(ticket.target, grant, grant.issuance));
    if (!warning) return [];
    await this.#record("revoke", ticket, warning);
    return [warning];
  }

  async #record(name: string, { target, user }: Ticket, failure?: string): Promise<void> {
    const whose = user ? `the account of ${user}` : "the shared login";
    await this.#options.audit.record({
      category: "auth",
      name,
      server: target.name,
      principal: undefined,
      via: "rest",
      status: failure ? "error" : "ok",
      detail: failure ? `${whose}: ${failure}` : whose,
    });
  }

  async #syncGrants(users: readonly string[] | undefined): Promise<void> {
    const rows = await this.#stored.grants(users);
    const grants = new Map(rows.map(({ target, user, grant }) => [this.#account(target, user), grant]));
    for (const [key, { accounts }] of this.#byTarget) {
      for (const account of users?.flatMap((user) => accounts.get(user) ?? []) ?? accounts.values()) {
        const isNew = account.applyStored(grants.get(account)) && this.#isOpen;
        const target = isNew && this.#options.targets().find((each) => each.key === key);
        // A failure to reconnect shows in the server's status.
        if (target) this.#changed(target, account).catch(() => {});
      }
    }
  }

  async #changed(target: AccountTarget, account: Account): Promise<void> {
    await this.#options.onChange(target, account.user);
    const invited = this.#invited.get(account);
    this.#invited.delete(account);
    this.links.take(invited?.ticket ?? "");
    invited?.settle();
  }

  /** The OAuth client is loaded on first use. */
  async #oauth(): Promise<OAuthClient> {
    const { OAuthClient } = await import("./oauth-client.js");
    return new OAuthClient({ ...this.#options, stored: this.#stored });
  }

  #find(name: string, candidates: AccountTarget[], principal: Principal | undefined): AccountTarget {
    const targets = candidates.filter((each) => !principal || this.#isVisibleTo(principal, each));
    const target = targets.find((each) => each.name === name) ?? targets.find((each) => each.name === `@${name}`);
    if (target) return target;
    throw new PosternError(
      "not_found",
      `There is nothing called "${name}" to log in to.${suggest(
        name,
        targets.map((each) => each.name),
      )}`,
    );
  }

  /**
   * Targets that were removed but still have accounts. Those are never deleted automatically: a server may be missing
   * from the config only for a while, or only on one replica.
   */
  #former(): AccountTarget[] {
    const current = new Set(this.#options.targets().map(({ key }) => key));
    return [...this.#byTarget].flatMap(([key, held]) =>
      !hasGrants(held) || current.has(key) ? [] : [formerTarget(key)],
    );
  }

  #isVisibleTo(principal: Principal, target: AccountTarget): boolean {
    if (hasScope(principal, "admin") || this.#options.isGranted(target, principal)) return true;
    return Boolean(principal.user && this.#accountsAt(target.key).accounts.get(principal.user)?.grant);
  }

  #accountsAt(key: string): TargetAccounts {
    const held = this.#byTarget.get(key) ?? { accounts: new Map(), tokens: new UsedTokens() };
    this.#byTarget.set(key, held);
    return held;
  }

  #account(key: string, user: string): Account {
    const held = this.#accountsAt(key);
    let account = held.accounts.get(user);
    if (account) return account;
    account = new Account(user, {
      withLock: (change) =>
        this.#options.store.locks.with(`account ${key} ${user}`, async () => {
          await this.#watcher.current();
          return change();
        }),
      // Inside `run`, or a load that began earlier could bring back a refresh token that is spent.
      save: (grant, onStored) => this.#watcher.run(() => this.#stored.saveGrant(key, user, grant).then(onStored)),
      refresh: (target, grant) => this.#refresh({ target, user }, grant),
      invite: (target) => this.invite(target, user),
      // After a database error it is tried again at the next check.
      onGrantChanged: () =>
        this.#expiries.update(this.#account(key, user), () => this.#expire(key, user).catch(() => {})),
      onExpired: (target) =>
        this.#record("disconnect", { target, user }, "it has expired, and the issuer gave no refresh token"),
      onTokenUsed: (grant, forms) => held.tokens.add(user, grant, forms),
    });
    held.accounts.set(user, account);
    return account;
  }
}
