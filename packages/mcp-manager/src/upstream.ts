import { hash } from "node:crypto";
import {
  type Cancellation,
  formatDuration,
  type Logger,
  messageOf,
  OPERATOR,
  PosternError,
  type Principal,
  settlesWithin,
} from "@postern/core";
import { inheritedProxies } from "@postern/core/network";
import type { Accounts, AccountTarget, Providers } from "@postern/credentials";
import {
  type Caller,
  type Era,
  FEATURES,
  type Feature,
  LIST_KINDS,
  type Listing,
  type ListRead,
  LoginRequired,
  type Relayed,
  type Reply,
  type Secrets,
  secretsOf,
  type Watcher,
} from "@postern/mcp-wire";
import { authorizerFor } from "./authorizers.js";
import { CommonListsRefresh } from "./common-lists-refresh.js";
import type { Connection, Greeting } from "./connection.js";
import { Dialer } from "./dialer.js";
import { forward } from "./forward.js";
import { homeExposure, withoutHomeRoots } from "./home-guard.js";
import type { ChildLedger } from "./launchers/child-ledger.js";
import type { Launchers } from "./launchers.js";
import type { Limits } from "./limits.js";
import type { UpdateListener } from "./link.js";
import { LinkRouter } from "./link-router.js";
import { ServerLog } from "./server-log.js";
import type { ServerSettings } from "./server-settings.js";
import type { ServerVoiceHooks } from "./server-voice.js";
import { SessionExpired } from "./transports/http-refusal.js";
import { UpstreamLists } from "./upstream-lists.js";
import type { UpstreamState } from "./upstream-states.js";

export interface UpstreamContext {
  home: string;
  limits: Limits;
  logger: Logger;
  ledger: ChildLedger;
  /** What a server's `sandbox` setting may name. */
  launchers?: Launchers | undefined;
  providers: Providers;
  accounts: Accounts;
  /** What this gateway calls itself, so that it can refuse to be its own upstream. */
  instance: string;
  /** What the upstream offers, or its settings, changed. */
  onChange(): void;
}

export interface UpstreamStatus {
  state: UpstreamState;
  error: string | undefined;
  transport: string;
  isolation: "key" | "shared";
  greeting: Greeting | undefined;
  problems: string[];
}

/** One MCP server, supervised. Connections to it open as callers need them. */
export class Upstream {
  readonly id: string;
  /** Changes when its command or URL does. */
  readonly identity: string;
  /** What its accounts are held at. */
  readonly target: AccountTarget;
  readonly log: ServerLog;
  readonly secrets: Secrets;
  /** Only what needs no new connection may be changed here. */
  settings: ServerSettings;
  /** Set until the first attempt to connect has ended, or is found to be slow. */
  starting: Promise<void> | undefined;
  readonly #context: UpstreamContext;
  readonly #dialer: Dialer;
  readonly #lists: UpstreamLists;
  readonly #links: LinkRouter;
  readonly #commonRefresh: CommonListsRefresh;
  /** What the server last said of itself, in its newest era. */
  #greeting: Greeting | undefined;
  #poll: NodeJS.Timeout | undefined;

