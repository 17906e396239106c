import { isDeepStrictEqual } from "node:util";
import { type Cancellation, heldBy, InFlightSet, PosternError, type Principal, withTimeout } from "@postern/core";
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
  type Watcher,
} from "@postern/mcp-wire";
import { type Listener, Watches } from "./audience.js";
import type { EndpointOptions } from "./catalogue.js";
import type { EventStream } from "./event-stream.js";
import { notificationFor } from "./methods.js";
import type { Outlet } from "./outlet.js";
import type { SharedSession } from "./shared-session.js";

/** A request that is being served. Two may have the same id. */
export interface Running {
  readonly id: string;
  readonly cancellation: Cancellation;
  /** The client cancelled it, and so expects no reply. */
  withdrawn: boolean;
}

const listChanged = (feature: Feature): string => encodeNotification(`notifications/${feature}/list_changed`);

/** What the gateway remembers of a 2025 client. It belongs to the key that opened it. */
export class Session implements Listener, ClientSession {
  readonly id: string;
  principal: Principal;
  watches: Watches;
  readonly running = new InFlightSet<Running>();
  capabilities: Json<JsonObject> = EMPTY_OBJECT;
  logLevel: LogLevel | undefined;
  usedAt = performance.now();
  /** Carries what belongs to no request; over HTTP+SSE, everything. */
  stream: EventStream | undefined;
  /** Changes that came while there was no stream to tell of them. */
  readonly missed = new Set<Feature>();
  /** Set where other replicas serve it too. */
  shared: SharedSession | undefined;
  ended = false;
  /** The request that created it here is still to be served. */
  opening = false;
  readonly #options: EndpointOptions;
  readonly #onClose: () => void;
  readonly #questions = new Map<string, { resolve(reply: Reply): void; reject(error: PosternError): void }>();
  #expiry: NodeJS.Timeout | undefined;
  #lastQuestion = 0;

  constructor(id: string, principal: Principal, options: EndpointOptions, onClose: () => void) {
    this.id = id;
    this.principal = principal;
    this.#options = options;
    this.#onClose = onClose;
    this.watches = this.#newWatches();
  }

  get inUse(): boolean {
    return this.opening || Boolean(this.stream?.open) || this.running.size > 0;
  }

  get idleSince(): number | undefined {
    return this.inUse ? undefined : this.usedAt;
  }

  /** Many clients never end their session, and only close its stream. */
  get hasLeft(): boolean {
    return this.ended || (this.stream !== undefined && !this.inUse && !this.shared?.streamsElsewhere);
  }

  /** A person's next token may give more or less than the last. What they watched under that one ends. */
  continueAs(principal: Principal): void {
    const same = isDeepStrictEqual(principal, this.principal);
    this.principal = principal;
    if (same) return;
    this.watches.clear();
    this.watches = this.#newWatches();
    this.shared?.watchesEnded();
    for (const feature of FEATURES) this.listChanged(feature);
  }

  /** Closes the session once it has been unused, with no stream open, for the session timeout. */
  expireWhenIdle(): void {
    if (this.inUse) this.usedAt = performance.now();
    const left = this.usedAt + this.#options.limits.session_timeout - performance.now();
    if (left <= 0) this.leave();
    else this.#expiry = setTimeout(() => this.expireWhenIdle(), Math.ceil(left)).unref();
  }

  attach(stream: EventStream): void {
    this.stream = stream;
    this.tellMissed();
  }

  tellMissed(): void {
    for (const feature of this.missed) if (this.#emit(listChanged(feature))) this.missed.delete(feature);
  }

  /** A replica that has the stream hears of the change itself. */
  listChanged(feature: Feature): void {
    if (!this.emitHere(listChanged(feature)) && !this.shared?.streamsElsewhere) this.missed.add(feature);
  }

  stray(method: string, params: Json<JsonObject>): void {
    const message = notificationFor(method, params, undefined, this.logLevel ?? "debug");
    if (message) this.#emit(message);
  }

  /** Sends a question on the stream of the call that raised it or, if that has gone, on the session's own. */
  ask(method: string, params: Json<JsonObject>, outlet: Outlet, withdrawn: Cancellation): Promise<Reply> {
    const number = ++this.#lastQuestion;
    const requestId = this.shared ? heldBy(this.#options.peers, String(number)) : number;
    const id = JSON.stringify(requestId);
    const send = (message: string): boolean => outlet.send(message) || this.#emit(message);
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

  /** Says whether the question was asked here. */
  answered(id: string, reply: Reply): boolean {
    this.#questions.get(id)?.resolve(reply);
    return this.#questions.has(id);
  }

  /** Cancels the newest request with that id. Says whether there was one here. */
  cancel(id: string): boolean {
    const request = [...this.running].findLast((running) => running.id === id && !running.withdrawn);
    if (!request) return false;
    request.withdrawn = true;
    request.cancellation.cancel(new PosternError("cancelled", "The client cancelled the request."));
    return true;
  }

  endStream(): void {
    this.stream?.end();
  }

  close(): void {
    this.shared?.end();
    this.leave();
  }

  retire(): Promise<void> | undefined {
    this.leave();
    return this.shared?.removeUnlessUsed(performance.now() - this.usedAt);
  }

  leave(): void {
    this.ended = true;
    this.shared?.leave();
    const reason = new PosternError("cancelled", "The session has ended.");
    clearTimeout(this.#expiry);
    for (const { cancellation } of this.running) cancellation.cancel(reason);
    for (const { reject } of this.#questions.values()) reject(reason);
    this.watches.clear();
    this.stream?.end();
    this.#onClose();
  }

  emitHere(message: string): boolean {
    this.stream?.announce(message);
    return this.stream?.open ?? false;
  }

  #newWatches(): Watches {
    const session = this;
    const watcher: Watcher = {
      principal: this.principal,
      era: "legacy",
      session,
      // Known only once the client has initialized.
      get capabilities() {
        return session.capabilities;
      },
    };
    return new Watches(this.#options, watcher, (params) =>
      this.emitHere(encodeNotification("notifications/resources/updated", params)),
    );
  }

  #emit(message: string): boolean {
    if (!this.shared?.streamsElsewhere) return this.emitHere(message);
    this.shared.tell({ send: message });
    return true;
  }
}
