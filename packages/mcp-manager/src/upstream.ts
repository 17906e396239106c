import { hash } from "node:crypto";
import { type Cancellation, type Limits, type Logger, messageOf, PosternError, type Principal } from "@postern/core";
import {
  type Accounts,
  LoginRequired,
  type Providers,
  type Secrets,
  secretsOf,
  type Target,
} from "@postern/credentials";
import {
  type Caller,
  type Era,
  FEATURES,
  type Feature,
  type Json,
  type JsonObject,
  LIST_KINDS,
  type Listing,
  type Relayed,
  type Reply,
} from "@postern/mcp-wire";
import { authorizerFor } from "./authorizers.js";
import type { Connection, Greeting } from "./connection.js";
import { Dialer } from "./dialer.js";
import { forward } from "./forward.js";
import { roundTrip, watchHealth } from "./health.js";
import { homeExposure, withoutHomeRoots } from "./home-guard.js";
import type { Link, UpdateListener } from "./link.js";
import { LinkRouter } from "./link-router.js";
import { ServerLog } from "./server-log.js";
import type { ServerSettings } from "./server-settings.js";
import type { ServerVoiceHooks } from "./server-voice.js";
import type { ChildLedger } from "./transports/child-ledger.js";
import { SessionExpired } from "./transports/http-refusal.js";
import { UpstreamLists } from "./upstream-lists.js";
import type { UpstreamState } from "./upstream-states.js";

export interface UpstreamContext {
  home: string;
  limits: Limits;
  logger: Logger;
  ledger: ChildLedger;
  providers: Providers;
  accounts: Accounts;
  /** What this gateway calls itself, so that it can refuse to be its own upstream. */
  instance: string;
  /** What the upstream offers, or its settings, changed. */
  onChange(): void;
  onStray(upstream: Upstream, principalId: string, method: string, params: Json<JsonObject>): void;
}

export interface UpstreamStatus {
  state: UpstreamState;
  error: string | undefined;
  transport: string;
  greeting: Greeting | undefined;
  problems: string[];
}

/** One MCP server, supervised. It is listed from its main connection; others open as callers need them. */
export class Upstream {
  readonly id: string;
  /** Changes when its command or URL does. */
  readonly identity: string;
  /** What its accounts are held at. */
  readonly target: Target;
  readonly log: ServerLog;
  readonly secrets: Secrets;
  /** Only what needs no new connection may be changed here. */
  settings: ServerSettings;
  /** Set until the first attempt to connect has ended. */
  starting: Promise<void> | undefined;
  readonly #context: UpstreamContext;
  readonly #dialer: Dialer;
  readonly #lists: UpstreamLists;
  readonly #links: LinkRouter;
  #poll: NodeJS.Timeout | undefined;

