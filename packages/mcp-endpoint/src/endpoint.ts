import { isJsonContentType } from "@modelcontextprotocol/server";
import { completeLimits, PosternError, type Principal } from "@postern/core";
import { type Feature, Json, RpcCode } from "@postern/mcp-wire";
import { inboundOf, refusal, rejection } from "./answers.js";
import { Audience } from "./audience.js";
import type { EndpointOptions } from "./catalogue.js";
import { Classifier } from "./classifier.js";
import type { Exchange } from "./exchange.js";
import { LegacyTransport } from "./legacy-transport.js";
import { endpointLimits } from "./limits.js";
import { ModernTransport } from "./modern-transport.js";
import { type Answer, respond } from "./outlet.js";
import { UnreadReplies } from "./unread-replies.js";

/** Streamable HTTP in either era, or HTTP+SSE. */
export type TransportKind = "streamable" | "sse";

/** Serves a catalogue to MCP clients of either era. Whoever calls it has checked the host and the key. */
export class Endpoint {
  readonly #options: EndpointOptions;
  readonly #audience: Audience;
  readonly #unread: UnreadReplies;
  readonly #classifier = new Classifier();
  readonly #legacy: LegacyTransport;
  readonly #modern: ModernTransport;

  constructor(options: EndpointOptions) {
    completeLimits(endpointLimits, options.limits);
    this.#options = options;
    this.#unread = options.unread ?? new UnreadReplies(options);
    this.#audience = new Audience(options.limits);
    this.#legacy = new LegacyTransport(options, this.#audience);
    this.#modern = new ModernTransport(options, this.#audience);
  }

  /** `text` is the body of a POST. What this throws is for `refuse`. */
  handle(
    exchange: Exchange,
    principal: Principal,
    text: string,
    kind: TransportKind = "streamable",
  ): Promise<void> | void {
    exchange.account = { unread: this.#unread, principal };
    if (exchange.method === "POST") return this.#post(exchange, principal, text, kind);
    const postOnly = this.#options.stateless && kind === "streamable";
    if (exchange.method === "GET" && !postOnly)
      return this.#legacy[kind === "sse" ? "openSse" : "get"](exchange, principal);
    if (exchange.method === "DELETE" && kind === "streamable" && !postOnly)
      return this.#legacy.delete(exchange, principal);
    const allow = postOnly ? "POST" : kind === "sse" ? "GET, POST" : "GET, POST, DELETE";
    respond(exchange, { ...rejection(405, RpcCode.Server, "Method not allowed."), headers: { allow } });
  }

  listening(): Principal[] {
    return this.#audience.principals();
  }

  /** Tells each listening client of the lists that have changed for it. */
  announce(changesFor: (principal: Principal) => readonly Feature[]): void {
    const changes = new Map<Principal, readonly Feature[]>();
    for (const listener of this.#audience.of()) {
      const features = changes.get(listener.principal) ?? changesFor(listener.principal);
      changes.set(listener.principal, features);
      for (const feature of features) listener.listChanged(feature);
    }
  }

  /** Ends one principal's sessions, streams and parked calls, or else everyone's. */
  evict(principalId?: string): void {
    for (const listener of this.#audience.of(principalId)) listener.close();
    this.abandonParked(principalId);
  }

  /** Ends all that is open here. Sessions that replicas share go on at the others. */
  close(): void {
    for (const listener of this.#audience.of()) (listener.leave ?? listener.close).call(listener);
    this.abandonParked();
  }

  /** Ends the streams on which a principal hears things unasked. Its sessions and its calls go on. */
  endStreams(principalId: string): void {
    for (const listener of this.#audience.of(principalId)) (listener.endStream ?? listener.close).call(listener);
  }

  /** Gives up the calls that wait for a client to come back with an answer. */
  abandonParked(principalId?: string): void {
    this.#modern.abandonParked(new PosternError("cancelled", "The client can no longer answer."), principalId);
  }

  #post(exchange: Exchange, principal: Principal, text: string, kind: TransportKind): Promise<void> | void {
    const contentType = exchange.header("content-type");
    if (contentType !== "application/json" && !isJsonContentType(contentType)) {
      return respond(
        exchange,
        rejection(415, RpcCode.Server, "Unsupported Media Type: Content-Type must be application/json"),
      );
    }
    let body: Json;
    try {
      const { message_depth: maxDepth, message_values: maxValues } = this.#options.limits;
      body = Json.parse(text, { maxDepth, maxValues, uniqueKeys: true });
    } catch (error) {
      if (!(error instanceof PosternError) || error.code !== "invalid_input") throw error;
      return respond(exchange, rejection(400, RpcCode.Parse, `Parse error: ${error.message}`));
    }
    const route = this.#classifier.classify(exchange, body);
    if (route.kind === "reject") {
      const id = typeof body.get("method")?.value === "string" ? body.get("id") : undefined;
      const echoed = typeof id?.value === "string" || typeof id?.value === "number" ? id.text : undefined;
      return respond(exchange, rejection(route.httpStatus, route.code, route.message, echoed, route.data));
    }
    if (kind === "sse") return this.#legacy.postSse(exchange, principal, body);
    if (route.kind === "legacy") return this.#legacy.post(exchange, principal, body);
    return this.#modern.post(exchange, principal, inboundOf(body, "modern"), route.version);
  }
}

/** Turns a request away under the error's own HTTP status, with a JSON-RPC error as the body. */
export function refuse(exchange: Exchange, error: PosternError, headers?: Answer["headers"]): void {
  const answer = refusal(error);
  respond(exchange, { ...answer, headers: { ...answer.headers, ...headers } });
}
