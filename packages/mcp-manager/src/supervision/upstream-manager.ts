import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  completeLimits,
  type Logger,
  type Peers,
  PosternError,
  parseInput,
  Serial,
  silentLogger,
  suggest,
} from "@postern/core";
import { OrphanTracker } from "../launchers/orphan-tracker.js";
import { chooseLauncher } from "../launchers.js";
import { type Limits, upstreamLimits } from "../limits.js";
import { homeExposure } from "../settings/home-guard.js";
import {
  changedSettings,
  connectionSettings,
  idFromName,
  type ServerSettings,
  serverSettings,
} from "../settings/server-settings.js";
import { memoryServerStore, type ServerStore, type StoredServer } from "./server-store.js";
import { Upstream, type UpstreamContext } from "./upstream.js";

export interface UpstreamManagerOptions
  extends Pick<UpstreamContext, "home" | "launchers" | "credentials" | "instance"> {
  /** The servers in the configuration, by id: the `[tools]` table, in its order. */
  declared?: Record<string, ServerSettings>;
  /** By default, servers that are added at run time are kept only in memory. */
  store?: ServerStore;
  /** The other replicas, to which `reconnect` is broadcast. */
  peers?: Peers | undefined;
  limits?: Partial<Limits>;
  logger?: Logger;
  /** Called when the servers, their settings or their lists have changed. */
  onChange?(): void;
}

export interface Server {
  readonly name: string;
  readonly source: "config" | "api";
  readonly upstream: Upstream;
}

const RECONNECT = "reconnect";

/**
 * Supervises a set of MCP servers: those declared in configuration, and then those added at run time. It is a
 * `ToolSource` for `@postern/tool-registry`.
 */
export class UpstreamManager {
  readonly name = "the upstreams";
  readonly #context: UpstreamContext;
  readonly #store: ServerStore;
  readonly #peers: Peers | undefined;
  readonly #changes = new Serial();
  #announce: (() => void) | undefined;
  /** Resolves once the upstreams that were restarted or removed so far have closed. */
  #retiring: Promise<unknown> = Promise.resolve();
  #declared: Record<string, ServerSettings> = {};
  #servers = new Map<string, Server>();
  #scan: NodeJS.Timeout | undefined;
  #closed = false;

  /** Reads the settings. Nothing is connected until `start`. */
  static async open({ declared = {}, ...options }: UpstreamManagerOptions = {}): Promise<UpstreamManager> {
    const manager = new UpstreamManager(options);
    await manager.declare(declared);
    return manager;
  }

