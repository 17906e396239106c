import { isDeepStrictEqual } from "node:util";
import { type Cancellation, heldBy, PosternError, type Principal, withTimeout } from "@postern/core";
import {
  type ClientSession,
  EMPTY_OBJECT,
  encodeNotification,
  encodeRequest,
  FEATURES,
  type Feature,
  Json,
  type JsonObject,
  type LogLevel,
  questionForEra,
  type Reply,
  type ResourceSubscriber,
} from "@postern/mcp-wire";
import type { EventStream } from "../http/event-stream.js";
import type { ResponseWriter } from "../http/response-writer.js";
import { notificationFor } from "../methods.js";
import type { EndpointSettings } from "../options.js";
import { ResourceSubscriptions } from "../resource-subscriptions.js";
import type { Subscriber } from "../subscribers.js";
import type { Replication } from "./replication.js";
import { RequestTracker, requestKey } from "./request-tracker.js";

const listChanged = (feature: Feature): string => encodeNotification(`notifications/${feature}/list_changed`);

/** The MCP session of a 2025 client. It belongs to the key that opened it. */
export class Session implements Subscriber, ClientSession {
  readonly id: string;
  principal: Principal;
  readonly subscriptions: ResourceSubscriptions;
  readonly requests = new RequestTracker();
  capabilities: Json<JsonObject> = EMPTY_OBJECT;
  logLevel: LogLevel | undefined;
  usedAt = performance.now();
  /** The GET stream, for messages that belong to no request. Over HTTP+SSE it carries everything. */
  stream: EventStream | undefined;
  /** List changes that came while no stream was open. */
  readonly missed = new Set<Feature>();
  /** Set if other replicas can serve this session too. */
  shared: Replication | undefined;
  ended = false;
  /** True until the request that created it on this replica is served, so that it can't be evicted as idle. */
  opening = false;
  readonly #options: EndpointSettings;
  readonly #onClose: () => void;
  readonly #questions = new Map<string, { resolve(reply: Reply): void; reject(error: PosternError): void }>();
  #expiry: NodeJS.Timeout | undefined;
  #lastQuestion = 0;

  constructor(id: string, principal: Principal, options: EndpointSettings, onClose: () => void) {
    this.id = id;
    this.principal = principal;
    this.#options = options;
    this.#onClose = onClose;
    this.subscriptions = this.#newSubscriptions();
  }

  get inUse(): boolean {
    return this.opening || Boolean(this.stream?.open) || this.requests.running.size > 0;
  }

  get idleSince(): number | undefined {
    return this.inUse ? undefined : this.usedAt;
  }

  /** Also true for an idle session whose stream has closed, since many clients never end their session. */
  get hasEnded(): boolean {
    return this.ended || (this.stream !== undefined && !this.inUse && !this.shared?.streamsElsewhere);
  }

  switchPrincipal(principal: Principal): void {
    const same = isDeepStrictEqual(principal, this.principal);
    this.principal = principal;
    if (!same) for (const feature of FEATURES) this.listChanged(feature);
  }

  /** Closes the session once it has been unused, with no stream open, for the session timeout. */
  expireWhenIdle(): void {
    if (this.inUse) this.usedAt = performance.now();
    const left = this.usedAt + this.#options.limits.session_timeout - performance.now();
    if (left <= 0) this.closeLocally();
    else this.#expiry = setTimeout(() => this.expireWhenIdle(), Math.ceil(left)).unref();
  }

  attach(stream: EventStream): void {
    this.stream = stream;
    this.sendMissed();
  }

  sendMissed(): void {
    for (const feature of this.missed) if (this.#emit(listChanged(feature))) this.missed.delete(feature);
  }

  /** If another replica has the stream, that replica sees the change too and sends it. */
  listChanged(feature: Feature): void {
    if (!this.emitHere(listChanged(feature)) && !this.shared?.streamsElsewhere) this.missed.add(feature);
  }

  /** Sends a notification that belongs to no running request. */
  notify(method: string, params: Json<JsonObject>): void {
    const message = notificationFor(method, params, undefined, this.logLevel ?? "debug");
    if (message) this.#emit(message);
  }

  /** Sends an upstream's question on its call's stream or, if that has closed, on the session's GET stream. */
  ask(method: string, params: Json<JsonObject>, writer: ResponseWriter, withdrawn: Cancellation): Promise<Reply> {
    const number = ++this.#lastQuestion;
    const requestId = this.shared ? heldBy(this.#options.peers, String(number)) : number;
    const id = JSON.stringify(requestId);
    const send = (message: string): boolean => writer.send(message) || this.#emit(message);
    return withTimeout(this.#options.limits, "question_timeout", (deadline) =>
      new Promise<Reply>((resolve, reject) => {
        this.#questions.set(id, { resolve, reject });
        const giveUp = (reason: PosternError): void => {
          if (this.#questions.has(id)) send(encodeNotification("notifications/cancelled", Json.of({ requestId })));
          reject(reason);
        };
        if (!send(encodeRequest(id, method, questionForEra(params, "legacy")))) {
          reject(new PosternError("unavailable", "The client has no stream open on which to be asked."));
        }
        withdrawn.onCancel(giveUp);
        deadline.onCancel(giveUp);
      }).finally(() => this.#questions.delete(id)),
    );
  }

  /** Takes the client's reply to `ask`. False if this replica did not ask. */
  answered(id: string, reply: Reply): boolean {
    this.#questions.get(id)?.resolve(reply);
    return this.#questions.has(id);
  }

  /** Handles `notifications/cancelled`. Resolves once the other replicas, if it concerns them, know of it. */
  cancel(id: string): Promise<void> | undefined {
    const key = requestKey(id);
    return this.requests.cancel(key) ? undefined : this.shared?.cancel(key);
  }

  endStream(): void {
    this.stream?.end();
  }

  close(): void {
    this.shared?.end();
    this.closeLocally();
  }

  evictIdle(): Promise<void> | undefined {
    this.closeLocally();
    return this.shared?.removeUnlessUsed(performance.now() - this.usedAt);
  }

  closeLocally(): void {
    this.ended = true;
    this.shared?.detach();
    const reason = new PosternError("cancelled", "The session has ended.");
    clearTimeout(this.#expiry);
    for (const { cancellation } of this.requests.running) cancellation.cancel(reason);
    for (const { reject } of this.#questions.values()) reject(reason);
    this.subscriptions.clear();
    this.stream?.end();
    this.#onClose();
  }

  /** Sends on this replica's stream. False if it has none open. */
  emitHere(message: string): boolean {
    this.stream?.announce(message);
    return this.stream?.open ?? false;
  }

  #newSubscriptions(): ResourceSubscriptions {
    const session = this;
    const watcher: ResourceSubscriber = {
      get principal() {
        return session.principal;
      },
      era: "legacy",
      session,
      // Known only once the client has initialized.
      get capabilities() {
        return session.capabilities;
      },
    };
    return new ResourceSubscriptions(this.#options, watcher, (params) =>
      this.emitHere(encodeNotification("notifications/resources/updated", params)),
    );
  }

  #emit(message: string): boolean {
    if (!this.shared?.streamsElsewhere) return this.emitHere(message);
    this.shared.broadcast({ send: message });
    return true;
  }
}
