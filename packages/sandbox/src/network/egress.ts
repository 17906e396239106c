import { once } from "node:events";
import { connect, isIP, Socket } from "node:net";
import { type Auditor, messageOf } from "@postern/core";
import {
  connectByProxy,
  coversHost,
  type HostPattern,
  isLinkLocal,
  isPrivate,
  isProxied,
  PRIVATE_NAME,
  type Resolver,
  systemResolver,
} from "@postern/core/network";
import type { LaunchSpec } from "@postern/mcp-manager/launchers";
import type { Interception } from "./interception.js";
import { Refusals } from "./refusals.js";

/** Each costs the gateway two file descriptors. */
const MAX_CONNECTIONS = 256;
const CONNECT_MS = 30_000;
const NEXT_ADDRESS_MS = 1000;
const KEEP_ALIVE_MS = 60_000;
/** A process that has closed a connection looks like one that has half closed it. The other end may stay silent this long. */
const HALF_CLOSED_MS = 300_000;
/** For what a process wrote just before it ended. */
const LINGER_MS = 1000;

export interface EgressOptions {
  /** By default the system's. */
  resolver?: Resolver | undefined;
  /** Where refused connections are recorded. */
  audit?: Pick<Auditor, "record"> | undefined;
}

export interface Destination {
  host: string;
  port: number;
}

class Refusal extends Error {}

/** Ends a connection so that its peer sees a failure, and not the end of the data. */
function reset(socket: Socket): void {
  // Node can't reset a TLS socket, nor one whose half-close is under way.
  const isPlain = socket.constructor === Socket && !socket.destroyed && !socket.writableEnded;
  void (isPlain ? socket.resetAndDestroy() : socket.destroy());
}

function relay(inner: Socket, outer: Socket): void {
  for (const [from, to] of [
    [inner, outer],
    [outer, inner],
  ] as const) {
    from.pipe(to);
    from.on("close", () => (from.readableEnded && from.writableFinished ? to.resume() : reset(to)));
  }
  inner.on("end", () => outer.setTimeout(HALF_CLOSED_MS, () => outer.destroy()));
}

/** One process's way out: it checks each connection against `hosts`, and relays those that are allowed. */
export class Egress {
  readonly refusals: Refusals;
  readonly #spec: LaunchSpec;
  readonly #interception: Interception;
  readonly #resolve: Resolver;
  readonly #sockets = new Set<Socket>();
  /** Lookups under way. Connections to one name share one, since the whole gateway has only a few threads for them. */
  readonly #lookups = new Map<string, Promise<string[]>>();
  #connections = 0;
  #isClosed = false;

  constructor(spec: LaunchSpec, interception: Interception, { resolver = systemResolver, audit }: EgressOptions) {
    this.refusals = new Refusals(spec, audit);
    this.#spec = spec;
    this.#interception = interception;
    this.#resolve = resolver;
  }

  /** Whether a further connection may go to there. If not, that is reported. */
  admits(destination: Destination): boolean {
    if (this.#entriesFor(destination).length === 0) this.refusals.unlisted(destination);
    else if (this.#connections < MAX_CONNECTIONS) return true;
    else this.refusals.refused(destination, `it has ${MAX_CONNECTIONS} open, which is the most for one process`);
    return false;
  }

  /** Serves a connection of the process. */
  accept(socket: Socket, destination: Destination): void {
    this.#track(socket);
    if (!this.admits(destination)) return reset(socket);
    this.#connections++;
    socket.on("close", () => this.#connections--);
    const open = (): Promise<Socket> => this.#connect(destination);
    const serve = async (): Promise<void> => {
      if (this.#interception.takeOver?.(socket, { ...destination, connect: open })) return;
      const outer = await open();
      void (socket.destroyed ? outer.destroy() : relay(socket, outer));
    };
    serve().catch(() => reset(socket));
  }

  close(): void {
    this.refusals.flush();
    const destroy = (): void => {
      this.#isClosed = true;
      for (const socket of this.#sockets) socket.destroy();
    };
    setTimeout(destroy, LINGER_MS).unref();
  }

  #entriesFor({ host, port }: Destination): HostPattern[] {
    return (this.#spec.profile?.hosts ?? []).filter(
      (entry) => coversHost(entry, host) && (entry.port ?? port) === port,
    );
  }

  #track(socket: Socket): Socket {
    this.#sockets.add(socket);
    socket.on("error", () => {}).on("close", () => this.#sockets.delete(socket));
    return this.#isClosed ? socket.destroy(new Error("the process has ended")) : socket;
  }

  async #connect(destination: Destination): Promise<Socket> {
    const { host, port } = destination;
    try {
      const url = new URL(`${port === 80 ? "http" : "https"}://${isIP(host) === 6 ? `[${host}]` : host}:${port}`);
      // An empty variable of its own keeps a server off the proxy, as it does outside the sandbox.
      const variable = `${url.protocol.slice(0, -1)}_proxy`;
      const proxied = isProxied(url) && (this.#spec.env[variable] ?? this.#spec.env[variable.toUpperCase()]) !== "";
      const addresses = await this.#addressesOf(host).catch((error) => (proxied ? [] : Promise.reject(error)));
      this.#check(destination, addresses);
      if (!proxied) return await this.#connectTo(addresses, port);
      // A proxy that forwards requests refuses them only once they are sent.
      const socket = this.#track(await connectByProxy(url));
      return socket.on("error", (error) => this.refusals.failed(destination, messageOf(error)));
    } catch (error) {
      const causes: unknown[] = error instanceof AggregateError ? error.errors : [error];
      if (!(error instanceof Refusal)) this.refusals.failed(destination, causes.map(messageOf).join("; "));
      throw error;
    }
  }

  async #addressesOf(host: string): Promise<string[]> {
    if (host === "localhost") return ["127.0.0.1", "::1"];
    if (isIP(host)) return [host];
    const lookup = this.#lookups.get(host) ?? this.#resolve(host).finally(() => this.#lookups.delete(host));
    this.#lookups.set(host, lookup);
    return lookup;
  }

  /** A wildcard leads only to public addresses, and no name leads to a link-local one, where clouds serve credentials. */
  #check(destination: Destination, addresses: string[]): void {
    const { host, port } = destination;
    const linkLocal = isIP(host) ? undefined : addresses.find(isLinkLocal);
    const isNamed = this.#entriesFor(destination).some((entry) => entry.host === host);
    const inside = addresses.length > 0 ? addresses.find(isPrivate) : PRIVATE_NAME.test(host) && "by its name";
    if (linkLocal)
      this.refusals.refused(
        { host, port },
        `its address ${linkLocal} is link-local, and must be listed and used as an address`,
      );
    else if (inside && !isNamed)
      this.refusals.unlisted(destination, `it is private (${inside}), where a wildcard never leads`);
    else return;
    throw new Refusal(`the sandbox refused the address of ${host}`);
  }

  /** Connects to the addresses that were checked, with no second lookup. */
  async #connectTo(addresses: string[], port: number): Promise<Socket> {
    if (addresses.length === 0) throw new Error("it has no address");
    const found = addresses.map((address) => ({ address, family: isIP(address) }));
    const socket = connect({
      host: "checked",
      port,
      lookup: (_name, _options, done) => setImmediate(done, null, found),
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_MS,
      allowHalfOpen: true,
      noDelay: true,
      keepAlive: true,
      keepAliveInitialDelay: KEEP_ALIVE_MS,
    });
    const deadline = setTimeout(() => socket.destroy(new Error("it timed out")), CONNECT_MS).unref();
    await once(this.#track(socket), "connect").finally(() => clearTimeout(deadline));
    return socket;
  }
}