  private constructor(options: UpstreamManagerOptions) {
    const { store = memoryServerStore(), peers, limits, logger = silentLogger, onChange, ...context } = options;
    this.#context = {
      ...context,
      logger,
      limits: completeLimits(upstreamLimits, limits),
      orphans: context.home ? new OrphanTracker(join(context.home, "children"), logger) : undefined,
      onChange: () => {
        this.#announce?.();
        onChange?.();
      },
    };
    this.#store = store;
    this.#peers = peers;
    store.watch?.(() => this.#reconcile());
    peers?.on<string>(RECONNECT, (id) => this.#servers.has(id) && this.#restart(id));
  }

  /** Called by the registry that it is added to. */
  open(announce: () => void): void {
    this.#announce = announce;
  }

  servers(): Upstream[] {
    return this.list().map(({ upstream }) => upstream);
  }

  /** Starts connecting to all servers in parallel, without waiting for any. */
  async start(): Promise<void> {
    const { orphans, limits } = this.#context;
    await orphans?.endOrphans();
    this.#scan = setInterval(() => orphans?.scan(), limits.health_interval).unref();
    for (const { upstream } of this.#servers.values()) upstream.start();
  }

  get started(): boolean {
    return this.#scan !== undefined;
  }

  list(): Server[] {
    return [...this.#servers.values()];
  }

  get(id: string): Server {
    const server = this.#servers.get(id) ?? this.list().find(({ name }) => name === id);
    if (server) return server;
    throw new PosternError("not_found", `There is no server "${id}".${suggest(id, [...this.#servers.keys()])}`);
  }

  /** Puts a new `[tools]` table in force, restarting only what it changes. */
  declare(declared: Record<string, ServerSettings>): Promise<void> {
    return this.#change(() => {
      for (const id of Object.keys(declared)) {
        if (this.#store.list().some((server) => server.id.toLowerCase() === id.toLowerCase())) {
          const remedy = `Rename it here, or take it out and run: postern servers remove ${id}`;
          throw new PosternError(
            "invalid_config",
            `tools.${id}: a server with this id was added at run time. ${remedy}`,
          );
        }
      }
      this.#declared = declared;
      this.#reconcile();
    });
  }

  /** Checks a new server as `add` would, and gives its id. */
  admit(name: string, settings: ServerSettings): string {
    const id = idFromName(name);
    if ([...this.#servers.keys()].some((taken) => taken.toLowerCase() === id.toLowerCase())) {
      throw new PosternError(
        "conflict",
        `There is already a server "${id}". Change or remove it, or choose another name.`,
      );
    }
    this.#check(id, settings);
    return id;
  }

  add(name: string, settings: ServerSettings): Promise<Server> {
    return this.#change(() => this.#save({ id: this.admit(name, settings), name, settings }));
  }

  /** Updates run in series and `change` gets the latest settings, so concurrent updates are not lost. */
  async update(
    id: string,
    change: (settings: ServerSettings) => ServerSettings & { name?: string | undefined },
  ): Promise<Server> {
    const [before, server] = await this.#change(async () => {
      const { upstream, name: oldName } = this.#editable(id);
      const { name = oldName, ...changes } = change(upstream.settings);
      const settings = changedSettings(upstream.settings, changes);
      this.#check(upstream.id, settings);
      return [upstream, await this.#save({ id: upstream.id, name, settings })] as const;
    });
    if (server.upstream.identity !== before.identity) await this.#context.credentials?.accounts.forget(before.target);
    return server;
  }

  async remove(id: string): Promise<Server> {
    const server = await this.#change(async () => {
      const found = this.#editable(id);
      await this.#store.remove(found.upstream.id);
      this.#reconcile();
      return found;
    });
    await this.#context.credentials?.accounts.forget(server.upstream.target);
    return server;
  }

  /** On every replica: closes the connections first, and then builds the upstream anew from its settings. */
  async reconnect(id: string): Promise<Server> {
    await this.#peers?.tell(RECONNECT, this.get(id).upstream.id);
    return this.#restart(id);
  }

  /** Reconnects wherever a changed account was in use. `user` is "" for the shared account. */
  async accountChanged({ key }: { key: string }, user: string): Promise<void> {
    const upstream = this.servers().find(({ target }) => target.key === key);
    if (user) upstream?.releaseUser(user);
    else if (upstream) await (await this.#restart(upstream.id)).upstream.starting;
  }

  close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#scan);
    return this.#changes.run(async () => {
      await Promise.all(this.servers().map((upstream) => upstream.close("the gateway is shutting down")));
      await this.#retiring;
    });
  }

  /** Runs one change at a time. Closing servers is awaited outside the store's lock, which other replicas need. */
  #change<Result>(change: () => Result | Promise<Result>): Promise<Result> {
    const locked = async (): Promise<Result> => this.#store.exclusively?.(change) ?? change();
    return this.#changes.run(() => locked().finally(() => this.#retiring));
  }

  #restart(id: string): Promise<Server> {
    return this.#changes.run(async () => {
      this.#reconcile(this.get(id).upstream);
      await this.#retiring;
      return this.get(id);
    });
  }

  #editable(id: string): Server {
    const server = this.get(id);
    if (server.source === "api") return server;
    throw new PosternError(
      "conflict",
      `"${id}" is declared in postern.toml. Change it there, then run: postern reload`,
    );
  }

  #check(id: string, settings: ServerSettings): void {
    const subject = `Invalid settings for "${id}"`;
    const exposure = homeExposure(parseInput(serverSettings, settings, subject), this.#context.home);
    const { url, credential_provider_name: credential } = settings;
    if (url && credential)
      this.#context.credentials?.providers.get(credential, "invalid_input").checkHost(new URL(url));
    chooseLauncher(this.#context.launchers, settings.sandbox); // Throws for an unknown name.
    if (exposure) throw new PosternError("invalid_input", `${subject}: ${exposure}`);
  }

  async #save(server: StoredServer): Promise<Server> {
    await this.#store.save(server);
    this.#reconcile();
    return this.get(server.id);
  }

  /** Makes the running upstreams match what is declared and stored. */
  #reconcile(restart?: Upstream): void {
    const wanted = [
      ...Object.entries(this.#declared).map(([id, settings]) => ({
        id,
        name: id,
        settings,
        source: "config" as const,
      })),
      // A replica with a different config file may have added an id that is declared here.
      ...this.#store
        .list()
        .filter(({ id }) => !Object.hasOwn(this.#declared, id))
        .map((server) => ({ ...server, source: "api" as const })),
    ];
    const retired = new Set(this.servers());
    const fresh: Upstream[] = [];
    const next = new Map<string, Server>();
    for (const { id, name, settings, source } of wanted) {
      let upstream = this.#servers.get(id)?.upstream;
      const unchanged =
        upstream && isDeepStrictEqual(connectionSettings(upstream.settings), connectionSettings(settings));
      if (upstream && unchanged && upstream !== restart) {
        retired.delete(upstream);
        if (!isDeepStrictEqual(upstream.settings, settings)) upstream.settings = settings;
      } else {
        upstream = new Upstream(id, settings, this.#context);
        fresh.push(upstream);
      }
      next.set(id, { name, source, upstream });
    }
    this.#servers = next;
    const closings = [...retired].map((upstream) => upstream.close("it was restarted or removed"));
    const gone = Promise.all([this.#retiring, ...closings]).then(() => {});
    this.#retiring = gone;
    if (this.started && !this.#closed) for (const upstream of fresh) upstream.start(gone);
    this.#context.onChange();
  }
}