  constructor(id: string, settings: ServerSettings, context: UpstreamContext) {
    const { limits, logger, ledger, providers, accounts, instance } = context;
    this.id = id;
    this.identity = hash("sha256", JSON.stringify([settings.command, settings.args ?? [], settings.url]));
    this.settings = settings;
    this.target = { key: `server ${id} ${this.identity}`, name: id, url: settings.url, settings };
    const injected = providers.scrubberOf(settings.credential_provider_name);
    this.secrets = settings.url ? accounts.secretsAt(this.target, settings, injected) : secretsOf(settings, injected);
    this.log = new ServerLog(() => this.secrets.all);
    this.#context = context;
    this.#dialer = new Dialer({ settings, limits, log: this.log, ledger, instance });
    // Which resources there are depends on the account, and the one that lists for everyone is not theirs.
    const kinds = LIST_KINDS.filter((kind) => kind !== "resources" || !this.#perUser);
    this.#lists = new UpstreamLists({ limits, log: this.log, kinds, onChange: context.onChange });
    this.#links = new LinkRouter({
      limits,
      dialer: this.#dialer,
      isolated: this.#isolated,
      open: (...opening) => this.#open(...opening),
      onDown: (reason) => {
        this.log.add("gateway", `Down: ${reason}`);
        logger.warn(
          { server: id, cause: this.secrets.all.text(reason) },
          "An upstream is down, and will be tried again",
        );
      },
    });
  }

  get listing(): Listing {
    return this.#lists.listing;
  }

  get status(): UpstreamStatus {
    const { current, failure, loginRequired } = this.#links.main;
    const idle = this.settings.enabled === false ? "disabled" : this.#poll ? "connecting" : "stopped";
    return {
      state: current ? "connected" : loginRequired ? "needs_login" : failure ? "error" : idle,
      error: failure && this.secrets.all.text(failure),
      transport: this.#dialer.transport,
      greeting: current?.greeting,
      problems: this.#lists.problems,
    };
  }

  /** `after` is the closing of the upstream that this one replaces. */
  start(after?: Promise<unknown>): void {
    if (this.settings.enabled === false) return;
    const started = (): void => {
      this.starting = undefined;
    };
    this.starting = Promise.resolve(after)
      .then(() => this.#links.main.connect())
      .then(started, started);
    this.#poll = setInterval(() => {
      this.#links.others.closeUnused();
      for (const feature of FEATURES) this.#lists.refreshUnannounced(feature, this.#links.main.current);
    }, this.#context.limits.health_interval).unref();
  }

  /** What to wait for before a feature's lists are current, if anything. */
  freshen(feature: Feature): Promise<void> | undefined {
    if (feature !== "tools") this.#lists.refreshUnannounced(feature, this.#links.main.current);
    return this.#lists.reading(feature);
  }

  async forward(request: Relayed, caller: Caller): Promise<Reply> {
    try {
      this.#checkAccount(caller.principal);
      const second = this.#lists.second && this.#lists.onlySecondHas(request);
      if (second) return await forward(second, request, caller, this.#ask);
      const link = this.#links.ready(caller) ?? (await caller.cancellation.race(this.#links.connect(caller)));
      const connection = link.current ?? (await caller.cancellation.race(link.connect()));
      try {
        return await forward(connection, request, caller, this.#ask);
      } catch (error) {
        if (!(error instanceof SessionExpired)) throw error;
        return await forward(await caller.cancellation.race(link.renew(connection)), request, caller, this.#ask);
      }
    } catch (thrown) {
      throw caller.cancellation.reason ?? this.#explain(thrown, caller.principal);
    }
  }

  async watch(uri: string, watcher: Pick<Caller, "principal" | "era">, listener: UpdateListener): Promise<() => void> {
    try {
      this.#checkAccount(watcher.principal);
      const link = await this.#links.connect(watcher);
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
    this.#links.others.closeOf(principalId);
  }

  /** Ends the connections that were made with one person's account. */
  releaseUser(user: string): void {
    this.#links.others.closeOfUser(user);
  }

  async close(reason: string): Promise<void> {
    clearInterval(this.#poll);
    await Promise.all([this.#links.main.close(reason), this.#links.others.close(reason)]);
  }

  get #perUser(): boolean {
    return this.settings.credentials === "per-user";
  }

  get #isolated(): boolean {
    return this.#perUser || this.settings.isolation === "key";
  }

  #secretsFor(principal: Principal | undefined): Secrets {
    return (principal && this.secrets.seenBy?.(principal)) ?? this.secrets;
  }

  #checkAccount(principal: Principal): void {
    if (this.#perUser) this.#context.accounts.of(this.target, principal).check(this.target);
  }

  async #open(link: Link, attempt: Cancellation, era?: Era, owner?: Principal): Promise<Connection> {
    const { home, limits, logger } = this.#context;
    const exposure = homeExposure(this.settings, home);
    if (exposure) throw new PosternError("forbidden", exposure);
    const authorizer = authorizerFor(this.settings, this.target, this.#context, this.#perUser ? owner : undefined);
    const connection = await this.#dialer.dial({ hooks: this.#hooksFor(link, owner), authorizer }, attempt, era);
    try {
      if (link === this.#links.main) {
        await this.#lists.load(connection, attempt);
        this.log.add("gateway", `Connected, speaking ${connection.greeting.version}`);
        logger.info({ server: this.id, tools: this.listing.tools.size }, "An upstream is connected");
      } else if (era === "legacy") {
        // A server that asks for roots as it starts must not get a caller's: it may take them as its permissions.
        await attempt.race(roundTrip(connection, limits));
      }
    } catch (error) {
      await connection.close(messageOf(error));
      throw error;
    }
    watchHealth(connection, limits, () => void link.renew(connection).catch(() => {}));
    return connection;
  }

  #hooksFor(link: Link, owner: Principal | undefined): ServerVoiceHooks {
    return {
      listChanged: (feature, connection) => {
        const main = link === this.#links.main ? connection : this.#links.main.current;
        // Over stdio each connection is a process with lists of its own; one key's must not be shown to the others.
        const isSecond = link !== this.#links.main && !this.#isolated && this.#dialer.transport === "stdio";
        if (isSecond) this.#lists.announceOfSecond(feature, connection);
        else if (main) this.#lists.announce(feature, main);
      },
      missed: (connection) => link === this.#links.main && this.#lists.refreshAnnounced(connection),
      resourceUpdated: (params) => link.resourceUpdated(params),
      stray: (principalId, method, params) =>
        this.#context.onStray(this, principalId, method, this.#secretsFor(owner).all.json(params)),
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
