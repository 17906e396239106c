import { type Cancellation, InFlightMap, PosternError, type Principal } from "@postern/core";
import {
  type Caller,
  EMPTY_OBJECT,
  type Era,
  encodeNotification,
  type Feature,
  failureText,
  Json,
  type JsonObject,
  LEGACY_VERSION,
  Meta,
  type MirroredParam,
  MODERN_VERSION,
  mirroredHeaders,
  type Reply,
  replyIdAtEdges,
  replyIn,
  replyTooLarge,
  requestBody,
} from "@postern/mcp-wire";
import type { Limits } from "../limits.js";
import type { Transport, TransportEvents } from "../transports/transport.js";
import { Attribution, type Call, callOf } from "./attribution.js";
import { withEnvelope } from "./envelope.js";
import { HealthCheck } from "./health-check.js";
import { Inbox } from "./inbox.js";
import type { Negotiated } from "./negotiated.js";
import type { ServerLog } from "./server-log.js";
import { ServerMessageHandler, type ServerMessageOptions } from "./server-message-handler.js";
import type { StateLoss } from "./state-loss.js";

/** Handlers for the requests and notifications that the server initiates. */
export interface ConnectionHooks extends Pick<ServerMessageOptions, "ask" | "roots" | "onSessionNotification"> {
  onListChanged(feature: Feature, connection: Connection): void;
  /** Notifications may have been missed while the server's stream was down. */
  onNotificationsMissed(connection: Connection): void;
}

export interface ConnectionOptions {
  transport(events: TransportEvents): Transport;
  limits: Limits;
  log: ServerLog;
  hooks: ConnectionHooks;
  /** This gateway's id. */
  instance: string | undefined;
}

export interface RequestOptions {
  caller?: Caller;
  /** The caller's own params, where the gateway makes this request as a later step of that call. */
  origin?: Json<JsonObject>;
  /** Whether another request of the same call will follow. */
  continues?: boolean;
  /** Defaults to the caller's. */
  cancellation?: Cancellation;
  mirrored?: readonly MirroredParam[] | undefined;
  /** For a request made before the era is agreed. */
  era?: Era;
  /** Takes the acknowledgement of a `subscriptions/listen`. */
  onAcknowledged?(filter: Json | undefined): void;
}

interface Pending {
  resolve(reply: Reply): void;
  reject(error: PosternError): void;
  call: Call | undefined;
  continues: boolean | undefined;
  sentAt: number;
  onAcknowledged: RequestOptions["onAcknowledged"];
}

/** One JSON-RPC connection to a server. It numbers requests itself, so that two callers' ids can't collide. */
export class Connection {
  readonly transport: Transport;
  /** Resolves with the reason, once no more requests can be made. */
  readonly closed: Promise<string>;
  negotiated: Negotiated = {
    era: "legacy",
    version: LEGACY_VERSION,
    capabilities: {},
    instructions: undefined,
    serverInfo: undefined,
  };
  closeReason: string | undefined;
  /** Whether a caller was waiting when it closed, and so was told. */
  closedOnCaller = false;
  readonly openedAt = performance.now();
  /** When the server last answered a request with a result. */
  answeredAt = this.openedAt;
  /** When a call last ended. */
  usedAt = this.openedAt;
  readonly health: HealthCheck;
  readonly attribution = new Attribution();
  /** The principal that it is dedicated to. Its lists may then reflect that principal's state. */
  owner: Principal | undefined;
  /** Set if it replaces a connection that held a principal's state, until that principal has been told. */
  stateLoss: StateLoss | undefined;
  onResourceUpdated: (params: Json<JsonObject>) => void = () => {};
  /** Asked when the server first sets a cookie. Says whether to keep cookies. */
  acceptsState: () => boolean = () => true;
  readonly #options: ConnectionOptions;
  readonly #messages: ServerMessageHandler;
  readonly #pending = new InFlightMap<Pending>();
  #lastId = 0;
  #calls = 0;
  #reserved = 0;
  #retiring = false;
  #markClosed: (reason: string) => void = () => {};
  #released: Promise<void> | undefined;

