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
import type { Attribution, Call } from "./attribution.js";
import type { ServerLog } from "./server-log.js";

/** Puts a server's question (elicitation, sampling or roots) to a caller's client. */
export type Ask = (caller: Caller, method: string, params: Json<JsonObject>, withdrawn: Cancellation) => Promise<Reply>;

export interface ServerMessageOptions {
  attribution: Attribution;
  log: ServerLog;
  ask: Ask;
  /** If set, the answer to `roots/list`, for which no client is asked. */
  roots?: Json<JsonObject> | undefined;
  send(text: string): void;
  onListChanged(feature: Feature): void;
  onResourceUpdated(params: Json<JsonObject>): void;
  /** A notification sent outside any call, on a connection that only this session is using. */
  onSessionNotification(session: ClientSession, method: string, params: Json<JsonObject>): void;
}

/** The call whose response stream carried a message. Null: that request has no caller. Undefined: shared stream. */
type Related = Call | null | undefined;

/** Handles the notifications and requests that a server sends on one connection. */
export class ServerMessageHandler {
  readonly #options: ServerMessageOptions;
  /** The server's unanswered requests, by id. */
  readonly #questions = new Map<string, Cancellation>();

  constructor(options: ServerMessageOptions) {
    this.#options = options;
  }

  handleNotification(method: string, params: Json<JsonObject>, related: Related): void {
    const { attribution, log, onListChanged, onResourceUpdated, onSessionNotification } = this.#options;
    const feature = FEATURES.find((name) => method === `notifications/${name}/list_changed`);
    if (feature) onListChanged(feature);
    else if (method === "notifications/resources/updated") {
      onResourceUpdated(withMeta(params, { [Meta.subscriptionId]: undefined }));
    } else if (method === "notifications/cancelled") {
      const question = this.#questions.get(params.get("requestId")?.text ?? "");
      question?.cancel(new PosternError("cancelled", "The server withdrew its question."));
    } else if (method === "notifications/message" || method === "notifications/elicitation/complete") {
      const listener = related === undefined ? attribution.listener() : related;
      if (listener && "caller" in listener) return listener.caller.notify(method, params);
      log.add("log", params.text);
      if (listener) onSessionNotification(listener, method, params);
    }
  }

  async handleRequest(id: Json, method: string, params: Json<JsonObject>, related: Related): Promise<void> {
    const withdrawn = new Cancellation();
    this.#questions.set(id.text, withdrawn);
    const reply = await this.#replyTo(method, params, related, withdrawn);
    this.#questions.delete(id.text);
    if (!withdrawn.reason) this.#options.send(encodeReply(id.text, reply));
  }

  withdrawQuestions(reason: PosternError): void {
    for (const question of this.#questions.values()) question.cancel(reason);
  }

  async #replyTo(method: string, params: Json<JsonObject>, related: Related, withdrawn: Cancellation): Promise<Reply> {
    const { attribution, log, ask, roots } = this.#options;
    if (method === "ping") return { result: EMPTY_OBJECT };
    if (method === "roots/list" && roots) return { result: roots };
    if (!QUESTION_METHODS.includes(method)) return errorReply(RpcCode.MethodNotFound, "Method not found");
    const found = related === undefined ? attribution.asker(method) : related;
    // Avoids a needless await: the next question may be in the same chunk, and must see this call's `asking` count.
    const call = found instanceof Promise ? await withdrawn.race(found).catch(PosternError.from) : found;
    if (!call || call instanceof PosternError) {
      const message = call?.message ?? "No client is waiting on that request.";
      const remedy = method === "roots/list" ? " To give the server folders, set its roots." : "";
      log.add("gateway", `Refused ${method}: ${message}${remedy}`);
      return errorReply(RpcCode.Internal, message);
    }
    const refusal = cannotAsk(call.caller.capabilities, method, params);
    if (refusal) {
      call.refusal = refusal;
      log.add("gateway", `Refused ${method}: ${refusal.message}`);
      return errorReply(RpcCode.MethodNotFound, refusal.message);
    }
    call.asking++;
    try {
      return await ask(call.caller, method, params, withdrawn);
    } catch (thrown) {
      return errorReply(RpcCode.Internal, PosternError.from(thrown).message);
    } finally {
      call.asking--;
      call.activeAt = performance.now();
    }
  }
}
