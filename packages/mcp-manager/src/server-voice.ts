import { Cancellation, PosternError } from "@postern/core";
import {
  type Caller,
  type ClientSession,
  cannotAsk,
  EMPTY_OBJECT,
  encodeReply,
  errorReply,
  FEATURES,
  type Feature,
  type Json,
  type JsonObject,
  Meta,
  QUESTION_METHODS,
  type Reply,
  RpcCode,
  withMeta,
} from "@postern/mcp-wire";
import type { Call } from "./attribution.js";
import type { Connection } from "./connection.js";
import type { ServerLog } from "./server-log.js";

export interface ServerVoiceHooks {
  listChanged(feature: Feature, connection: Connection): void;
  /** Whatever the server said unasked in the last while was lost. */
  missed(connection: Connection): void;
  /** A notification sent outside any call, on a connection that only this session is using. */
  stray(session: ClientSession, method: string, params: Json<JsonObject>): void;
  /** Puts a question to a caller's client. */
  ask(caller: Caller, method: string, params: Json<JsonObject>, withdrawn: Cancellation): Promise<Reply>;
}

/** The call on whose stream a message came: null if that is no caller's, undefined if the stream is shared. */
type Related = Call | null | undefined;

/** Handles what a server says unasked on one connection: its notifications and its questions. */
export class ServerVoice {
  readonly #connection: Connection;
  readonly #log: ServerLog;
  readonly #hooks: ServerVoiceHooks;
  readonly #questions = new Map<string, Cancellation>();

  constructor(connection: Connection, log: ServerLog, hooks: ServerVoiceHooks) {
    this.#connection = connection;
    this.#log = log;
    this.#hooks = hooks;
  }

  hear(method: string, params: Json<JsonObject>, related: Related): void {
    const feature = FEATURES.find((name) => method === `notifications/${name}/list_changed`);
    if (feature) this.#hooks.listChanged(feature, this.#connection);
    else if (method === "notifications/resources/updated") {
      this.#connection.onResourceUpdated(withMeta(params, { [Meta.subscriptionId]: undefined }));
    } else if (method === "notifications/cancelled") {
      const question = this.#questions.get(params.get("requestId")?.text ?? "");
      question?.cancel(new PosternError("cancelled", "The server withdrew its question."));
    } else if (method === "notifications/message" || method === "notifications/elicitation/complete") {
      const listener = related === undefined ? this.#connection.attribution.listener() : related;
      if (listener && "caller" in listener) return listener.caller.notify(method, params);
      this.#log.add("log", params.text);
      if (listener) this.#hooks.stray(listener, method, params);
    }
  }

  async answer(id: Json, method: string, params: Json<JsonObject>, related: Related): Promise<void> {
    const withdrawn = new Cancellation();
    this.#questions.set(id.text, withdrawn);
    const reply = await this.#replyTo(method, params, related, withdrawn);
    this.#questions.delete(id.text);
    if (!withdrawn.reason) this.#connection.transport.send({ text: encodeReply(id.text, reply) });
  }

  withdrawQuestions(reason: PosternError): void {
    for (const question of this.#questions.values()) question.cancel(reason);
  }

  async #replyTo(method: string, params: Json<JsonObject>, related: Related, withdrawn: Cancellation): Promise<Reply> {
    if (method === "ping") return { result: EMPTY_OBJECT };
    if (!QUESTION_METHODS.includes(method)) return errorReply(RpcCode.MethodNotFound, "Method not found");
    const call = related === undefined ? this.#connection.attribution.asker() : related;
    if (!call || call instanceof PosternError) {
      const message = call?.message ?? "No client is waiting on that request.";
      this.#log.add("gateway", `Refused ${method}: ${message}`);
      return errorReply(RpcCode.Internal, message);
    }
    const refusal = cannotAsk(call.caller.capabilities, method, params);
    if (refusal) {
      call.refusal = refusal;
      this.#log.add("gateway", `Refused ${method}: ${refusal.message}`);
      return errorReply(RpcCode.MethodNotFound, refusal.message);
    }
    call.asking++;
    try {
      return await this.#hooks.ask(call.caller, method, params, withdrawn);
    } catch (thrown) {
      return errorReply(RpcCode.Internal, PosternError.from(thrown).message);
    } finally {
      call.asking--;
    }
  }
}
