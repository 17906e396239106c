import { isDeepStrictEqual } from "node:util";
import { isJsonContentType } from "@modelcontextprotocol/server";
import { type AccessChange, completeLimits, PosternError, type Principal } from "@postern/core";
import { type Feature, Json, type Parsed, RpcCode, requestRules } from "@postern/mcp-wire";
import { Classifier } from "./classifier.js";
import type { Exchange } from "./http/exchange.js";
import { type RpcResponse, respond } from "./http/response-writer.js";
import { UnreadReplies } from "./http/unread-replies.js";
import { LegacyTransport } from "./legacy/legacy-transport.js";
import { endpointLimits } from "./limits.js";
import { ModernTransport } from "./modern/modern-transport.js";
import type { EndpointOptions, EndpointSettings } from "./options.js";
import { errorResponse, protocolError, rpcRequestOf } from "./responses.js";
import { Subscribers } from "./subscribers.js";

/** Streamable HTTP in either era, or HTTP+SSE. */
export type TransportKind = "streamable" | "sse";

/** Serves a catalogue to MCP clients of either era. Its caller must have checked the host and the key. */
export class Endpoint {
  readonly #options: EndpointSettings;
  readonly #subscribers: Subscribers;
  readonly #unread: UnreadReplies;
  readonly #classifier = new Classifier();
  readonly #legacy: LegacyTransport;
  readonly #modern: ModernTransport;

  constructor(given: EndpointOptions) {
    const options = Object.assign(given, { limits: completeLimits(endpointLimits, given.limits) });
    this.#options = options;
    this.#unread = options.unread ?? new UnreadReplies(options);
    this.#subscribers = new Subscribers(options.limits);
    this.#legacy = new LegacyTransport(options, this.#subscribers);
    this.#modern = new ModernTransport(options, this.#subscribers);
  }

  /** `sent` is the body of a POST, as text or from `parseInTurns`. Pass what this throws to `refuse`. */
  handle(
    exchange: Exchange,
    principal: Principal,
    sent: string | Parsed,
    kind: TransportKind = "streamable",
  ): Promise<void> | void {
    exchange.account = { unread: this.#unread, principal };
    if (exchange.method === "POST") return this.#post(exchange, principal, sent, kind);
    const postOnly = this.#options.stateless && kind === "streamable";
    if (exchange.method === "GET" && !postOnly)
      return this.#legacy[kind === "sse" ? "openSse" : "get"](exchange, principal);
    if (exchange.method === "DELETE" && kind === "streamable" && !postOnly)
      return this.#legacy.delete(exchange, principal);
    const allow = postOnly ? "POST" : kind === "sse" ? "GET, POST" : "GET, POST, DELETE";
    respond(exchange, { ...protocolError(405, RpcCode.Server, "Method not allowed."), headers: { allow } });
  }

  /** The principals that have a session or a subscription stream. */
  listening(): Principal[] {
    return this.#subscribers.principals();
  }

  /** Sends each subscriber `list_changed` for the lists that have changed for its principal. */
  announce(changesFor: (principal: Principal) => readonly Feature[]): void {
    const changes = new Map<Principal, readonly Feature[]>();
    for (const subscriber of this.#subscribers.of()) {
      const features = changes.get(subscriber.principal) ?? changesFor(subscriber.principal);
      changes.set(subscriber.principal, features);
      for (const feature of features) subscriber.listChanged(feature);
    }
  }

  /** Moves sessions and streams over to their principals' new access, and tells their clients that the lists changed. */
  changeAccess(changes: readonly AccessChange[]): void {
    for (const { before, after } of changes) {
      // One person may have sessions under tokens with different claims.
      for (const subscriber of this.#subscribers.of(before.id))
        if (isDeepStrictEqual(subscriber.principal, before)) subscriber.switchPrincipal(after);
    }
    this.#options.catalogue.rewatch?.();
  }

  /** Ends one principal's sessions, streams and parked calls, or else everyone's. */
  evict(principalId?: string): void {
    for (const subscriber of this.#subscribers.of(principalId)) subscriber.close();
    this.abandonParked(principalId);
  }

  /** Ends all that is open here. Sessions that replicas share go on at the others. */
  close(): void {
    for (const subscriber of this.#subscribers.of()) (subscriber.closeLocally ?? subscriber.close).call(subscriber);
    this.abandonParked();
  }

  /** Ends a principal's notification streams, or everyone's. Sessions and calls go on. */
  endStreams(principalId?: string): void {
    for (const subscriber of this.#subscribers.of(principalId))
      (subscriber.endStream ?? subscriber.close).call(subscriber);
  }

  /** Cancels the 2026 calls that are parked until their client retries with its input responses. */
  abandonParked(principalId?: string): void {
    this.#modern.abandonParked(new PosternError("cancelled", "The client can no longer answer."), principalId);
  }

  #post(exchange: Exchange, principal: Principal, sent: string | Parsed, kind: TransportKind): Promise<void> | void {
    const contentType = exchange.header("content-type");
    if (contentType !== "application/json" && !isJsonContentType(contentType)) {
      return respond(
        exchange,
        protocolError(415, RpcCode.Server, "Unsupported Media Type: Content-Type must be application/json"),
      );
    }
    let body: Json;
    try {
      body = typeof sent === "string" ? Json.parse(sent, requestRules(this.#options.limits)) : sent();
    } catch (error) {
      if (!(error instanceof PosternError) || error.code !== "invalid_input") throw error;
      return respond(exchange, protocolError(400, RpcCode.Parse, `Parse error: ${error.message}`));
    }
    const route = this.#classifier.classify(exchange, body);
    if (route.kind === "reject") {
      const id = typeof body.get("method")?.value === "string" ? body.get("id") : undefined;
      const echoed = typeof id?.value === "string" || typeof id?.value === "number" ? id.text : undefined;
      return respond(exchange, protocolError(route.httpStatus, route.code, route.message, echoed, route.data));
    }
    if (kind === "sse") return this.#legacy.postSse(exchange, principal, body);
    if (route.kind === "legacy") return this.#legacy.post(exchange, principal, body);
    return this.#modern.post(exchange, principal, rpcRequestOf(body, "modern"), route.version);
  }
}

/** Turns a request away under the error's own HTTP status, with a JSON-RPC error as the body. */
export function refuse(exchange: Exchange, error: PosternError, headers?: RpcResponse["headers"]): void {
  const response = errorResponse(error);
  respond(exchange, { ...response, headers: { ...response.headers, ...headers } });
}