  constructor(id: string, settings: ServerSettings, context: UpstreamContext) {
    const { limits, logger, ledger, launchers, providers, accounts, instance } = context;
    this.id = id;
    this.identity = hash("sha256", JSON.stringify([settings.command, settings.args ?? [], settings.url]));
    this.settings = settings;
    this.target = { key: `server ${id} ${this.identity}`, name: id, url: settings.url, settings };
    const injected = providers.scrubberOf(settings.credential_provider_name);
    this.secrets = settings.url
      ? accounts.secretsAt(this.target, settings, injected)
      : secretsOf({ ...settings, env: { ...inheritedProxies(), ...settings.env } }, injected);
    this.log = new ServerLog(() => this.secrets.all);
    this.#context = context;
    this.#dialer = new Dialer({ id, settings, launchers, limits, log: this.log, ledger, instance });
    // Which resources there are depends on the account, and the one that lists for everyone is not theirs.
    const kinds = LIST_KINDS.filter((kind) => kind !== "resources" || !this.#perUser);
    this.#lists = new UpstreamLists({
      limits,
      log: this.log,
      kinds,
      onChange: context.onChange,
      onOwnChange: (feature) => this.#commonRefresh.suspect(feature),
    });
    this.#links = new LinkRouter({
      limits,
      settings,
      open: (...opening) => this.#open(...opening),
      onDown: (reason, owner) => {
        this.log.add("gateway", `Down${owner ? ` for "${owner.name}"` : ""}: ${reason}`);
        const fields = { server: id, key: owner?.name, cause: this.secrets.all.text(reason) };
        logger.warn(fields, "An upstream is down, and will be tried again");
      },
    });
    this.#commonRefresh = new CommonListsRefresh({
      read: () => this.#links.main.connect(),
      listing: () => this.listing,
      isConnected: (principalId) => this.#connectionsOf(principalId).length > 0,
    });
  }

  get listing(): Listing {
    return this.#lists.listing;
  }

  get ownListings(): ReadonlyMap<string, Listing> {
    return this.#lists.ownListings;
  }

  get status(): UpstreamStatus {
    const { supervised, isolation } = this.#links;
    const open = supervised.flatMap(({ current }) => current ?? []);
    const [state, error] = this.#stateWith(open);
    return {
      state,
      error: error && this.secrets.all.text(error),
      transport: this.#dialer.transport,
      isolation: this.settings.command ? (this.settings.isolation ?? "key") : isolation,
      greeting: open.length > 0 ? this.#greeting : undefined,
      problems: this.#lists.problems,
    };
  }

  /** `after` is the closing of the upstream that this one replaces. */
  start(after?: Promise<unknown>): void {
    if (this.settings.enabled === false) return;
    const { limits, logger } = this.#context;
    this.starting = Promise.resolve(after).then(async () => {
      const attempt = this.#links.main.connect();
      // Timers round, so the link's own clock has the last word.
      for (let wait = limits.connect_timeout; !(await settlesWithin(attempt, wait)); wait = 1) {
        if (!this.#links.main.isSlow) continue;
        logger.warn({ server: this.id }, "An upstream is slow to start, and is still being waited for");
        break;
      }
      this.starting = undefined;
    });
    this.#poll = setInterval(() => {
      this.#links.owned.closeUnused();
      for (const feature of FEATURES) this.#lists.refreshUnannounced(feature, this.#anyConnection);
    }, limits.health_interval).unref();
  }

  freshen(feature: Feature): Promise<unknown> {
    return Promise.all(this.pendingReads(feature, OPERATOR.id).map(({ done }) => done));
  }

  /** What to wait for before a feature's lists are current for a principal. */
  pendingReads(feature: Feature, principalId: string): ListRead[] {
    if (feature !== "tools") {
      const own = this.#connectionsOf(principalId);
      for (const connection of own.length > 0 ? own : [this.#anyConnection])
        this.#lists.refreshUnannounced(feature, connection);
      this.#commonRefresh.listedBy(principalId);
    }
    const reads = this.#lists.reading(feature, principalId);
    const { running } = this.#commonRefresh;
    return running && this.#connectionsOf(principalId).length === 0 ? [...reads, running] : reads;
  }

  async forward(request: Relayed, caller: Caller): Promise<Reply> {
    const { cancellation } = caller;
    try {
      this.#checkAccount(caller.principal);
      const second = this.#lists.onlySecondHas(request);
      if (second) return await forward(second, request, caller, this.#ask);
      for (;;) {
        const link = this.#links.ready(caller) ?? (await cancellation.race(this.#links.connect(caller)));
        const connection = link.current ?? (await cancellation.race(link.connect()));
        const clearance = connection.health.clearance();
        if (clearance) await connection.reserve(cancellation.race(clearance));
        // It had hung. Nothing has been sent, so the call can go to the process that takes its place.
        if (clearance && connection.closeReason) continue;
        try {
          return await forward(connection, request, caller, this.#ask);
        } catch (error) {
          if (!(error instanceof SessionExpired)) throw error;
          return await forward(await cancellation.race(link.renew(connection)), request, caller, this.#ask);
        }
      }
    } catch (thrown) {
      throw cancellation.reason ?? this.#explain(thrown, caller.principal);
    }
  }

  async watch(uri: string, watcher: Watcher, listener: UpdateListener): Promise<() => void> {
    try {
      this.#checkAccount(watcher.principal);
      const link = await this.#links.connect(watcher, true);
      const connection = await link.connect();
      return await link.watch(uri, listener).catch(async (error: unknown) => {
        if (!(error instanceof SessionExpired)) throw error;
        await link.renew(connection);
        return link.watch(uri, listener);
      });
    } catch (thrown) {
      throw this.#explain(thrown, watcher.principal);
    }
  }

  /** Ends the connections that one principal has to itself. */
  release(principalId: string): void {
    this.#links.owned.closeOf(principalId);
    this.#commonRefresh.forget(principalId);
  }

  /** Ends the connections that were made with one person's account. */
  releaseUser(user: string): void {
    this.#links.owned.closeOfUser(user);
  }

  async close(reason: string): Promise<void> {
    clearInterval(this.#poll);
    this.#commonRefresh.stop();
    await this.#links.close(reason);
  }

  get #perUser(): boolean {
    return this.settings.credentials === "per-user";
  }

  /** One from which a change in the lists can be learnt. */
  get #anyConnection(): Connection | undefined {
    return this.#links.supervised.find(({ current }) => current)?.current;
  }

  /** Those that a principal has to itself, and whose lists are its own. */
  #connectionsOf(principalId: string): Connection[] {
    return this.#links.owned.linksOf(principalId).flatMap(({ current }) => (current?.owner ? [current] : []));
  }

  #stateWith(open: readonly Connection[]): [UpstreamState, error?: string] {
    const { main } = this.#links;
    const silence = open.find(({ health }) => health.problem)?.health.problem;
    if (open.length > 0) return silence ? ["error", silence] : ["connected"];
    if (main.loginRequired) return ["needs_login", main.failure];
    if (main.isSlow) {
      const [slowAt, limit] = [this.#context.limits.connect_timeout, this.#context.limits.start_timeout].map(
        formatDuration,
      );
      const slow = `it is slow to start: no answer within ${slowAt} (limits.connect_timeout). It has ${limit} in all (limits.start_timeout)`;
      return main.failure ? ["error", `${slow}. Before that: ${main.failure}`] : ["connecting", slow];
    }
    if (main.failure) return ["error", main.failure];
    return [this.settings.enabled === false ? "disabled" : this.#poll ? "connecting" : "stopped"];
  }

  #secretsFor(principal: Principal): Secrets {
    return this.secrets.seenBy?.(principal) ?? this.secrets;
  }

  #checkAccount(principal: Principal): void {
    if (this.#perUser) this.#context.accounts.of(this.target, principal).check(this.target);
  }

  async #open(attempt: Cancellation, era?: Era, owner?: Principal): Promise<Connection> {
    const { home, logger } = this.#context;
    const exposure = homeExposure(this.settings, home);
    if (exposure) throw new PosternError("forbidden", exposure);
    const person = this.#perUser ? owner : undefined;
    const authorizer = authorizerFor(this.settings, this.target, this.#context, person);
    const connection = await this.#dialer
      .dial({ hooks: this.#hooksFor(person), authorizer }, attempt, era)
      .catch((error: unknown) => Promise.reject(owner && !person ? this.#withIsolationHint(error) : error));
    try {
      if (!era || (era === this.#greeting?.era && !person)) await this.#lists.load(connection, attempt);
      // A server that asks for roots as it starts must not get a caller's: it may take them as its permissions.
      else if (era === "legacy") await attempt.race(connection.health.roundTrip(attempt));
    } catch (error) {
      await connection.close(messageOf(error));
      throw error;
    }
    if (!era) {
      this.#greeting = connection.greeting;
      this.log.add("gateway", `Connected, speaking ${connection.greeting.version}`);
      logger.info({ server: this.id, tools: this.listing.tools.size }, "An upstream is connected");
    }
    if (!person) connection.owner = owner;
    connection.health.start();
    return connection;
  }

  /** A server that is running for one caller and won't start for another probably can't run twice. */
  #withIsolationHint(error: unknown): unknown {
    if (error instanceof LoginRequired || !this.#anyConnection) return error;
    const hint = 'Each caller gets a connection of its own. If this server can have only one, set isolation = "shared"';
    return new PosternError("unavailable", `${messageOf(error)}. ${hint}`);
  }

  /** `person` is set for a connection that uses their own account, from which nothing is listed. */
  #hooksFor(person: Principal | undefined): ServerVoiceHooks {
    const listsFor = (connection: Connection): Connection | undefined => {
      const hasOwnLists = !person && (connection.owner || connection.transport.isProcess);
      return hasOwnLists ? connection : (this.#links.main.current ?? (person ? undefined : connection));
    };
    return {
      listChanged: (feature, connection) => {
        const from = listsFor(connection);
        if (from) this.#lists.announce(feature, from);
        // Over HTTP, what is announced in one session has most likely changed for all.
        const main = this.#links.main.current;
        if (main && main !== from && !connection.transport.isProcess) this.#lists.refresh(feature, main);
      },
      missed: (connection) => listsFor(connection) === connection && this.#lists.refreshAnnounced(connection),
      stray: (session, method, params) => session.stray(method, this.#secretsFor(session.principal).all.json(params)),
      ask: this.#ask,
    };
  }

  readonly #ask: ServerVoiceHooks["ask"] = async (caller, method, params, withdrawn) => {
    const reply = await caller.ask(method, params, withdrawn);
    const guarded = method === "roots/list" && this.settings.command && !this.settings.allow_home;
    return guarded && reply.result ? { result: withoutHomeRoots(reply.result, this.#context.home) } : reply;
  };

  /** Turns what a transport says of "it" into a message for a caller. */
  #explain(thrown: unknown, principal: Principal): PosternError {
    if (thrown instanceof LoginRequired) return thrown;
    const error = PosternError.from(thrown);
    const cause = this.#secretsFor(principal).all.text(error.message);
    const server = `The server "${this.id}"`;
    const messages: Partial<Record<PosternError["code"], string>> = {
      unavailable: `${server} is unavailable, so nothing was sent to it: ${cause}`,
      outcome_unknown: `${server} was lost during the call (${cause}). Its outcome is unknown, and it was not sent again.`,
      upstream_failed: `${server} failed: ${cause}`,
    };
    return new PosternError(error.code, messages[error.code] ?? cause, error);
  }
}
