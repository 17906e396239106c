import { Cancellation, formatDuration, messageOf, PosternError, settlesWithin } from "@postern/core";
import { EMPTY_OBJECT, type Json, type JsonObject, type Reply, RpcCode } from "@postern/mcp-wire";
import type { Limits } from "../limits.js";
import { HttpStatusError, SessionExpired } from "../transports/http-errors.js";
import type { Transport } from "../transports/transport.js";
import type { Negotiated } from "./negotiated.js";

/** What a health check needs of its connection. */
interface Connection {
  readonly transport: Transport;
  readonly negotiated: Negotiated;
  readonly closed: Promise<string>;
  readonly closeReason: string | undefined;
  readonly busy: boolean;
  readonly isReserved: boolean;
  readonly answeredAt: number;
  readonly lastId: number;
  awaitsCallUpTo(lastId: number): boolean;
  request(method: string, params: Json<JsonObject>, options: { cancellation: Cancellation }): Promise<Reply>;
  close(reason: string): Promise<void>;
}

/** A process that has answered nothing for this long is pinged before it is given a call. */
const QUIET_MS = 5000;
const CHECK_ENDED = new PosternError("cancelled", "The health check has ended.");

/**
 * Pings a quiet server, and closes the connection to one that has hung. A single-threaded server that is busy with a
 * call looks hung too, so it is kept for as long as a caller waits for a call that was sent before the ping. If that
 * caller gives up, the server is kept for its state, until another call needs it or `limits.call_timeout` has passed.
 */
export class HealthCheck {
  /** Called if the server is there, but has forgotten our session. */
  onSessionLost: () => void = () => {};
  readonly #connection: Connection;
  readonly #limits: Limits;
  #running: Promise<void> | undefined;
  /** Whether new calls wait for the check that is running. */
  #holdsCalls = false;
  /** When the ping that is overdue was sent. */
  #silentSince: number | undefined;
  /** The latest call that the server was given and its caller gave up. */
  #abandoned: { sentAt: number; at: number } | undefined;
  /** Whether a call has come since the overdue ping was sent, or was last waited for. */
  #wasCalled = false;
  #ignoresPing = false;
  #started = false;

  constructor(connection: Connection, limits: Limits) {
    this.#connection = connection;
    this.#limits = limits;
  }

  /** Set while the server is silent, and is kept only because it may be busy. */
  get problem(): string | undefined {
    if (this.#silentSince === undefined) return undefined;
    const silence = formatDuration(Math.ceil((performance.now() - this.#silentSince) / 1000) * 1000);
    return `it has not answered for ${silence}. It may be busy with a call, and is replaced if that is given up and another call needs it`;
  }

  start(): void {
    const { health_interval } = this.#limits;
    this.#started = true;
    const timer = setInterval(() => this.#quietFor(health_interval / 2) && this.check(), health_interval).unref();
    void this.#connection.closed.then(() => clearInterval(timer));
  }

  check(): void {
    if (!this.#started || this.#connection.closeReason) return;
    this.#running ??= this.#check().finally(() => {
      this.#running = this.#silentSince = undefined;
      this.#holdsCalls = false;
    });
  }

  onAbandoned(sentAt: number, wasDelivered: boolean): void {
    if (wasDelivered) this.#abandoned = { sentAt, at: performance.now() };
    // A call that was given up may be the first sign of a server that has hung.
    if (this.#connection.answeredAt < sentAt) this.check();
  }

  /**
   * The health check that a call to a process must wait for, if any. A call that has been written can't be withdrawn or
   * resent, but one that waits here can be cancelled, or go to the process that replaces a hung one.
   */
  readiness(): Promise<void> | undefined {
    this.#wasCalled = true;
    if (!this.#connection.transport.isProcess) return undefined;
    if (!this.#connection.busy && this.#quietFor(Math.min(QUIET_MS, this.#limits.health_interval))) {
      this.check();
      this.#holdsCalls = this.#running !== undefined;
    }
    return this.#holdsCalls ? this.#running : undefined;
  }

  /** Resolves with the first reply, an error included: a server without `ping` is still alive. */
  async roundTrip(cancellation: Cancellation): Promise<Reply> {
    const ping = this.#ask(this.#connection.negotiated.era === "modern" ? "server/discover" : "ping", cancellation);
    if (!this.#ignoresPing && (await settlesWithin(ping, Math.min(1000, this.#limits.connect_timeout / 4))))
      return ping;
    // Some servers ignore methods that they don't know, so `tools/list` is sent as well.
    const reply = await Promise.any([ping, this.#ask("tools/list", cancellation)]).catch(() => ping);
    this.#ignoresPing = !(await settlesWithin(ping, 0));
    return reply;
  }

  #quietFor(ms: number): boolean {
    return performance.now() - this.#connection.answeredAt >= ms;
  }

  #ask(method: string, cancellation: Cancellation): Promise<Reply> {
    return this.#connection.request(method, EMPTY_OBJECT, { cancellation });
  }

  async #check(): Promise<void> {
    const connection = this.#connection;
    const [sentAt, lastIdBefore] = [performance.now(), connection.lastId];
    const ended = new Cancellation();
    const probe = this.#probe(ended);
    this.#wasCalled = false;
    try {
      while (!(await settlesWithin(probe, this.#limits.connect_timeout))) {
        if (!connection.awaitsCallUpTo(lastIdBefore) && !this.#mayFinishAbandonedCall()) {
          const limit = formatDuration(this.#limits.connect_timeout);
          throw new PosternError("timeout", `it stopped answering: nothing for ${limit} (limits.connect_timeout)`);
        }
        this.#silentSince = sentAt;
        this.#holdsCalls = true;
        this.#wasCalled = false;
      }
      await probe;
    } catch (error) {
      // A server that rate-limits us is alive. Reconnecting would lose the session and add to its load.
      if (connection.transport.isThrottled) return;
      if (error instanceof SessionExpired) this.onSessionLost();
      // A ping that could not be sent does not mean that the streams of calls in flight are broken.
      else if (PosternError.from(error).code === "timeout" || !connection.busy) void connection.close(messageOf(error));
    } finally {
      ended.cancel(CHECK_ENDED);
    }
  }

  /** Whether a silent server may be working on a call that nobody waits for, while nobody else needs it. */
  #mayFinishAbandonedCall(): boolean {
    const connection = this.#connection;
    const isNeeded = this.#wasCalled || connection.isReserved || connection.awaitsCallUpTo(connection.lastId);
    if (isNeeded || !connection.transport.keepsState) return false;
    // A call whose client hung up without cancelling is still in flight.
    if (connection.busy) return true;
    const call = this.#abandoned;
    const { call_timeout = Number.POSITIVE_INFINITY } = this.#limits;
    return call !== undefined && call.at > connection.answeredAt && performance.now() - call.sentAt < call_timeout;
  }

  /** A restarted HTTP server may answer with any error. If `tools/list` fails too, it has lost our session. */
  async #probe(cancellation: Cancellation): Promise<void> {
    const { transport, negotiated } = this.#connection;
    const isRefused = (request: Promise<Reply>): Promise<boolean> =>
      request.then(
        ({ error }) => error !== undefined && error.value.code !== RpcCode.MethodNotFound,
        (error: unknown) => (error instanceof HttpStatusError && error.isUnsupportedRequest) || Promise.reject(error),
      );
    if (!(await isRefused(this.roundTrip(cancellation)))) return;
    if (transport.isProcess || negotiated.era === "modern" || !negotiated.capabilities.tools) return;
    if (await isRefused(this.#ask("tools/list", cancellation))) throw new SessionExpired();
  }
}
