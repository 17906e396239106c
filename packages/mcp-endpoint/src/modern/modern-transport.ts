import { PosternError, type Principal } from "@postern/core";
import { type IdSequence, Json, type JsonObject, Meta, MODERN_VERSION, type RelayedMethod } from "@postern/mcp-wire";
import type { Exchange } from "../http/exchange.js";
import { type RpcResponse, respond } from "../http/response-writer.js";
import { audited, handshakeFields, isRelayed, relayedParams, serveList } from "../methods.js";
import type { EndpointSettings } from "../options.js";
import { failureResponse, methodNotFound, type RpcRequest, replyResponse } from "../responses.js";
import type { Subscribers } from "../subscribers.js";
import { checkHeaders } from "./header-checks.js";
import { serveListen } from "./listen-stream.js";
import { ModernCall } from "./modern-call.js";
import { RequestSequences } from "./request-sequences.js";
import { STALE_STATE, verifyState } from "./request-state.js";

/** Streamable HTTP in the 2026 era, where each request stands alone. */
export class ModernTransport {
  readonly #options: EndpointSettings;
  readonly #subscribers: Subscribers;
  readonly #parked = new Map<string, ModernCall>();
  readonly #sequences = new RequestSequences();

  constructor(options: EndpointSettings, subscribers: Subscribers) {
    this.#options = options;
    this.#subscribers = subscribers;
  }

  async post(
    exchange: Exchange,
    principal: Principal,
    request: RpcRequest,
    version: string | undefined,
  ): Promise<void> {
    const { catalogue, logger } = this.#options;
    const { method } = request;
    const rejected = checkHeaders(exchange, request, version, (tool) => catalogue.mirroredParams(principal, tool));
    if (rejected) return respond(exchange, rejected);
    if (request.id === "null") return exchange.respond(202, {});
    const clientInfo = request.params.get("_meta")?.get(Meta.clientInfo)?.text;
    const sequence = this.#sequences.identify(principal.id, clientInfo, request.id);
    try {
      if (isRelayed(method)) await this.#relay(exchange, principal, method, request, sequence);
      else if (method === "subscriptions/listen")
        await serveListen(this.#options, this.#subscribers, principal, request, exchange);
      else if (method === "server/discover") respond(exchange, await this.#discover(principal, request));
      else respond(exchange, (await serveList(catalogue, principal, request)) ?? methodNotFound(request));
    } catch (thrown) {
      respond(exchange, failureResponse(request, thrown, logger));
    }
  }

  /** Cancels one principal's parked calls, or else everyone's. */
  abandonParked(reason: PosternError, principalId?: string): void {
    for (const [id, call] of this.#parked) {
      if (principalId && call.principal.id !== principalId) continue;
      this.#parked.delete(id);
      call.abandon(reason);
    }
  }

  #relay(
    exchange: Exchange,
    principal: Principal,
    method: RelayedMethod,
    request: RpcRequest,
    sequence: IdSequence | undefined,
  ): Promise<void> {
    const params = relayedParams(method, request.params, exchange);
    const start = (sent: Json<JsonObject>): Promise<void> =>
      new ModernCall(this.#options, principal, sequence, this.#parked).start(method, sent, request, exchange);
    if (!params.get("requestState")) {
      exchange.account?.unread.checkRoom(principal, () => audited(method, params));
      return start(params);
    }
    return verifyState(this.#options, principal, request).then(async ({ parked, upstream, at }) => {
      if (await this.#options.forwarder?.forward(at, exchange, request.message.text)) return;
      if (parked === undefined) return start(params.with({ requestState: upstream }));
      const call = this.#parked.get(parked);
      if (!call) throw new PosternError("invalid_input", STALE_STATE);
      this.#parked.delete(parked);
      return call.resume(request, exchange);
    });
  }

  async #discover(principal: Principal, request: RpcRequest): Promise<RpcResponse> {
    const rest = await handshakeFields(this.#options, principal, request.params);
    return replyResponse(request, { result: Json.of({ supportedVersions: [MODERN_VERSION], ...rest }) });
  }
}
