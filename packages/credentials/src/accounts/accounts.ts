import { randomUUID } from "node:crypto";
import { type Auditor, hasScope, messageOf, PosternError, type Principal, suggest } from "@postern/core";
import { type BackendSettings, type Invitation, LoginRequired, type Scrubber, type Secrets } from "@postern/mcp-wire";
import { type Mirror, type Store, Tickets } from "@postern/store";
import type { Limits } from "../limits.js";
import type { Vault } from "../vault.js";
import { Account } from "./account.js";
import { AccountStore, type Grant } from "./account-store.js";
import type { Resolver } from "./address-guard.js";
import { Holdings } from "./holdings.js";
import type { OAuthClient } from "./oauth-client.js";
import { type AccountTarget, formerTarget } from "./target.js";

export interface AccountsOptions {
  store: Store;
  vault: Vault;
  audit: Auditor;
  limits: Limits;
  resolver?: Resolver | undefined;
  /** All that accounts can now be held at. */
  targets(): AccountTarget[];
  /** Whether a principal is granted anything of a target. */
  isGranted(target: AccountTarget, principal: Principal): boolean;
  /** Where an issuer sends a browser back to. */
  callbackUrl(): string;
  /** The page at which a ticket is used. */
  linkFor(ticket: string): string;
  /** An account was connected or revoked. A refresh is no change. */
  onChange(target: AccountTarget, user: string): unknown;
}

/** What a link stands for. */
export interface Ticket {
  target: AccountTarget;
  user: string;
}

/** The accounts that people, and the gateway itself, hold at upstreams and toolkits. */
export class Accounts {
  readonly links: Tickets<Ticket>;
  readonly #options: AccountsOptions;
  readonly #stored: AccountStore;
  readonly #mirror: Mirror;
  readonly #byTarget = new Map<string, Holdings>();
  readonly #invited = new WeakMap<Account, Pick<Invitation, "id" | "connected"> & { ticket: string; settle(): void }>();
  #isOpen = false;

  static async open(options: AccountsOptions): Promise<Accounts> {
    const accounts = new Accounts(options, await AccountStore.open(options.store, options.vault));
    await accounts.#mirror.reload();
    accounts.#isOpen = true;
    return accounts;
  }

  private constructor(options: AccountsOptions, stored: AccountStore) {
    this.#options = options;
    this.#stored = stored;
    this.links = new Tickets(options.limits, options.store.peers);
    this.#mirror = options.store.mirror(["accounts"], (users) => this.#load(users));
  }

  /** To a principal, one at which it has neither a grant nor an account looks like none. */
  target(name: string, principal?: Principal): AccountTarget {
    return this.#find(name, this.#options.targets(), principal);
  }

  /** Like `target`, but it may be one that is gone and has left accounts. */
  targetOrFormer(name: string, principal?: Principal): AccountTarget {
    return this.#find(name, [...this.#options.targets(), ...this.#former()], principal);
  }

  shared({ key }: AccountTarget): Account {
    return this.#account(key, "");
  }

  /** The account of the person behind a principal, connected or not. */
  of({ key, name }: AccountTarget, principal: Principal): Account {
    if (principal.user) return this.#account(key, principal.user);
    throw new LoginRequired(
      `"${name}" is used with each person's own account, and "${principal.name}" is no person's. Use a key made with --user.`,
    );
  }

