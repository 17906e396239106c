import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Peers, PosternError, parseInput, Serial, suggest } from "@postern/core";
import type { AccountTarget, Vault } from "@postern/credentials";
import type { Mirror, Store } from "@postern/store";
import { homeExposure } from "./home-guard.js";
import { ChildLedger } from "./launchers/child-ledger.js";
import { chooseLauncher } from "./launchers.js";
import {
  changedSettings,
  connectionSettings,
  idFromName,
  type ServerSettings,
  serverSettings,
} from "./server-settings.js";
import { type StoredServer, StoredServers } from "./stored-servers.js";
import { Upstream, type UpstreamContext } from "./upstream.js";

export interface UpstreamManagerOptions extends Omit<UpstreamContext, "ledger"> {
  store: Store;
  vault: Vault;
  /** The `[tools]` table, in its order. */
  declared: Record<string, ServerSettings>;
}

export interface Server {
  readonly name: string;
  readonly source: "config" | "api";
  readonly upstream: Upstream;
}

const RECONNECT = "reconnect";

/** All the upstreams: those declared in configuration, and then those added at run time. */
export class UpstreamManager {
  readonly #context: UpstreamContext;
  readonly #stored: StoredServers;
  readonly #mirror: Mirror;
  readonly #peers: Peers | undefined;
  readonly #changes = new Serial();
  #added: StoredServer[] = [];
  /** Resolves once the upstreams that were restarted or removed so far have closed. */
  #retiring: Promise<unknown> = Promise.resolve();
  #declared: Record<string, ServerSettings> = {};
  #servers = new Map<string, Server>();
  #survey: NodeJS.Timeout | undefined;
  #closed = false;

  /** Reads the settings. Nothing is connected until `start`. */
  static async open({ store, vault, declared, ...context }: UpstreamManagerOptions): Promise<UpstreamManager> {
    const ledger = new ChildLedger(join(context.home, "children"), context.logger);
    const manager = new UpstreamManager({ ...context, ledger }, store, await StoredServers.open(store, vault));
    await manager.#mirror.reload();
    await manager.declare(declared);
    return manager;
  }

  private constructor(context: UpstreamContext, store: Store, stored: StoredServers) {
    this.#context = context;
    this.#stored = stored;
    this.#mirror = store.mirror(["mcp_servers"], () => this.#load());
    this.#peers = store.peers;
    store.peers?.on<string>(RECONNECT, (id) => this.#servers.has(id) && this.#restart(id));
  }

  /** Connects to all at once, and does not wait for any. */
  async start(): Promise<void> {
    const { ledger, limits } = this.#context;
    await ledger.endOrphans();
    this.#survey = setInterval(() => ledger.survey(), limits.health_interval).unref();
    for (const { upstream } of this.#servers.values()) upstream.start();
  }

  get started(): boolean {
    return this.#survey !== undefined;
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
        if (this.#added.some((server) => server.id.toLowerCase() === id.toLowerCase())) {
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

  /** `change` is given the settings as they are when its turn comes, so that changes made at once all hold. */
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
    if (server.upstream.identity !== before.identity) await this.#context.accounts.forget(before.target);
    return server;
  }

  async remove(id: string): Promise<Server> {
    const server = await this.#change(async () => {
      const found = this.#editable(id);
      await this.#stored.remove(found.upstream.id);
      await this.#load();
      return found;
    });
    await this.#context.accounts.forget(server.upstream.target);
    return server;
  }

  /** On every replica: closes the connections first, and then builds the upstream anew from its settings. */
  async reconnect(id: string): Promise<Server> {
    await this.#peers?.tell(RECONNECT, this.get(id).upstream.id);
    return this.#restart(id);
  }

  /** Connects afresh wherever an account was in use that has been changed. */
  async accountChanged({ key }: AccountTarget, user: string): Promise<void> {
    const upstream = this.list().find((server) => server.upstream.target.key === key)?.upstream;
    if (user) upstream?.releaseUser(user);
    else if (upstream) await (await this.#restart(upstream.id)).upstream.starting;
  }

  close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#survey);
    return this.#changes.run(async () => {
      await Promise.all(this.list().map(({ upstream }) => upstream.close("the gateway is shutting down")));
      await this.#retiring;
    });
  }

  /** What it retires is waited for outside the mirror's turn, which other replicas' changes need. */
  #change<Result>(change: () => Result | Promise<Result>): Promise<Result> {
    return this.#changes.run(() => this.#mirror.run(change).finally(() => this.#retiring));
  }

  #restart(id: string): Promise<Server> {
    return this.#changes.run(async () => {
      this.#reconcile(this.get(id).upstream);
      await this.#retiring;
      return this.get(id);
    });
  }

  async #load(): Promise<void> {
    this.#added = await this.#stored.all();
    this.#reconcile();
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
    if (url && credential) this.#context.providers.get(credential, "invalid_input").checkHost(new URL(url));
    chooseLauncher(this.#context.launchers, settings.sandbox);
    if (exposure) throw new PosternError("invalid_input", `${subject}: ${exposure}`);
  }

  async #save(server: StoredServer): Promise<Server> {
    await this.#stored.save(server);
    await this.#load();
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
      // Another replica, with another file, may have let in an id that is declared here.
      ...this.#added
        .filter(({ id }) => !Object.hasOwn(this.#declared, id))
        .map((server) => ({ ...server, source: "api" as const })),
    ];
    const retired = new Set(this.list().map(({ upstream }) => upstream));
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
