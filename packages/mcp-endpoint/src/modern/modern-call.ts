import { randomUUID } from "node:crypto";
import { Cancellation, PosternError, type Principal } from "@postern/core";
import {
  type Caller,
  EMPTY_OBJECT,
  type IdSequence,
  isInputRequired,
  Json,
  type JsonObject,
  type LogLevel,
  Meta,
  questionForEra,
  type RelayedMethod,
  type Reply,
} from "@postern/mcp-wire";
import type { Exchange } from "../http/exchange.js";
import { PostResponseWriter } from "../http/response-writer.js";
import { notificationFor } from "../methods.js";
import type { EndpointSettings } from "../options.js";
import { failureResponse, type RpcRequest, replyResponse } from "../responses.js";
import { signState } from "./request-state.js";

/** A request from the upstream to the client: an elicitation, a sampling request or `roots/list`. */
interface Question {
  method: string;
  params: Json<JsonObject>;
  resolve(reply: Reply): void;
  reject(error: PosternError): void;
}

/** The HTTP request on which the client is now waiting. */
interface Round {
  request: RpcRequest;
  writer: PostResponseWriter;
}

/**
 * A 2026 client's call. If a 2025 server asks a question in the middle of it, the call is parked: the client gets
 * `input_required`, the server keeps waiting, and the client's retry rejoins the same call. The tool runs once.
 */
export class ModernCall implements Caller {
  readonly via = "mcp";
  readonly era = "modern";
  readonly principal: Principal;
  readonly sequence: IdSequence | undefined;
  readonly cancellation = new Cancellation();
  capabilities: Json<JsonObject> = EMPTY_OBJECT;
  logLevel: LogLevel | undefined;
  requestId: string | undefined;
  protocolVersion: string | undefined;
  readonly #options: EndpointSettings;
  readonly #parked: Map<string, ModernCall>;
  #questions: Map<string, Question> | undefined;
  #asked = 0;
  #round: Round | undefined;
  /** Set once the call has ended: its reply, or what it threw. */
  #outcome: { reply: Reply } | { thrown: unknown } | undefined;
  #expiry: NodeJS.Timeout | undefined;

  constructor(
    options: EndpointSettings,
    principal: Principal,
    sequence: IdSequence | undefined,
    parked: Map<string, ModernCall>,
  ) {
    this.#options = options;
    this.principal = principal;
    this.sequence = sequence;
    this.#parked = parked;
  }

  async start(method: RelayedMethod, params: Json<JsonObject>, request: RpcRequest, exchange: Exchange): Promise<void> {
    this.requestId = request.id;
    this.protocolVersion = exchange.header("mcp-protocol-version");
    this.#attach(request, exchange);
    try {
      const reply = await this.#options.catalogue.request(method, params, this);
      this.#outcome = { reply: isInputRequired(reply) ? await this.#withStateSigned(reply, request) : reply };
    } catch (thrown) {
      this.#outcome = { thrown };
    }
    this.#advance();
  }

  /** Takes the client's retry. A question that it leaves unanswered is asked again. */
  resume(request: RpcRequest, exchange: Exchange): void {
    clearTimeout(this.#expiry);
    this.#attach(request, exchange);
    for (const [key, answer] of request.params.get("inputResponses")?.members ?? []) {
      if (!answer.isObject) continue;
      this.#questions?.get(key)?.resolve({ result: answer as Json<JsonObject> });
      this.#questions?.delete(key);
    }
    this.#advance();
  }

  abandon(reason: PosternError): void {
    clearTimeout(this.#expiry);
    this.cancellation.cancel(reason);
    this.#dropQuestions(reason);
  }

  notify(method: string, params: Json<JsonObject>): void {
    if (!this.#round || method === "notifications/elicitation/complete") return;
    const progressToken = this.#round.request.params.get("_meta")?.get("progressToken");
    const message = notificationFor(method, params, progressToken, this.logLevel);
    if (message) this.#round.writer.notify(message);
  }

  ask(method: string, params: Json<JsonObject>, withdrawn: Cancellation): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (this.#round?.request.method === "completion/complete") {
        throw new PosternError("invalid_input", "A client can't be asked anything during a completion.");
      }
      const key = `question-${++this.#asked}`;
      this.#questions ??= new Map();
      this.#questions.set(key, { method, params: questionForEra(params, "modern"), resolve, reject });
      withdrawn.onCancel((reason) => {
        this.#questions?.delete(key);
        reject(reason);
      });
      // Questions that are asked together go to the client together.
      setImmediate(() => this.#advance());
    });
  }

  #attach(request: RpcRequest, exchange: Exchange): void {
    const meta = request.params.get("_meta");
    this.capabilities = meta?.get(Meta.capabilities) ?? EMPTY_OBJECT;
    this.logLevel = meta?.get<LogLevel>(Meta.logLevel)?.value;
    const round = { request, writer: new PostResponseWriter(exchange, this.#options.limits) };
    this.#round = round;
    exchange.onHangUp(() => {
      round.writer.finish();
      if (this.#round === round) this.abandon(new PosternError("cancelled", "The client hung up."));
    });
  }

  /** Answers the waiting request, if there is one, with the outcome or with the pending questions. */
  #advance(): void {
    const round = this.#round;
    const outcome = this.#outcome;
    if (!round || !(outcome || this.#questions?.size)) return;
    this.#round = undefined;
    if (!outcome) return void this.#park(round);
    if (this.#questions)
      this.#dropQuestions(new PosternError("cancelled", "The call ended before the client was asked."));
    const { request, writer } = round;
    writer.finish(
      "reply" in outcome
        ? replyResponse(request, outcome.reply)
        : failureResponse(request, outcome.thrown, this.#options.logger),
    );
  }

  async #park({ request, writer }: Round): Promise<void> {
    const id = randomUUID();
    this.#parked.set(id, this);
    this.#expiry = setTimeout(() => {
      this.#parked.delete(id);
      this.abandon(
        new PosternError("timeout", "The client did not bring its answer in time (limits.question_timeout)."),
      );
    }, this.#options.limits.question_timeout).unref();
    const questions = [...(this.#questions ?? [])].map(([key, { method, params }]) => [key, { method, params }]);
    const requestState = await signState(this.#options, this.principal, request, { parked: id });
    const result = Json.of<JsonObject>({
      resultType: "input_required",
      inputRequests: Object.fromEntries(questions),
      requestState,
    });
    writer.finish(replyResponse(request, { result }));
  }

  /** An upstream can't tell our callers apart, so we bind its `requestState` to this caller by signing it. */
  async #withStateSigned(reply: Reply, request: RpcRequest): Promise<Reply> {
    const given = reply.result?.get("requestState")?.value;
    const upstream = typeof given === "string" ? given : undefined;
    if (!reply.result || (upstream === undefined && !this.#options.peers)) return reply;
    return {
      result: reply.result.with({
        requestState: await signState(this.#options, this.principal, request, { upstream }),
      }),
    };
  }

  #dropQuestions(reason: PosternError): void {
    for (const { reject } of this.#questions?.values() ?? []) reject(reason);
    this.#questions?.clear();
  }
}