  /** Those that are connected. One is not `inUse` if its target is gone, or has another address now. */
  list(): { target: AccountTarget; user: string; grant: Grant; inUse: boolean }[] {
    const at = (targets: AccountTarget[], inUse: boolean): ReturnType<Accounts["list"]> =>
      targets.flatMap((target) =>
        [...this.#holdings(target.key).accounts.values()].flatMap(({ user, grant }) =>
          grant ? [{ target, user, grant, inUse }] : [],
        ),
      );
    return [...at(this.#options.targets(), true), ...at(this.#former(), false)];
  }

  /** For logs: scrubs all the tokens that have gone to a target. */
  scrubberOf({ key }: AccountTarget): () => Scrubber {
    return this.#holdings(key).all;
  }

  /** Like `secretsOf`, with the tokens that have gone to a target. */
  secretsAt({ key }: AccountTarget, settings: BackendSettings, injected?: () => Scrubber): Secrets {
    return this.#holdings(key).secrets(settings, injected);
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
    const failed = (error: unknown): never => {
      throw new PosternError("upstream_failed", `Can't log in to "${target.name}": ${messageOf(error).slice(0, 1000)}`);
    };
    const { challenge, grant, loginAbandoned } = account;
    // An issuer that has forgotten our client tells only the browser, which then never comes back.
    const past = { challenge, heldScope: grant?.scope, registerAgain: loginAbandoned };
    const login = await (await this.#oauth()).begin(target, past, state).catch(failed);
    account.loginAbandoned = true;
    return {
      url: login.url,
      finish: async (query) => this.#replace({ target, user }, await login.finish(query).catch(failed)),
    };
  }

  /** Stores a personal token. */
  connect(ticket: Ticket, token: string): Promise<void> {
    if (/^[ -~]{1,16384}$/.test(token.trim()))
      return this.#replace(ticket, { token: token.trim(), connectedAt: Date.now() });
    throw new PosternError("invalid_input", "A token is one line of ASCII text.");
  }

  /** Deletes what they hold under a target's name, at its former addresses too. */
  async revoke({ target: { name }, user }: Ticket): Promise<void> {
    const held = this.list().filter((each) => each.target.name === name && each.user === user);
    if (held.length === 0)
      throw new PosternError("not_found", `"${name}" has no ${user ? `account of "${user}"` : "login"}.`);
    for (const { target, inUse } of held) {
      await this.#replace({ target, user }, undefined);
      if (!inUse && this.#holdings(target.key).isEmpty) await this.#stored.forgetClients(target.key);
    }
  }

  /** Deletes all that is held at a target that has been removed. */
  async forget({ key }: AccountTarget): Promise<void> {
    await Promise.all(
      [...this.#holdings(key).accounts.values()].map((account) => account.grant && account.replace(undefined)),
    );
    await this.#stored.forget(key);
  }

  /** A refresh under way has spent the old token, so it is left to store the new one. */
  async close(): Promise<void> {
    await Promise.all(
      [...this.#byTarget.values()].flatMap(({ accounts }) => [...accounts.values()].map((account) => account.idle())),
    );
  }

  async #replace({ target, user }: Ticket, grant: Grant | undefined): Promise<void> {
    const { audit, targets } = this.#options;
    if (grant && !targets().some(({ key }) => key === target.key))
      throw new PosternError("not_found", `"${target.name}" has been changed or removed meanwhile.`);
    const account = this.#account(target.key, user);
    await account.replace(grant);
    const detail = user ? `the account of ${user}` : "the shared login";
    await audit.record({
      category: "auth",
      name: grant ? "connect" : "disconnect",
      server: target.name,
      principal: undefined,
      via: "rest",
      status: "ok",
      detail,
    });
    await this.#changed(target, account);
  }

  async #load(users: readonly string[] | undefined): Promise<void> {
    const rows = await this.#stored.grants(users);
    const grants = new Map(rows.map(({ target, user, grant }) => [this.#account(target, user), grant]));
    for (const [key, { accounts }] of this.#byTarget) {
      for (const account of users?.flatMap((user) => accounts.get(user) ?? []) ?? accounts.values()) {
        const isNew = account.adopt(grants.get(account)) && this.#isOpen;
        const target = isNew && this.#options.targets().find((each) => each.key === key);
        // A connection that can't be made again says so in its server's status.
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

  /** The SDK's client is loaded on first use. */
  async #oauth(): Promise<OAuthClient> {
    const { OAuthClient } = await import("./oauth-client.js");
    return new OAuthClient({ ...this.#options, stored: this.#stored });
  }

  #find(name: string, among: AccountTarget[], principal: Principal | undefined): AccountTarget {
    const targets = among.filter((each) => !principal || this.#knows(principal, each));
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

  /** Their accounts are never deleted unasked: a server may be out of the file for a day, or out of one replica's only. */
  #former(): AccountTarget[] {
    const current = new Set(this.#options.targets().map(({ key }) => key));
    return [...this.#byTarget].flatMap(([key, { isEmpty }]) =>
      isEmpty || current.has(key) ? [] : [formerTarget(key)],
    );
  }

  #knows(principal: Principal, target: AccountTarget): boolean {
    if (hasScope(principal, "admin") || this.#options.isGranted(target, principal)) return true;
    return Boolean(principal.user && this.#holdings(target.key).accounts.get(principal.user)?.grant);
  }

  #holdings(key: string): Holdings {
    const holdings = this.#byTarget.get(key) ?? new Holdings();
    this.#byTarget.set(key, holdings);
    return holdings;
  }

  #account(key: string, user: string): Account {
    const holdings = this.#holdings(key);
    let account = holdings.accounts.get(user);
    if (account) return account;
    account = new Account(user, {
      alone: (change) =>
        this.#options.store.locks.with(`account ${key} ${user}`, async () => {
          await this.#mirror.current();
          return change();
        }),
      // In the mirror's turn, or a load that began before could bring back a refresh token that is spent.
      save: (grant, hold) => this.#mirror.run(() => this.#stored.saveGrant(key, user, grant).then(hold)),
      refresh: async (target, grant) => (await this.#oauth()).refresh(target, grant),
      invite: (target) => this.invite(target, user),
      onSecret: holdings.onSecret,
    });
    holdings.accounts.set(user, account);
    return account;
  }
}
