import { PosternError, type Principal } from "@postern/core";
import { Json, type JsonObject, MODERN_VERSION, type RelayedMethod } from "@postern/mcp-wire";
import { answerForFailure, answerWith, type Inbound, methodNotFound } from "./answers.js";
import type { Audience } from "./audience.js";
import type { EndpointOptions } from "./catalogue.js";
import type { Exchange } from "./exchange.js";
import { checkHeaders } from "./header-checks.js";
import { serveListen } from "./listen-stream.js";
import { answerList, greeting, isRelayed, relayedParams } from "./methods.js";
import { ModernCall } from "./modern-call.js";
import { type Answer, respond } from "./outlet.js";
import { STALE_STATE, verifyState } from "./request-state.js";

/** Streamable HTTP in the 2026 era, where each request stands alone. */
export class ModernTransport {
  readonly #options: EndpointOptions;
  readonly #audience: Audience;
  readonly #parked = new Map<string, ModernCall>();

  constructor(options: EndpointOptions, audience: Audience) {
    this.#options = options;
    this.#audience = audience;
  }

  async post(exchange: Exchange, principal: Principal, request: Inbound, version: string | undefined): Promise<void> {
    const { catalogue, logger } = this.#options;
    const { method } = request;
    const rejected = checkHeaders(exchange, request, version, (tool) => catalogue.mirroredParams(principal, tool));
    if (rejected) return respond(exchange, rejected);
    if (request.id === "null") return exchange.respond(202, {});
    try {
      if (isRelayed(method)) await this.#relay(exchange, principal, method, request);
      else if (method === "subscriptions/listen")
        await serveListen(this.#options, this.#audience, principal, request, exchange);
      else if (method === "server/discover") respond(exchange, await this.#discover(principal, request));
      else respond(exchange, (await answerList(catalogue, principal, request)) ?? methodNotFound(request));
    } catch (thrown) {
      respond(exchange, answerForFailure(request, thrown, logger));
    }
  }

  /** Gives up the calls that wait for one principal's answers, or else everyone's. */
  abandonParked(reason: PosternError, principalId?: string): void {
    for (const [id, call] of this.#parked) {
      if (principalId && call.principal.id !== principalId) continue;
      this.#parked.delete(id);
      call.abandon(reason);
    }
  }

  #relay(exchange: Exchange, principal: Principal, method: RelayedMethod, request: Inbound): Promise<void> {
    const params = relayedParams(method, request.params, exchange);
    const start = (sent: Json<JsonObject>): Promise<void> =>
      new ModernCall(this.#options, principal, this.#parked).start(method, sent, request, exchange);
    if (!params.get("requestState")) {
      exchange.account?.unread.checkRoom(principal);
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

  async #discover(principal: Principal, request: Inbound): Promise<Answer> {
    const rest = await greeting(this.#options, principal, request.params);
    return answerWith(request, { result: Json.of({ supportedVersions: [MODERN_VERSION], ...rest }) });
  }
}
