import type { Cancellation } from "@postern/core";
import { childEnvironment } from "@postern/core/network";
import { type Era, LoginRequired } from "@postern/mcp-wire";
import type { Denials } from "../launchers/launcher.js";
import type { OrphanTracker } from "../launchers/orphan-tracker.js";
import { ensurePackage, fromPackage, type PackageStore } from "../launchers/package-store.js";
import {
  chooseLauncher,
  type LaunchedProcess,
  type Launchers,
  type LaunchSpec,
  type SecretSource,
} from "../launchers.js";
import type { Limits } from "../limits.js";
import { withOwnBrowserProfile } from "../settings/browser-profiles.js";
import { profileOf } from "../settings/sandbox-settings.js";
import type { ServerSettings } from "../settings/server-settings.js";
import type { Authorizer } from "../transports/http-client.js";
import { HttpStatusError } from "../transports/http-errors.js";
import { HttpTransport } from "../transports/http-transport.js";
import { SseTransport } from "../transports/sse-transport.js";
import { Connection, type ConnectionHooks, type ConnectionOptions } from "./connection.js";
import { HandshakeRefusal, handshake } from "./handshake.js";
import type { ServerLog } from "./server-log.js";

export interface ConnectorOptions {
  id: string;
  settings: ServerSettings;
  limits: Limits;
  log: ServerLog;
  denials?: Denials | undefined;
  launchers?: Launchers | undefined;
  packages?: PackageStore | undefined;
  orphans?: OrphanTracker | undefined;
  /** This gateway's id, by which it can refuse to be its own upstream. */
  instance?: string | undefined;
}

/** One attempt to connect. */
export interface ConnectAttempt {
  cancellation: Cancellation;
  hooks: ConnectionHooks;
  authorizer?: (() => Authorizer & SecretSource) | undefined;
}

type TransportName = NonNullable<ServerSettings["transport"]>;

/** Opens connections to one server, and remembers the transport and the protocol era that it turned out to have. */
export class Connector {
  transport: TransportName;
  readonly #options: ConnectorOptions;
  /** Set for a 2025 server, which the `server/discover` probe may crash or silence. */
  #skipsProbe = false;

  constructor(options: ConnectorOptions) {
    this.#options = options;
    this.transport = options.settings.transport ?? (options.settings.command ? "stdio" : "http");
  }

  /** Connects in the era asked for, or else in the server's newest. A URL that refuses is tried as HTTP+SSE. */
  async connect(attempt: ConnectAttempt, era?: Era): Promise<Connection> {
    if (era) return this.#connect(this.transport, era, attempt);
    const known = this.#skipsProbe ? "legacy" : undefined;
    try {
      const connection = await this.#connect(this.transport, known, attempt).catch(async (error: unknown) => {
        const refused =
          error instanceof HandshakeRefusal || (error instanceof HttpStatusError && error.isUnsupportedRequest);
        const mayBeSse = refused && this.transport !== "stdio" && !this.#options.settings.transport;
        if (!mayBeSse) throw error;
        const overSse = await this.#connect("sse", "legacy", attempt).catch((second: unknown) =>
          Promise.reject(second instanceof LoginRequired ? second : error),
        );
        this.transport = "sse";
        return overSse;
      });
      this.#skipsProbe = connection.negotiated.era === "legacy";
      return connection;
    } catch (error) {
      // Next time, probe again in case the server was upgraded, unless this attempt probed and timed out.
      this.#skipsProbe = !known && attempt.cancellation.reason?.code === "timeout";
      throw error;
    }
  }

  async #connect(name: TransportName, era: Era | undefined, attempt: ConnectAttempt): Promise<Connection> {
    const { limits, log, instance } = this.#options;
    const { hooks, authorizer, cancellation } = attempt;
    await ensurePackage(this.#options, cancellation);
    const transport = await this.#transportFactory(name, authorizer);
    const open = (): Connection => new Connection({ transport, limits, log, hooks, instance });
    const silenceMs = limits.connect_timeout / 2;
    return handshake({ open, era: name === "sse" ? "legacy" : era, silenceMs, cancellation });
  }

  async #transportFactory(
    name: TransportName,
    authorizer: ConnectAttempt["authorizer"],
  ): Promise<ConnectionOptions["transport"]> {
    const { settings, limits, log, orphans } = this.#options;
    // Each is loaded on first use: undici is large, and many gateways need only one of them.
    if (name === "stdio") {
      const { StdioTransport } = await import("../transports/stdio-transport.js");
      return (events) =>
        new StdioTransport({ launch: () => this.#launch(authorizer?.()), limits, log, orphans }, events);
    }
    const { HttpClient } = await import("../transports/http-client.js");
    const { url = "", headers = {} } = settings;
    const Kind = name === "sse" ? SseTransport : HttpTransport;
    return (events) => new Kind(new HttpClient(url, headers, limits, authorizer), events);
  }

  async #launch(account: SecretSource | undefined): Promise<LaunchedProcess> {
    const { id, settings, launchers, log, denials } = this.#options;
    const { command = "", args = [], env = {}, cwd, sandbox, isolation } = settings;
    const spec: LaunchSpec = {
      kind: "server",
      name: id,
      command,
      args,
      env: childEnvironment(env),
      cwd,
      profile: profileOf(settings),
      account,
      denials,
      log: (text) => log.add("gateway", text),
    };
    return fromPackage(chooseLauncher(launchers, sandbox), this.#options).launch(
      isolation === "shared" ? spec : withOwnBrowserProfile(spec),
    );
  }
}