  constructor(options: ConnectionOptions) {
    this.#options = options;
    this.#messages = new ServerMessageHandler({
      ...options.hooks,
      attribution: this.attribution,
      log: options.log,
      send: (text) => this.transport.send({ body: text }),
      onListChanged: (feature) => options.hooks.onListChanged(feature, this),
      onResourceUpdated: (params) => this.onResourceUpdated(params),
    });
    this.health = new HealthCheck(this, options.limits);
    this.closed = new Promise((resolve) => {
      this.#markClosed = resolve;
    });
    const inbox = new Inbox({
      limits: options.limits,
      log: options.log,
      route: (message, relatedId) => this.#route(message, relatedId),
      drop: (id, error) => this.#drop(id, error),
    });
    this.transport = options.transport({
      message: (bytes, relatedId) => inbox.receive(bytes, relatedId),
      oversized: (head, tail) => this.#drop(replyIdAtEdges(head, tail), replyTooLarge(options.limits)),
      failed: (id, error) => this.#take(id, true)?.reject(error),
      maybeDown: () => this.health.check(),
      acceptsState: () => this.acceptsState(),
      notificationsMissed: () => options.hooks.onNotificationsMissed(this),
      closed: (reason) => inbox.after(undefined, () => void this.close(reason)),
    });
  }

  /** Params for the handshake that name this gateway, so that it can detect being pointed at itself. */
  get loopDetectionParams(): Json<JsonObject> {
    return Json.of({ _meta: { [Meta.instance]: this.#options.instance } });
  }

  /** Whether any caller is waiting on it. */
  get busy(): boolean {
    return this.#calls + this.#reserved > 0;
  }

  /** Whether a caller is between requests, and will send on it again. */
  get isReserved(): boolean {
    return this.#reserved > 0;
  }

  get lastId(): number {
    return this.#lastId;
  }

  /** Whether a caller is waiting for a request with this id or an earlier one. */
  awaitsCallUpTo(lastId: number): boolean {
    const calls = this.#pending.ids().map((id) => (id <= lastId ? this.#pending.get(id)?.call : undefined));
    return calls.some((call) => call && !call.caller.gone);
  }

  request(method: string, params: Json<JsonObject> = EMPTY_OBJECT, options: RequestOptions = {}): Promise<Reply> {
    const { caller, continues, onAcknowledged } = options;
    const { cancellation = caller?.cancellation, era = this.negotiated.era } = options;
    if (this.closeReason) return Promise.reject(new PosternError("unavailable", this.closeReason));
    if (cancellation?.reason) return Promise.reject(cancellation.reason);
    const id = ++this.#lastId;
    const body = requestBody(String(id), method, withEnvelope(params, era, id, caller));
    const headers =
      era === "modern" && this.transport.streamsPerRequest
        ? { "mcp-protocol-version": MODERN_VERSION, ...mirroredHeaders(method, params, options.mirrored ?? []) }
        : undefined;
    const call = caller && callOf(caller, options.origin ?? params);
    if (call) {
      this.#calls++;
      this.attribution.begin(call);
    }
    return new Promise((resolve, reject) => {
      this.#pending.set(id, { resolve, reject, call, continues, sentAt: performance.now(), onAcknowledged });
      cancellation?.onCancel((reason) => this.#cancel(id, era, reason));
      this.transport.send({ body, id, headers });
    });
  }

  notify(method: string, params?: Json): void | Promise<void> {
    if (!this.closeReason) return this.transport.send({ body: encodeNotification(method, params) });
  }

  /** Keeps the connection from being closed as idle while a caller waits between two of its requests. */
  async reserve<T>(wait: Promise<T>): Promise<T> {
    this.#reserved++;
    try {
      return await wait;
    } finally {
      this.#reserved--;
      // In case the caller has given up, and sends nothing.
      if (this.#retiring) setImmediate(() => this.retire());
    }
  }

  /** Closes once the calls in flight have ended. */
  retire(): void {
    this.#retiring = true;
    if (!this.busy) void this.close("it was no longer needed");
  }

  /** Resolves when the process or the sockets are gone. */
  close(reason: string): Promise<void> {
    if (!this.closeReason) {
      this.closeReason = reason;
      this.closedOnCaller = this.awaitsCallUpTo(this.#lastId);
      this.#markClosed(reason);
      const error = new PosternError("outcome_unknown", reason);
      for (const id of this.#pending.ids()) {
        this.transport.withdraw?.(id);
        this.#take(id, true)?.reject(error);
      }
      this.#messages.withdrawQuestions(error);
    }
    this.#released ??= this.transport.close();
    return this.#released;
  }

  #cancel(id: number, era: Era, reason: PosternError): void {
    if (!this.#pending.get(id)) return;
    const wasSent = !this.transport.withdraw?.(id);
    if (wasSent && (era === "legacy" || !this.transport.streamsPerRequest)) {
      this.notify("notifications/cancelled", Json.of({ requestId: id, reason: reason.message }));
    }
    const pending = this.#take(id, wasSent);
    pending?.reject(reason);
    if (pending?.call) this.health.onAbandoned(pending.sentAt, wasSent);
  }

  #take(id: number, abandoned: boolean): Pending | undefined {
    const pending = this.#pending.take(id);
    if (!pending) return undefined;
    this.transport.release?.(id, abandoned);
    if (pending.call) {
      this.#calls--;
      this.usedAt = performance.now();
      this.attribution.end(pending.call, abandoned ? "cancelled" : pending.continues ? "continued" : "answered");
      if (this.#retiring) this.retire();
    }
    return pending;
  }

  #drop(id: number | undefined, error: PosternError): void {
    this.#options.log.add("gateway", error.message);
    if (id !== undefined) this.#take(id, false)?.reject(error);
  }

  /** Dispatches one message. False if it is not JSON-RPC. */
  #route(message: Json, relatedId: number | undefined): boolean {
    if (message.get("jsonrpc")?.value !== "2.0") return false;
    const method = message.get("method")?.value;
    const id = message.get("id");
    if (typeof method !== "string") {
      // An HTTP server that refuses a request unread replies with no id or a made-up one, so match it by its stream.
      const pending = this.#take(
        relatedId !== undefined && message.get("error") ? relatedId : Number(id?.value),
        false,
      );
      const reply = replyIn(message);
      if (reply?.result) this.answeredAt = performance.now();
      if (pending) settle(pending, reply);
      return true;
    }
    const given = message.get<JsonObject>("params");
    const params = given?.isObject ? given : EMPTY_OBJECT;
    const pendingUnder = (key: Json | undefined): Pending | undefined => this.#pending.get(Number(key?.value));
    if (method === "notifications/progress")
      pendingUnder(params.get("progressToken"))?.call?.caller.notify(method, params);
    else if (method === "notifications/subscriptions/acknowledged") {
      pendingUnder(params.get("_meta")?.get(Meta.subscriptionId))?.onAcknowledged?.(params.get("notifications"));
    } else {
      // A message on a request's own stream is for that caller or nobody. Any other is left to `Attribution`.
      const call = relatedId === undefined ? undefined : (this.#pending.get(relatedId)?.call ?? null);
      if (id) void this.#messages.handleRequest(id, method, params, call);
      else this.#messages.handleNotification(method, params, call);
    }
    return true;
  }
}

function settle({ resolve, reject, call }: Pending, reply: Reply | undefined): void {
  if (!reply) return reject(new PosternError("outcome_unknown", "its reply had neither a result object nor an error"));
  // Report a refused question as the cause only if the failure quotes it: the call may have failed for another reason.
  const said = call?.refusal && failureText(reply);
  if (call?.refusal && said?.includes(call.refusal.message))
    reject(new PosternError(call.refusal.code, said, call.refusal));
  else resolve(reply);
}
