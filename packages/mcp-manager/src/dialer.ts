import type { Cancellation } from "@postern/core";
import { childEnvironment } from "@postern/core/network";
import type { Authorizer } from "@postern/credentials";
import { type Era, LoginRequired } from "@postern/mcp-wire";
import { Connection, type ConnectionOptions } from "./connection.js";
import { HandshakeRefusal, handshake } from "./handshake.js";
import type { ChildLedger } from "./launchers/child-ledger.js";
import { chooseLauncher, type LaunchedProcess, type Launchers } from "./launchers.js";
import type { Limits } from "./limits.js";
import type { ServerLog } from "./server-log.js";
import type { ServerSettings } from "./server-settings.js";
import type { ServerVoiceHooks } from "./server-voice.js";
import { HttpRefusal } from "./transports/http-refusal.js";
import { HttpTransport } from "./transports/http-transport.js";
import { SseTransport } from "./transports/sse-transport.js";

export interface DialerOptions {
  id: string;
  settings: ServerSettings;
  launchers: Launchers | undefined;
  limits: Limits;
  log: ServerLog;
  ledger: ChildLedger;
  instance: string;
}

/** What one connection has of its own. */
export interface Line {
  hooks: ServerVoiceHooks;
  authorizer: (() => Authorizer) | undefined;
}

type TransportName = NonNullable<ServerSettings["transport"]>;

/** Opens connections to one server, and remembers the transport and the era that it turned out to have. */
export class Dialer {
  transport: TransportName;
  readonly #options: DialerOptions;
  /** Set for a server that the probe may end or silence. */
  #skipsProbe = false;

  constructor(options: DialerOptions) {
    this.#options = options;
    this.transport = options.settings.transport ?? (options.settings.command ? "stdio" : "http");
  }

  /** Connects in the era asked for, or else in the server's newest. */
  async dial(line: Line, cancellation: Cancellation, era?: Era): Promise<Connection> {
    if (era) return this.#dial(this.transport, era, line, cancellation);
    const known = this.#skipsProbe ? "legacy" : undefined;
    try {
      const connection = await this.#dial(this.transport, known, line, cancellation).catch(async (error: unknown) => {
        const refused = error instanceof HandshakeRefusal || (error instanceof HttpRefusal && error.misunderstood);
        const mayBeSse = refused && this.transport !== "stdio" && !this.#options.settings.transport;
        if (!mayBeSse) throw error;
        const old = await this.#dial("sse", "legacy", line, cancellation).catch((second: unknown) =>
          Promise.reject(second instanceof LoginRequired ? second : error),
        );
        this.transport = "sse";
        return old;
      });
      this.#skipsProbe = connection.greeting.era === "legacy";
      return connection;
    } catch (error) {
      // An old server may be failing because it was upgraded, and one that never answers because it was probed.
      this.#skipsProbe = !known && cancellation.reason?.code === "timeout";
      throw error;
    }
  }

  async #dial(
    name: TransportName,
    era: Era | undefined,
    { hooks, authorizer }: Line,
    cancellation: Cancellation,
  ): Promise<Connection> {
    const { limits, log, instance } = this.#options;
    const transport = await this.#transportFactory(name, authorizer);
    const open = (): Connection => new Connection({ transport, limits, log, hooks, instance });
    const silenceMs = limits.connect_timeout / 2;
    return handshake({ open, era: name === "sse" ? "legacy" : era, silenceMs, cancellation });
  }

  async #transportFactory(
    name: TransportName,
    authorizer: Line["authorizer"],
  ): Promise<ConnectionOptions["transport"]> {
    const { id, settings, launchers, ...shared } = this.#options;
    const { command = "", args = [], env = {}, cwd, url = "", headers = {} } = settings;
    // Each is loaded on first use: undici is large, and many gateways need only one of them.
    if (name === "stdio") {
      const { StdioTransport } = await import("./transports/stdio-transport.js");
      const launcher = chooseLauncher(launchers, settings.sandbox);
      const launch = async (): Promise<LaunchedProcess> =>
        launcher.launch({ kind: "server", name: id, command, args, env: childEnvironment(env), cwd });
      return (events) => new StdioTransport({ launch, ...shared }, events);
    }
    const { HttpClient } = await import("./transports/http-client.js");
    const Kind = name === "sse" ? SseTransport : HttpTransport;
    return (events) => new Kind(new HttpClient(url, headers, shared.limits, authorizer), events);
  }
}
